# shellcheck shell=bash disable=SC2154,SC2034
export PATH=${slurm_programs:+$slurm_programs../sbin:$slurm_programs:}/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/nvidia/bin:/opt/slurm/bin:/opt/slurm/sbin
umask 022
job=$state/job.$SLURM_JOB_ID

# As Slurm does: in reverse order, stopping at the first failure.
run_site_scripts() {
  local scripts i
  [[ -n $site_scripts ]] || return 0
  mapfile -t scripts < <(compgen -G "$site_scripts" | sort)
  ((${#scripts[@]})) || return 1
  for ((i = ${#scripts[@]} - 1; i >= 0; i--)); do "${scripts[i]}" || return; done
}

# Other jobs' scripts run at the same time.
lock() {
  mkdir -p "$state/mps" && exec 9>"$state/lock" && chmod 600 "$state/lock" && flock -w 120 9
}

# mps PIPE_DIRECTORY COMMAND
mps() {
  CUDA_MPS_PIPE_DIRECTORY=$1 timeout 20 nvidia-cuda-mps-control <<<"$2" 2>/dev/null 9>&-
}

# on_card UUID ARGUMENT...: while any card is lost, nvidia-smi finds none by its UUID. The others still answer to their index.
on_card() {
  local id=$1 reply
  shift
  reply=$(timeout 30 nvidia-smi -i "$id" "$@") && { echo "$reply"; return; }
  id=$(timeout 30 nvidia-smi -L | sed -n "s/^GPU \([0-9]*\): .*(UUID: $id)\$/\1/p")
  [[ -n $id ]] && timeout 30 nvidia-smi -i "$id" "$@"
}

record_of() { echo "$state/mps/${1//\//_}"; }
