/* Decides whether the job still runs, and until when each rank's state is known. */
#ifndef PAK_ANALYSIS_HANG_LIVENESS_H
#define PAK_ANALYSIS_HANG_LIVENESS_H

#include "analysis/hang/job.h"

/* What is kept of a sample, so that a large job is in memory only once. */
struct hang_rank_progress {
    int world_rank;
    int64_t progress;
    pak_ns_t updated;
    bool is_absent;
};

/* Frees the job, and returns the progress of each of its ranks, to be freed. */
struct hang_rank_progress *hang_reduce_to_progress(struct hang_job *job, size_t *count);

/* Notes which ranks advanced since an earlier sample, and says whether any wrote at all. */
bool hang_compare_samples(struct hang_job *job, struct hang_rank_progress const *earlier,
                          size_t count);

/* By when every rank that may be running must have written again; negative if none may be. */
pak_ns_t hang_last_due(struct hang_job const *job);

/* Whether no rank can record anything more, without any guess from the clock. */
bool hang_has_surely_ended(struct hang_job const *job);

/* Sets the job's liveness and horizon, and each rank's final fate and `known_until`.
 * `silence` is for how long we have watched the job since we last saw it write; negative
 * if we never did. */
void hang_judge_liveness(struct hang_job *job, pak_ns_t silence);

/* Sets each rank's `process`. PRESENT means that the pid holds these very files open, which
 * rules out both a reused pid and a copy of the directory. */
void hang_find_processes(struct hang_job *job);

#endif
