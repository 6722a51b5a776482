#!/bin/bash
# shellcheck disable=SC2154
# Slurm Epilog, written by Gresdeck. Undoes what the Prolog did for this job, and nothing else.
# SETTINGS
# SHARED

# A daemon stays while another job uses it, or if an admin started it.
leave_daemon() {
  local pipe=$1 record
  record=$(record_of "$pipe")
  if grep -qs ' job$' "$record" && ! grep -qsxF "$pipe" "$state"/job.*/pipes; then
    mps "$pipe" 'quit -t 10'
    [[ -n $(mps "$pipe" get_default_active_thread_percentage) ]] || rm -rf "$record" "$pipe"
  fi
}

status=0
if [[ -d $job ]]; then
  # Restoring modes needs no lock. Without the lock, daemons stay running, as other jobs may be joining them.
  if [[ -e $job/pipes ]] && lock; then
    mapfile -t pipes < <(sort -u "$job/pipes")
    rm -f "$job/pipes"
    for pipe in "${pipes[@]}"; do leave_daemon "$pipe"; done
  fi
  # A card that is stuck in this job's mode would break the next job, so that failure drains the node.
  while read -r id mode; do
    on_card "$id" -c "$mode" >/dev/null &&
      [[ $(on_card "$id" --query-gpu=compute_mode --format=csv,noheader | tr '[:lower:]' '[:upper:]') == "$mode" ]] || status=1
  done < <(cat "$job/modes" 2>/dev/null)
  rm -rf "$job"
  exec 9>&-
fi
run_site_scripts || exit
exit $status
