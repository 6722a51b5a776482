# shellcheck shell=sh
# The cheap part of a scan, and all that a routine round runs. It prints sections that each start with MARK NAME, and changes nothing.
#   MARK PARTS LOG_CURSOR QUERY_FIELDS
mark=$1 parts=$2 cursor=$3 fields=$4
shift 4
PATH=$PATH:/usr/local/nvidia/bin:/opt/rocm/bin
section() { printf '\n%s %s\n' "$mark" "$*"; }
has() { command -v "$1" >/dev/null; }
exists() { [ -e "$1" ]; }
wants() { case $parts in *"$1"*) ;; *) return 1 ;; esac; }
limited() { timeout -k 2 "$limit" "$@" 2>&1; }
# Without persistence mode, each card takes up to 3 s to wake.
limit=8
for _ in /dev/nvidia[0-9]*; do limit=$((limit + 3)); done
[ $limit -ge 20 ] || limit=20
stop_if_hung() { case $1 in 124 | 137) section hang; echo $limit; exit 0 ;; esac; }

# One job can cause any number of lines. Those past a limit are left out, so that they push out no other.
about_gpus() {
  awk '/^-- / { print; next }
    !/NVRM|SXid|amdgpu|gresdeck: reset/ || ((/Xid \([^)]*\): (13|31|43|45),/ || /amdgpu.*(page|VM_L2)/) && ++of_jobs > 20000) { next }
    ++kept > 50000 { cut = 1; next } { print } END { if (cut) print "-- cut" }'
}

# It comes before nvidia-smi, which may hang. The cursor is the journal's, or the checksum of dmesg's lines.
if wants kernel; then
  case $cursor in s=*) after=--after-cursor=$cursor ;; *) after= ;; esac
  # A user who may not read the journal gets an empty answer, so any one line is the test.
  if [ -d /run/systemd/system ] && { [ -n "$after" ] || [ -n "$(journalctl -kq -n1 2>/dev/null)" ]; }; then
    section journal; { journalctl -kq -o short-unix --show-cursor ${after:+"$after"} 2>/dev/null || echo '-- failed'; } | about_gpus
  elif log=$(dmesg 2>&1); then
    sum=none
    case $log in
      *NVRM* | *SXid* | *amdgpu* | *'gresdeck: reset'*) log=$(printf '%s\n' "$log" | about_gpus); sum=$(printf %s "$log" | cksum) ;;
      *) log= ;;
    esac
    section dmesg; echo "$sum"
    [ "$sum" = "$cursor" ] || { date +%s.%N; cat /proc/uptime; printf '%s\n' "$log"; }
  else
    section "kernel denied"; echo "$log"
  fi
fi

# A process that hangs in the driver cannot be ended, so no second one is started beside it.
if wants careful && pgrep -u "$(id -u)" -x nvidia-smi >/dev/null; then stop_if_hung 124; fi

if wants query; then
  section ports
  for port in /sys/class/infiniband/*/ports/*; do
    adapter=${port%/ports/*}
    if [ ! -d "$port" ] || [ -e "$adapter/device/physfn" ]; then continue; fi
    printf %s "${adapter##*/}/${port##*/}"
    for file in "$adapter/board_id" "$adapter/fw_ver" "$port/state" "$port/rate" "$port/counters/link_downed"; do
      value=
      read -r value 2>/dev/null <"$file"
      printf '|%s' "$value"
    done
    echo
  done

  if exists /dev/nvidia-nvswitch[0-9]* || exists /proc/driver/nvidia-nvswitch/devices/*; then section nvswitch; parts="$parts manager"; fi
  if has nvidia-smi; then
    section query; limited nvidia-smi --query-gpu="$fields" --format=csv,noheader,nounits
    stop_if_hung $?
  fi
fi

# Fabric Manager may also run in a container, or under another unit's name.
manager() {
  section manager
  systemctl is-active nvidia-fabricmanager 2>/dev/null || ! pgrep -x nv-fabricmanage >/dev/null || echo active
}
if wants manager; then manager; fi
