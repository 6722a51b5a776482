#!/bin/bash
# shellcheck disable=SC2154
# Slurm TaskProlog, written by Gresdeck. Tells each task where its MPS daemon is: a client that is not told runs
# without MPS and says nothing. On the nodes in $cards, it also gives each vendor's variable its own numbers.
# SETTINGS
job=$state/job.$SLURM_JOB_ID

# A card's number is its position among the same vendor's cards that the task can open, also under ConstrainDevices.
number_cards() {
  local node listed order files held mine=' ' index file nvidia=0 amd=0 cuda='' rocr='' hip=''
  while read -r node listed order && [[ $node != "$SLURMD_NODENAME" ]]; do :; done <<<"$cards"
  [[ $node == "$SLURMD_NODENAME" ]] || return 0
  IFS=, read -r -a files <<<"$listed"
  if [[ ${SLURM_STEP_ID:-} =~ ^[0-9]{1,9}$ ]]; then held=${SLURM_STEP_GPUS:-}; else held=${SLURM_JOB_GPUS:-}; fi
  for index in ${held//,/ }; do [[ ! $index =~ ^[0-9]+$ ]] || mine+="${files[index]} "; done
  # A confined task has exactly the cards that it may open, whatever 22.05 tells it. Only a cgroup refuses with EPERM.
  for file in "${files[@]}"; do
    [[ -r $file || $(export LC_ALL=C; { : <"$file"; } 2>&1) != *'not permitted' ]] || mine=" ${files[*]} "
  done
  [[ $mine != ' ' ]] || return 0
  for file in ${order//,/ }; do
    [[ -r $file ]] || continue
    if [[ $file == *renderD* ]]; then
      [[ $mine != *" $file "* ]] || { index=${rocr//[0-9]/}; hip+=,${#index}; rocr+=,$amd; }
      amd=$((amd + 1))
    else
      [[ $mine != *" $file "* ]] || cuda+=,$nvidia
      nvidia=$((nvidia + 1))
    fi
  done
  # CUDA numbers the fastest card first unless told otherwise, and HIP falls back on CUDA's variable.
  printf 'export %s\n' CUDA_DEVICE_ORDER=PCI_BUS_ID "CUDA_VISIBLE_DEVICES=${cuda#,}" "ROCR_VISIBLE_DEVICES=${rocr#,}" "HIP_VISIBLE_DEVICES=${hip#,}"
  printf 'unset %s\n' GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK
}

[[ -z $site_scripts ]] || "$site_scripts" || exit
number_cards
if [[ -r $job/notes && ${SLURM_LOCALID:-0} == 0 ]]; then
  while read -r note; do echo "print gresdeck: job $SLURM_JOB_ID on $SLURMD_NODENAME: $note"; done <"$job/notes"
fi
[[ -r $job/gpus ]] || exit 0
# A step that asked for no GPU gets none.
[[ ! ${SLURM_STEP_ID:-} =~ ^[0-9]{1,9}$ || -n ${SLURM_STEP_GPUS:-}${CUDA_MPS_ACTIVE_THREAD_PERCENTAGE:-} ]] || exit 0

# A process can talk to one daemon, so with a daemon for each GPU the tasks take the step's GPUs in turn.
all=() mine=()
while read -r index id pipe; do
  all+=("$pipe")
  if [[ -z ${SLURM_STEP_GPUS:-} || $index == all || ,$SLURM_STEP_GPUS, == *,$index,* ]]; then mine+=("$index $id $pipe"); fi
done <"$job/gpus"
((${#mine[@]})) || exit 0
read -r index id pipe <<<"${mine[${SLURM_LOCALID:-0} % ${#mine[@]}]}"
echo "export CUDA_MPS_PIPE_DIRECTORY=$pipe"
echo "export GRESDECK_MPS_PIPE_DIRECTORIES=${all[*]}"
# A daemon numbers its devices from 0, so only a UUID names the right one.
if [[ $index != all || -z ${SLURM_STEP_GPUS:-} ]]; then
  echo "export CUDA_VISIBLE_DEVICES=$id"
else
  IFS=, read -r -a ids <<<"$id"
  IFS=, read -r -a indices <"$job/indices"
  visible=
  for i in "${!ids[@]}"; do [[ ,$SLURM_STEP_GPUS, != *,${indices[i]},* ]] || visible+=,${ids[i]}; done
  echo "export CUDA_VISIBLE_DEVICES=${visible#,}"
fi
