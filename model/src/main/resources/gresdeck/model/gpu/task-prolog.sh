#!/bin/bash
# shellcheck disable=SC2154
# Slurm TaskProlog, written by Gresdeck. Tells each task where its MPS daemon is: a client that is not told runs
# without MPS and says nothing.
# SETTINGS
job=$state/job.$SLURM_JOB_ID

[[ -z $site_scripts ]] || "$site_scripts" || exit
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
