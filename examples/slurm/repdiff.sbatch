#!/bin/bash
# Compares two runs on four nodes: sbatch --wait repdiff.sbatch --policy repdiff.toml old/ new/
# This script has not been run on a cluster. Adapt the sizes, and add your partition and account.
#SBATCH --job-name=repdiff
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=8
#SBATCH --time=00:30:00

# Each rank starts a thread for each core that it is bound to.
exec srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  repdiff-mpi --report "repdiff-$SLURM_JOB_ID.html" "$@"
