/* How a process learns which batch job it is in. The library records the id, and the tool compares
 * it with its own. */
#ifndef PAK_BASE_BATCH_JOB_H
#define PAK_BASE_BATCH_JOB_H

/* The first of these that is set gives a run's job id. */
#define PAK_JOB_ID_VARIABLES "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"

#endif
