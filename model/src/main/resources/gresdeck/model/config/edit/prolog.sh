#!/bin/bash
# shellcheck disable=SC2154
# Slurm Prolog, written by Gresdeck. Sets the compute mode that a job's constraints require on its own GPUs, and starts
# MPS for --gres=mps and for --comment=mps-per-gpu or mps-per-node. Constraints and comments are never executed.
# Failures are printed in the job's output and not returned to Slurm, which would drain the node.
# SETTINGS
# SHARED
# PRIVATE COPY

tell_job() { mkdir -p "$job" && echo "$*" >>"$job/notes"; }

# Whether the constraints cannot be met without this feature. Slurm reads them from left to right.
requires() {
  FEATURE=$1 awk 'BEGIN {
    text = ENVIRON["SLURM_JOB_CONSTRAINTS"]; gsub(/\*[0-9]+/, "", text); depth = 0; met[0] = 1; joint[0] = "&"
    while (match(text, /^[][()&|,]/) || match(text, /^[^][()&|,]+/)) {
      word = substr(text, 1, RLENGTH); text = substr(text, RLENGTH + 1)
      if (word == "(" || word == "[") { met[++depth] = 1; joint[depth] = "&"; continue }
      if (word == "&" || word == "," || word == "|") { joint[depth] = word; continue }
      value = (word == ")" || word == "]") ? met[depth--] : word != ENVIRON["FEATURE"]
      met[depth] = joint[depth] == "|" ? met[depth] || value : met[depth] && value
    }
    exit met[0]
  }'
}

wanted_modes() {
  [[ -n ${SLURM_JOB_CONSTRAINTS:-} ]] || return 0
  if requires "$default_feature"; then echo DEFAULT; fi
  if requires "$exclusive_feature"; then echo EXCLUSIVE_PROCESS; fi
  if requires "$prohibited_feature"; then echo PROHIBITED; fi
}

expand_ranges() {
  tr ',' '\n' | while IFS=- read -r first last; do
    [[ ! $first$last =~ ^[0-9]+$ ]] || seq "$first" "${last:-$first}"
  done
}

# This job's GRES on this node. SLURM_JOB_GPUS will not do: it has only one type of a two-type job, and shared GPUs too.
# A job's name or comment can imitate these lines, but then there is more than one JOB_GRES.
allocation() {
  local record nodes gres task id=$SLURM_JOB_ID
  # The id of an array's last task also stands for the whole array.
  task=$(timeout 30 squeue -h -r -t all -j "$id" -o '%A %i' | awk -v id="$id" '$1 == id && $2 ~ /^[0-9]+[_+][0-9]+$/ { print $2; exit }')
  record=$(timeout 30 scontrol -d show job "${task:-$id}")
  [[ $record == "JobId=$SLURM_JOB_ID "* && $(grep -c JOB_GRES= <<<"$record") == 1 ]] || return 1
  while read -r nodes gres; do
    if scontrol show hostnames "$nodes" | grep -qxF "$SLURMD_NODENAME"; then echo "$gres"; fi
  done < <(sed -n '/^ *JOB_GRES=/,/^ *MinCPUsNode=/s/^ *Nodes=\([^ ]*\) .* GRES=\(.*\)/\1 \2/p' <<<"$record")
}

whole_gpus() { grep -oE '(^|,)gpu(:[^,(]*|:\(null\)[^,(]*)?\(IDX:[^)]*' <<<"$1" | sed 's/.*IDX://' | expand_ranges | sort -n; }

mps_gpus() {
  local shares
  shares=$(grep -oE '(^|,)mps[^,(]*\([^)]*' <<<"$1" | sed 's/.*(//')
  if [[ $shares == IDX:* ]]; then expand_ranges <<<"${shares#IDX:}"; else tr ',' '\n' <<<"$shares" | awk -F/ '$1 + 0 > 0 { print NR - 1 }'; fi
}

# One lost card makes the whole query fail, so the cards are then queried one by one.
card_reports() {
  local id
  timeout 30 nvidia-smi -q -x || for id in $(timeout 30 nvidia-smi -L | sed -n 's/^GPU \([0-9]*\): .*/\1/p'); do timeout 30 nvidia-smi -q -x -i "$id"; done
}

# A node that was started with "slurmd -Z" is in no file.
dynamic_node_line() {
  timeout 30 scontrol show node "$SLURMD_NODENAME" | grep -qE '^ *State=[A-Z_+]*DYNAMIC_NORM' || return 0
  timeout 30 sinfo -h -N -n "$SLURMD_NODENAME" -o 'NodeName=%N Sockets=%X CoresPerSocket=%Y ThreadsPerCore=%Z Gres=%G' | head -1 | sed 's/([^)]*)//g'
}

# An IDX is a position in slurmd's list, and neither a device minor nor nvidia-smi's index. Fills uuid[IDX].
resolve_uuids() {
  local -A by_file=()
  local minor id file index=0
  while read -r minor id; do by_file[/dev/nvidia$minor]=$id; done < <(card_reports |
    grep -oE '<uuid>GPU-[0-9a-f-]+</uuid>|<minor_number>[0-9]+</minor_number>' |
    awk -F'[<>]' '$2 == "uuid" { id = $3 } $2 == "minor_number" && id { print $3, id; id = "" }' | awk '!seen[$1]++')
  while read -r file; do
    uuid[index++]=${by_file[$file]:-}
  done < <(ask_slurmd slurmd "${SLURM_CONF:-/etc/slurm/slurm.conf}" "$SLURMD_NODENAME" "$(dynamic_node_line)" |
    sed -n 's/.*Gres Name=gpu .*Count=\([1-9][0-9]*\) .*File=\([^ ]*\).*/\1 \2/p' |
    while read -r count files; do if ((count == 1)); then echo "$files"; else scontrol show hostnames "$files"; fi; done)
  [[ $index == "$(timeout 30 sinfo -h -N -n "$SLURMD_NODENAME" -o %G | head -1 | sed 's/([^)]*)//g' | tr ',' '\n' | awk -F: '$1 == "gpu" { n += $NF } END { print n + 0 }')" ]]
}

mode_of() { on_card "$1" --query-gpu=compute_mode --format=csv,noheader; }

set_mode() {
  local id=$1 before after
  before=$(mode_of "$id") || return
  # An admin has taken such a card out of use, and no job may bring it back.
  [[ $before != Prohibited || $2 == PROHIBITED ]] || return
  grep -qs "^$id " "$job/modes" || echo "$id ${before^^}" >>"$job/modes"
  on_card "$id" -c "$2" >/dev/null && after=$(mode_of "$id") || return
  [[ ${after^^} == "$2" ]] || tell_job "the card $id did not keep its compute mode. Persistence mode is probably off."
}

# use_daemon PIPE_DIRECTORY DEVICES MULTI_USER: joins a daemon that runs, and starts one otherwise.
use_daemon() {
  local pipe=$1 log=/var/log/nvidia-mps/${1##*/} record flags=() scope=()
  record=$(record_of "$pipe")
  if [[ -z $(mps "$pipe" get_default_active_thread_percentage) ]]; then
    [[ $3 == no ]] || flags=(--multiuser-server)
    # Under PrologFlags=RunInJob it needs its own scope, or it would end with this job while others use it.
    if [[ -d /run/systemd/system ]]; then
      scope=(systemd-run --quiet --scope)
    elif grep -qs '/job_[0-9]' /proc/self/cgroup; then
      return 1
    fi
    mkdir -p "$pipe" "$log"
    # With this job's percentage in its environment, the daemon would apply that limit to all jobs.
    env -i PATH="$PATH" CUDA_VISIBLE_DEVICES="$2" CUDA_MPS_PIPE_DIRECTORY="$pipe" CUDA_MPS_LOG_DIRECTORY="$log" \
      "${scope[@]}" setsid -w nvidia-cuda-mps-control -d "${flags[@]}" </dev/null >/dev/null 2>&1 9>&- || return
    echo "$pipe $log $2 $3 job" >"$record"
  fi
  echo "$pipe" >>"$job/pipes"
}

# The pipe directory of the daemon that serves this UUID, if one does.
daemon_of() {
  local pipe
  while read -r pipe _; do
    if [[ -n $(mps "$pipe" get_default_active_thread_percentage) ]]; then echo "$pipe"; return; fi
  done < <(grep -hsE " ([^ ]*,)?$1(,[^ ]*)? " "$state"/mps/*)
}

# share IDX MULTI_USER: a daemon that an admin runs for this GPU is used as it is.
share() {
  local id=${uuid[$1]} pipe
  pipe=$(daemon_of "$id")
  use_daemon "${pipe:=/run/nvidia-mps/$id}" "$id" "$2" && echo "$1 $id $pipe" >>"$job/gpus"
}

prepare() {
  local gres index whole shared modes ids=() indices=() uuid=()
  mapfile -t modes < <(wanted_modes)
  [[ -n ${modes[*]}${CUDA_MPS_ACTIVE_THREAD_PERCENTAGE:-} || ${SLURM_JOB_COMMENT:-} == mps-per-@(gpu|node) ]] || return 0
  gres=$(allocation) || { tell_job "its GPUs could not be told from Slurm's record, so nothing was set."; return; }
  mapfile -t whole < <(whole_gpus "$gres")
  mapfile -t shared < <(mps_gpus "$gres")
  if [[ -z ${whole[*]} && -n $gres && (-n ${modes[*]} || -z ${shared[*]}) ]]; then tell_job "modes and daemons of its own are only for GPUs that it holds whole."; fi
  [[ -n ${whole[*]}${shared[*]} ]] || return 0
  resolve_uuids || { tell_job "slurmd and slurmctld disagree on this node's GPUs, so nothing was set."; return; }
  lock || { tell_job "other jobs' scripts held the lock for too long, so nothing was set."; return; }
  mkdir -p "$job" || return
  if ((${#modes[@]} > 1)); then tell_job "its constraints require several compute modes, so none was set."; fi

  for index in "${whole[@]}"; do
    [[ -n ${uuid[index]:-} ]] || { tell_job "nvidia-smi shows no whole card for IDX $index, so it was left alone."; continue; }
    ids+=("${uuid[index]}") indices+=("$index")
    if ((${#modes[@]} == 1)); then set_mode "${uuid[index]}" "${modes[0]}" || tell_job "the compute mode of IDX $index could not be set, or the card is Prohibited."; fi
    if [[ ${SLURM_JOB_COMMENT:-} == mps-per-gpu ]]; then share "$index" no || tell_job "MPS could not be started on IDX $index."; fi
  done
  for index in "${shared[@]}"; do
    if [[ -z ${uuid[index]:-} ]] || ! share "$index" "$multi_user"; then tell_job "MPS could not be started on IDX $index."; fi
  done
  if [[ ${SLURM_JOB_COMMENT:-} == mps-per-node && -n ${ids[*]} ]]; then
    local id pipe devices
    pipe=$(for id in "${ids[@]}"; do echo "$(daemon_of "$id")/"; done | sort -u)
    [[ $pipe != *$'\n'* ]] || { tell_job "its GPUs have MPS daemons of their own already, so none was started for all."; return; }
    pipe=${pipe%/}
    : "${pipe:=/run/nvidia-mps/$SLURMD_NODENAME-job-$SLURM_JOB_ID}"
    devices=$(IFS=,; echo "${ids[*]}")
    (IFS=,; echo "${indices[*]}") >"$job/indices"
    if use_daemon "$pipe" "$devices" no; then echo "all $devices $pipe" >"$job/gpus"; else tell_job "MPS could not be started."; fi
  fi
}

run_site_scripts || exit
prepare
exit 0
