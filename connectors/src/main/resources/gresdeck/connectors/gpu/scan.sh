# shellcheck shell=sh disable=SC2154
# Prints all that Gresdeck reads on a node, in sections that each start with MARK NAME. It changes nothing.
#   MARK NODE PARTS SLURM_PROGRAM_FOLDER SLURMD_PID_FILE SLURMD_SPOOL_FOLDER SLURM_CONF DYNAMIC_NODE_LINE LOG_CURSOR
# The functions of find-config.sh and private-copy.sh come before it.
mark=$1 node=$2 parts=$3
PATH=$PATH:/usr/local/nvidia/bin:/opt/rocm/bin
section() { printf '\n%s %s\n' "$mark" "$*"; }
has() { command -v "$1" >/dev/null; }
exists() { [ -e "$1" ]; }
wants() { case $parts in *"$1"*) ;; *) return 1 ;; esac; }
limited() { timeout -k 2 "$limit" "$@" 2>&1; }
# Without persistence mode, each card takes up to 3 s to wake.
limit=8
for device in /dev/nvidia[0-9]*; do limit=$((limit + 3)); done
[ $limit -ge 20 ] || limit=20

section tools
command -v nvidia-smi
command -v nvidia-cuda-mps-control
[ ! -d /run/systemd/system ] || command -v systemd-run

if wants slurmd; then
  if find_config slurmd "$node" "$5" "$6" "$7"; then
    section conf; echo "$conf"
    section written; stat -L -c %Y "${conf%/*}/gres.conf" 2>/dev/null
    section slurmd
    ask_slurmd "$(PATH=$4../sbin:$4:$PATH command -v slurmd || echo slurmd)" "$conf" "$node" "$8" 2>&1 || section "slurmd failed"
  else
    section doubt; echo "$doubt"
  fi
fi

# Only a device cgroup refuses with EPERM.
section hidden
for device in /dev/nvidia[0-9]* /dev/dri/renderD*; do
  [ -r "$device" ] || [ ! -e "$device" ] || case $(head -c0 "$device" 2>&1) in *'not permitted') echo "$device" ;; esac
done

# It comes before nvidia-smi, which may hang. The cursor is the journal's, or the checksum of dmesg's lines.
if wants kernel; then
  about_gpus() { grep -aE 'NVRM|SXid|gresdeck: reset|^-- cursor: ' | tail -n 50000; }
  case ${9:-} in s=*) after=--after-cursor=$9 ;; *) after= ;; esac
  # A user who may not read the journal gets an empty answer, so any one line is the test.
  if [ -d /run/systemd/system ] && { [ -n "$after" ] || [ -n "$(journalctl -kq -n1 2>/dev/null)" ]; }; then
    section journal; journalctl -kq -o short-unix --show-cursor ${after:+"$after"} 2>/dev/null | about_gpus
  elif log=$(dmesg 2>&1); then
    sum=none
    case $log in
      *NVRM* | *SXid* | *'gresdeck: reset'*) log=$(printf '%s\n' "$log" | about_gpus); sum=$(printf %s "$log" | cksum) ;;
      *) log= ;;
    esac
    section dmesg; echo "$sum"
    [ "$sum" = "${9:-}" ] || { date +%s.%N; cat /proc/uptime; printf '%s\n' "$log"; }
  else
    section "kernel denied"; echo "$log"
  fi
  wants cards || exit 0
fi

seen=
if wants cards && has nvidia-smi; then
  seen=$(limited nvidia-smi -q -x)
  status=$?
  case $status in 124 | 137) section hang; echo $limit; exit ;; esac
  # Each call wakes every card. A routine poll needs the list only for MIG instances' UUIDs, and where a card is lost.
  list=
  case $status$seen in
    [!0]* | *'<mig_device>'* | *'Unable to determine'* | *' lost'*) list=$(limited nvidia-smi -L) ;;
    *) ! wants topology || list=$(limited nvidia-smi -L) ;;
  esac
  # One lost card makes the whole query fail, so the cards are then queried one by one.
  [ $status = 0 ] || for id in $(echo "$list" | sed -n 's/^GPU .*(UUID: \(GPU-[0-9a-f-]*\))$/\1/p'); do
    case $seen in *"<uuid>$id<"*) ;; *) seen="$seen
$(limited nvidia-smi -q -x -i "$id")" ;; esac
  done
  section nvidia; printf '%s\n' "$seen"
  section list; echo "$list"
  if wants links; then section links; limited nvidia-smi nvlink -s; fi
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
