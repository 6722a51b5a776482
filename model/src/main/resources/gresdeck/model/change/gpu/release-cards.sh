# shellcheck shell=sh
# release NVIDIA_SMI UUID,...: makes the usual holders let go of the cards. They get them back when the script ends.
stopped='' persistent=''
restore() {
  for id in $persistent; do "$smi" -i "$id" -pm 1 >/dev/null || echo "Persistence mode is still off on $id." >&2; done
  for unit in $stopped; do systemctl start "$unit"; done
}
release() {
  smi=$1
  trap restore EXIT
  trap 'exit 1' HUP PIPE TERM
  for unit in dcgm-exporter nvidia-dcgm-exporter nvsm nvidia-dcgm dcgm; do
    [ "$(systemctl is-active "$unit" 2>/dev/null)" != active ] || { stopped="$unit $stopped"; systemctl stop "$unit"; }
  done
  for id in $(echo "$2" | tr , ' '); do
    [ "$(timeout -k 2 30 "$smi" -i "$id" --query-gpu=persistence_mode --format=csv,noheader)" != Enabled ] ||
      { persistent="$persistent $id"; "$smi" -i "$id" -pm 0 >/dev/null; }
  done
}
