# shellcheck shell=sh
# NVIDIA_SMI UUID MODE INSTANCES_WITH_STARTS INSTANCES BOOT_UNIT. release-cards.sh comes before it.
smi=$1 card=$2
mode() { "$smi" -i "$card" --query-gpu=mig.mode.current --format=csv,noheader; }
# Status 6 means that there was none.
destroy() { "$smi" mig -i "$card" -dci; "$smi" mig -i "$card" -dgi || [ $? = 6 ]; }
release "$smi" "$card"
[ "$(mode)" != Enabled ] || destroy || exit 70
"$smi" -i "$card" -mig "$([ "$3" = Enabled ] && echo 1 || echo 0)" || exit
[ "$(mode)" = "$3" ] || "$smi" -r -i "$card"
[ "$(mode)" = "$3" ] || exit 71
# Older drivers take no start. A failure leaves the earlier instances behind.
[ -z "$4" ] || "$smi" mig -i "$card" -cgi "$4" -C ||
  { destroy; said=$("$smi" mig -i "$card" -cgi "$5" -C 2>&1); } || { destroy; echo "$said" | grep -v '^Successfully' >&2; exit 1; }
[ -d /run/systemd/system ] || exit 0
file=/etc/systemd/system/gresdeck-mig-$card.service
[ ! -e "$file" ] || { systemctl -q disable "${file##*/}"; rm "$file"; }
[ -z "$4" ] || { printf %s "$6" >"$file" && systemctl -q enable "${file##*/}"; }
