/* The wait-for graph of a job, and what has been concluded from it. */
#ifndef PAK_ANALYSIS_HANG_DIAGNOSIS_H
#define PAK_ANALYSIS_HANG_DIAGNOSIS_H

#include "analysis/hang/graph.h"
#include "analysis/hang/mismatch.h"
#include "analysis/hang/side_threads.h"

/* Up to `blocked`, an earlier verdict says more than a later one. */
enum hang_verdict {
    HANG_VERDICT_FINISHED,
    HANG_VERDICT_CRASHED,
    HANG_VERDICT_MISMATCH,
    HANG_VERDICT_DEADLOCK,
    HANG_VERDICT_BLOCKED,
    HANG_VERDICT_PROGRESSING,
    HANG_VERDICT_INTERRUPTED,
    HANG_VERDICT_STALLED
};

struct hang_spare_thread {
    enum hang_spare kind;
    size_t node; /* that stands for it */
};

struct hang_diagnosis {
    struct hang_job const *job;
    struct hang_limits limits;
    struct hang_waits waits;
    struct hang_graph graph;          /* node i is rank i of the job */
    struct hang_spare_thread *spares; /* by rank; only those with a stuck wait have one */
    bool *held;                       /* by node: it cannot go on, as far as the files show */
    bool *involved;                   /* by node: on the cycles, or on the way to the culprits */
    bool *is_culprit;                 /* by rank */
    int *unstarted; /* further culprits, which have left no files; as world ranks */
    size_t unstarted_count;
    struct hang_mismatch mismatch;
    enum hang_verdict verdict;
};

#endif
