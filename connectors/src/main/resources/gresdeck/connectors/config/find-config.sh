# shellcheck shell=sh
# Finds the slurm.conf that a running daemon has read.

arguments_of() { tr '\0' '\n' 2>/dev/null <"/proc/$1/cmdline"; }

# option_of PID LETTER: the value of a short option, which may follow flags and be joined to its letter.
option_of() {
  arguments_of "$1" | LETTER=$2 awk 'take { print; exit } NR > 1 && match($0, "^-[bcDhiMRsvZ]*" ENVIRON["LETTER"]) {
    if (length($0) > RLENGTH) { print substr($0, RLENGTH + 1); exit }
    take = 1 }'
}

is_daemon() {
  [ "$(cat "/proc/$1/comm" 2>/dev/null)" = "$daemon" ] && ! arguments_of "$1" | grep -qE '^-[CG]$|/gresdeck-copy\.'
}

# Under systemd there is no pid file. A process found by name must be root's, and not another container's or node's.
daemon_pids() {
  pid=$(cat "$pid_file" 2>/dev/null) && is_daemon "$pid" && { echo "$pid"; return; }
  pid=$(systemctl show "$daemon" --property=MainPID 2>/dev/null | sed -n 's/^MainPID=//p')
  is_daemon "${pid:-0}" && { echo "$pid"; return; }
  for pid in $(pgrep -x -u root "$daemon"); do
    name=$(option_of "$pid" N)
    # shellcheck disable=SC3013
    if [ "/proc/$pid/net/dev" -ef /proc/self/net/dev ] && [ "${name:-$node}" = "$node" ] && is_daemon "$pid"; then echo "$pid"; fi
  done
}

# Only root may read a daemon's environment, so look in its systemd unit instead.
conf_variable() {
  if [ -r "/proc/$1/environ" ]; then
    tr '\0' '\n' 2>/dev/null <"/proc/$1/environ"
  else
    systemctl show "$daemon" --property=Environment,EnvironmentFiles 2>/dev/null | while IFS='=' read -r key value; do
      case $key in Environment) echo "$value" | tr ' ' '\n' ;; EnvironmentFiles) cat "${value% (*}" 2>/dev/null ;; esac
    done
  fi | sed -n 's/^[[:space:]]*SLURM_CONF=//p' | tr -d "\"'" | tail -n 1
}

# A configless slurmd writes its cache as it starts, so a cache older than the daemon is stale.
has_fresh_cache() {
  [ -e "$cache" ] && [ "$(stat -c %Y "$cache")" -ge $(($(date +%s) - $(ps -o etimes= -p "$1") - 5)) ]
}

conf_of() {
  given=$(option_of "$1" f)
  if arguments_of "$1" | grep -q '^--conf-s'; then echo "$cache"
  elif [ -n "$given" ]; then echo "$given"
  elif [ "$daemon" = slurmd ] && has_fresh_cache "$1"; then echo "$cache"
  else conf_variable "$1"
  fi
}

# A file in an unreadable folder counts as existing, so that it is read through sudo rather than skipped.
usual_places() {
  for place in "$usual" /etc/slurm/slurm.conf /etc/slurm-llnl/slurm.conf /usr/local/etc/slurm.conf "$cache" /run/slurm/conf/slurm.conf; do
    if [ -e "$place" ] || { [ -d "${place%/*}" ] && [ ! -x "${place%/*}" ]; }; then echo "$place"; fi
  done
}

content_of() { cat "$1" "${1%/*}/gres.conf" 2>/dev/null | cksum; }

# find_config DAEMON NODE PID_FILE SPOOL_FOLDER USUAL_CONF: sets $conf, or fails with the reason in $doubt.
# shellcheck disable=SC2034
find_config() {
  daemon=$1 node=$2 pid_file=$3 cache=${4:-/var/spool/slurmd}/conf-cache/slurm.conf usual=$5 doubt=''
  pids=$(daemon_pids)
  found=$(for pid in $pids; do conf_of "$pid"; done)
  if [ -z "$found$pids" ] && [ "$daemon" = slurmd ] && [ "$(readlink -e /run/slurm/conf/slurm.conf)" = "$(readlink -m "$cache")" ]; then
    found=$cache
  fi
  [ -n "$found" ] || [ -z "$pids" ] || found=$(usual_places | grep -vxF -e "$cache" -e /run/slurm/conf/slurm.conf)
  [ -n "$found" ] || found=$(usual_places)
  conf=$(echo "$found" | head -n 1)
  case $conf in
    '') if [ "$daemon" = slurmd ]; then doubt="No slurm.conf was found."; else conf=/run/slurm/conf/slurm.conf; fi ;;
    [!/]*) doubt="$daemon was started with the relative path $conf, so its slurm.conf cannot be found. Give it a full path." ;;
    *) [ "$daemon" != slurmd ] || doubt=$(echo "$found" | while read -r other; do
      [ "$other" = "$conf" ] || [ "$(content_of "$other")" = "$(content_of "$conf")" ] || {
        echo "slurmd may run with $conf or with $other, and the two differ. Remove the one that is out of date, or start slurmd with -f."
        break
      }
    done) ;;
  esac
  [ -z "$doubt" ]
}
