#!/bin/bash
# A sweep as a Slurm job: `sbatch sweep.sbatch` from a folder that every node sees, with your own files and ranges.
# One rank on each node reads the inputs once, and runs a simulation on each of its cores.
#SBATCH --job-name=gridwright
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --time=2:00:00
#SBATCH --requeue

# If the job is preempted or runs out of time, the next one goes on from what --out has kept.
mpirun --bind-to none gridwright-mpi sweep jobs.sacct --config slurm.conf \
  --vary config.PriorityWeightAge=0,1000,10000 \
  --vary config.PriorityWeightJobSize=0,1000,10000 \
  --seeds 20 --threads "$SLURM_CPUS_PER_TASK" --out sweep
