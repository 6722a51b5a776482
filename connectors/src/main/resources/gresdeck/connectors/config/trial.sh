# shellcheck shell=sh disable=SC2154
# Validates staged files with the site's Slurm. Prints "refused" or "untested" and a message, or nothing on success.
#   STAGED_SLURM_CONF LIVE_FOLDER SLURM_PROGRAM_FOLDER
stage=${1%/*} live=$2 copy=''
PATH=$3../sbin:$3:$PATH
trap '[ -z "$copy" ] || rm -rf "$copy"' EXIT
copy_config "$1" || exit
cd "$copy" || exit

if ! SLURM_CONF=$copy/whole.conf scontrol show hostnames any >log 2>&1 && grep -q 'fatal:.*configuration file' log; then
  echo refused; sed "s|$copy/whole|$live/slurm|" log; exit
fi

# Only slurmctld reads the topology. This one runs unprivileged, with its own state folder and port, and no nodes.
user=$(id -un) as=''
[ "$user" != root ] || user=nobody as="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
# disable_sack keeps auth/slurm off the running daemons' sockets. A Slurm that ignores it must not be able to touch them.
auth=$(settings authinfo | grep -i '^authinfo=')
if settings none | grep -qi '^authtype=.*slurm$'; then
  auth=AuthInfo=disable_sack
  if $as test -w /run/slurmctld || $as test -w /run/slurm; then echo untested; echo "$user owns Slurm's sockets. Log in as another user."; exit; fi
fi
port=$((20000 + $$ % 10000))

# starts KEY|KEY...: whether slurmctld starts with the named site settings.
starts() {
  rm -rf state; mkdir state; : >log
  {
    settings "$1" | awk 'tolower($1) ~ /^nodename=/ { gsub(/[ \t][Ss][Tt][Aa][Tt][Ee]=[^ \t]*/, ""); $0 = $0 " State=FUTURE" } 1'
    printf '%s\n' "SlurmctldHost=$(uname -n | cut -d. -f1)(127.0.0.1)" "SlurmctldPort=$port" SlurmdPort=1 "SlurmUser=$user" \
      "$auth" CommunicationParameters=NoCtldInAddrAny "StateSaveLocation=$copy/state" "SlurmctldPidFile=$copy/state/pid" \
      MailProg=/bin/true "PartitionName=trial Default=YES"
  } >slurm.conf
  [ -z "$as" ] || chown -hR nobody .
  $as timeout -s KILL 40 slurmctld -D -f "$copy/slurm.conf" >log 2>&1 </dev/null &
  until grep -q 'Running as primary\|fatal:' log || ! kill -0 $! 2>/dev/null; do sleep 0.1; done
  kill -s KILL -- "-$!" 2>/dev/null; wait
  grep -q 'Running as primary' log
}

keys='topologyplugin|topologyparam'
[ ! -r "$live/acct_gather.conf" ] || keys="$keys|acctgather[a-z]*type"
for name in topology.conf topology.yaml cgroup.conf; do
  [ ! -e "$stage/$name" ] || cp "$stage/$name" .
done
for file in "$live"/*; do
  case ${file##*/} in
    slurm.* | gres.conf | whole.conf | log | state | topology.conf | topology.yaml | cgroup.conf) ;;
    *) if $as test -r "$file"; then ln -s "$file" .
       elif [ "${file##*/}" = acct_gather.conf ]; then keys='topologyplugin|topologyparam'
       fi ;;
  esac
done
starts "$keys" && exit
said=$(grep 'error:\|fatal:\|not found\|No such' log | grep -iv 'state file\|state save file\|mpi\|pmix' | tail -n 3 | sed "s|$copy|$live|g")
# If slurmctld also fails without the site's other files, the test set-up is at fault, not the config.
find . -maxdepth 1 \( -type l -o -name 'topology.*' -o -name cgroup.conf \) -delete
if starts none; then echo refused; else echo untested; fi
echo "$said"
