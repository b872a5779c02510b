#!/bin/bash
# Eight jobs on one study of 200 trials. In this folder: sbatch batch_job.sbatch
#SBATCH --array=1-8
#SBATCH --cpus-per-task=1
#SBATCH --time=00:10:00

python batch_job.py study.journal "${TRIALS:-200}"
