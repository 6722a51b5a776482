# shellcheck shell=sh disable=SC2154
# Prints the rest of a full scan of a node. round.sh comes before it, and the functions of find-config.sh and private-copy.sh.
#   NODE SLURM_PROGRAM_FOLDER SLURMD_PID_FILE SLURMD_SPOOL_FOLDER SLURM_CONF DYNAMIC_NODE_LINE
node=$1

section tools
command -v nvidia-smi
command -v nvidia-cuda-mps-control
[ ! -d /run/systemd/system ] || command -v systemd-run

if wants slurmd; then
  if find_config slurmd "$node" "$3" "$4" "$5"; then
    section conf; echo "$conf"
    section written; stat -L -c %Y "${conf%/*}/gres.conf" 2>/dev/null
    section slurmd
    ask_slurmd "$(PATH=$2../sbin:$2:$PATH command -v slurmd || echo slurmd)" "$conf" "$node" "$6" 2>&1 || section "slurmd failed"
  else
    section doubt; echo "$doubt"
  fi
fi

# Only a device cgroup refuses with EPERM.
section hidden
for device in /dev/nvidia[0-9]* /dev/dri/renderD*; do
  [ -r "$device" ] || [ ! -e "$device" ] || case $(head -c0 "$device" 2>&1) in *'not permitted') echo "$device" ;; esac
done

seen=
if wants cards && has nvidia-smi; then
  seen=$(limited nvidia-smi -q -x)
  status=$?
  stop_if_hung $status
  # Each call wakes every card. A routine poll needs the list only for MIG instances' UUIDs, and where a card is lost.
  list=
  case $status$seen in
    [!0]* | *'<mig_device>'* | *'Unable to determine'* | *' lost'*) list=$(limited nvidia-smi -L) ;;
    *) ! wants topology || list=$(limited nvidia-smi -L) ;;
  esac
  # One lost card fails the whole query, and every query by UUID. The other cards still answer to their index.
  [ $status = 0 ] || for card in $(echo "$list" | sed -n 's/^GPU \([0-9]*\): .*(UUID: \(GPU-[0-9a-f-]*\))$/\1,\2/p'); do
    case $seen in *"<uuid>${card#*,}<"*) ;; *) seen="$seen
$(limited nvidia-smi -q -x -i "${card%,*}")" ;; esac
  done
  section nvidia; printf '%s\n' "$seen"
  section list; echo "$list"
  if wants links; then
    links=$(limited nvidia-smi nvlink -s)
    case $? in 124 | 137) section "links failed" ;; esac
    section links; printf '%s\n' "$links"
    case $links in *GB/s*) limited nvidia-smi nvlink -e ;; esac
  fi
  # Newer boards show no NVSwitch device. There the unit tells whether the node runs its own Fabric Manager.
  if ! wants manager; then
    case $seen in *'<state>Completed'*) ! systemctl is-enabled nvidia-fabricmanager >/dev/null 2>&1 || manager ;; esac
  fi
  if wants topology; then section topology; limited nvidia-smi topo -m; fi
fi
if wants cards && exists /dev/dri/renderD*; then
  section render
  for device in /sys/class/drm/renderD*/device; do
    [ ! -e "$device" ] || echo "$(basename "$(readlink -f "$device")") /dev/dri/$(basename "${device%/*}") $(cat "$device/local_cpulist")"
  done
  if has amd-smi; then
    amd=$(limited amd-smi list -e --json) || amd=$(limited amd-smi list --json)
    section amd-list; printf '%s\n' "$amd"
    # NVIDIA's cards have render devices too, and one image may bring amd-smi to every node.
    case $amd in *'"gpu"'*)
      section amd-static; limited amd-smi static --json
      section amd-metric; limited amd-smi metric --json
      amd=$(limited amd-smi process --json)
      section amd-process; printf '%s\n' "$amd"
      seen="$seen $amd" ;;
    esac
  elif has rocm-smi; then
    rocm=$(limited rocm-smi --showproductname --showuniqueid --showbus --showuse --showtemp --showpower --showmaxpower --showmeminfo vram --showpids --json)
    section rocm; printf '%s\n' "$rocm"
    seen="$seen $rocm"
  fi
fi
if wants topology; then section cpus; lscpu -p=CPU,SOCKET 2>/dev/null; fi

job_of_step() { ps -o uid=,args= -p "$1" | sed -n 's/^ *0 slurmstepd: \[\([0-9][0-9]*\)\..*/\1/p'; }

# From 26.05 a job's cgroup is named by its SLUID. The job's slurmstepd is in the same cgroup.
job_by_sluid() {
  sluid=$(sed -n 's|.*slurmstepd\.scope/\(s[0-9A-Z]*\)/.*|\1|p' "/proc/$1/cgroup" 2>/dev/null | head -1)
  [ -z "$sluid" ] || for step in $(pgrep -u root -f '^slurmstepd: '); do
    ! grep -qs "slurmstepd\.scope/$sluid/" "/proc/$step/cgroup" || job_of_step "$step"
  done | head -1
}

# A process belongs to the job in its cgroup, or else to its slurmstepd ancestor, which must run as root.
section owners
pids=
case $seen in *'<pid>'* | *'"pid"'* | *'"PID'*) pids=$(printf %s "$seen" | grep -oE '(<pid>|"pid": *|"PID)[0-9]+' | tr -dc '0-9\n' | sort -u) ;; esac
for pid in $pids; do
  job=$(sed -n 's|.*/job_\([0-9][0-9]*\)/.*|\1|p' "/proc/$pid/cgroup" 2>/dev/null | head -1)
  [ -n "$job" ] || job=$(job_by_sluid "$pid")
  ancestor=$pid
  while [ -z "$job" ] && [ "${ancestor:-0}" -gt 1 ]; do
    job=$(job_of_step "$ancestor")
    ancestor=$(ps -o ppid= -p "$ancestor" | tr -d ' ')
  done
  echo "$pid ${job:-0} $(ps -o user:64= -p "$pid")"
done

# Prints PIPE LOG DEVICES MULTI_USER STARTED_BY per MPS daemon, from /run/gresdeck and then from running processes.
daemons() {
  ! exists "/run/gresdeck/$node"/mps/* || cat "/run/gresdeck/$node"/mps/* 2>/dev/null
  for pid in $(pgrep -u root -f '^[^ ]*nvidia-cuda-mps-control .*-(d|f)'); do
    [ -r "/proc/$pid/environ" ] || { echo unreadable; continue; }
    setting() { tr '\0' '\n' <"/proc/$pid/environ" | sed -n "s/^$1=//p" | grep . || echo "$2"; }
    multi=no; ! grep -qaiE 'multiuser|-M' "/proc/$pid/cmdline" || multi=yes
    echo "$(setting CUDA_MPS_PIPE_DIRECTORY /tmp/nvidia-mps) $(setting CUDA_MPS_LOG_DIRECTORY /var/log/nvidia-mps) $(setting CUDA_VISIBLE_DEVICES all) $multi other"
  done
  # A daemon makes its pipe directory, so a routine poll asks only if that is there.
  if [ -d /tmp/nvidia-mps ] || wants slurmd; then echo "/tmp/nvidia-mps /var/log/nvidia-mps all no other"; fi
}
ask() { echo "$1" | CUDA_MPS_PIPE_DIRECTORY=$pipe timeout -k 1 5 nvidia-cuda-mps-control 2>&1; }
has nvidia-cuda-mps-control || exit 0
found=$(daemons)
[ -z "$found" ] || printf '%s\n' "$found" | awk '!seen[$1]++' | while read -r pipe rest; do
  section "mps $pipe $rest"
  [ "$pipe" != unreadable ] || continue
  threads=$(ask get_default_active_thread_percentage) || { echo "$threads"; continue; }
  echo "threads $threads"
  echo "memory $(ask 'get_default_device_pinned_mem_limit 0')"
  for server in $(ask get_server_list); do echo "server $(ask "get_client_list $server" | grep -c '^[0-9]')"; done
done
exit 0
