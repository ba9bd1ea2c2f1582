/* The job as its files show it: one record per process, however many paks it has. All times
 * are on the job's own clock, since the origin of its first pak. */
#ifndef PAK_ANALYSIS_HANG_JOB_H
#define PAK_ANALYSIS_HANG_JOB_H

#include "analysis/hang/calls.h"
#include "model/missing_ranks.h"
#include "model/symbols.h"

/* Where a process's paks disagree, the later of these holds. */
enum hang_fate {
    HANG_FINISHED,
    HANG_EXITED,   /* with status 0, but without pak_delete */
    HANG_ACTIVE,   /* no end is recorded: it runs, or was killed with the rest */
    HANG_VANISHED, /* no end is recorded, but the job outlived it */
    HANG_KILLED,   /* by a signal that was not its fault */
    HANG_UNKNOWN,  /* its files are not kept up */
    HANG_FAILED,   /* a non-zero exit */
    HANG_ABORTED,  /* by MPI_Abort */
    HANG_FAULTED   /* its own fault signal or abort */
};

enum hang_process { HANG_UNSEEN, HANG_PRESENT, HANG_ABSENT };

enum hang_liveness { HANG_ENDED, HANG_MAYBE_RUNNING, HANG_RUNNING };

struct hang_rank {
    int world_rank;
    char const *component;
    struct pak_snapshot const **paks; /* a stretch of the job's `paks` */
    size_t pak_count;
    struct pak_snapshot const *main;      /* the one that decides its fate */
    struct pak_snapshot const *preloaded; /* the one with its MPI calls, or NULL */
    enum hang_fate fate;
    enum hang_process process; /* what this host knows of its pid */

    int64_t progress;
    bool counts_lag;        /* its totals are older than its last event */
    pak_ns_t updated;       /* its last sign of life */
    pak_ns_t ended;         /* when its fate befell it, though other threads may have gone on */
    pak_ns_t due;           /* when it must have given the next */
    pak_ns_t last_activity; /* its last start or stop */
    pak_ns_t known_until;   /* its open events were still open then */
};

struct hang_job {
    struct pak_run *run; /* not owned */
    struct pak_snapshots snapshots;
    struct pak_snapshot const **paks; /* the readable ones, by world rank */
    struct pak_missing_ranks census;
    struct hang_rank *ranks; /* by world rank */
    size_t rank_count;
    bool is_one_program; /* all ranks are preloaded, and of one component */
    int64_t missing;
    int64_t untraced; /* without files, but perhaps just not under the preload library */
    int64_t left_out;
    struct pak_symbols *symbols;

    pak_ns_t origin;  /* since 1970 */
    pak_ns_t read_at; /* this host's clock as the reading began */
    pak_ns_t updated; /* the last sign of life from any rank */
    pak_ns_t horizon; /* the job is known to have lived until then */
    enum hang_liveness liveness;
};

/* Reads the files once. Liveness is still to be judged. False on run->refusal. */
bool hang_job_read(struct hang_job *job, struct pak_run *run);
void hang_job_free(struct hang_job *job);

/* A time from one of `pak`'s files, on the job's clock. */
pak_ns_t hang_job_time(struct hang_job const *job, struct pak_snapshot const *pak, pak_ns_t time);

/* The component that an event or total belongs to, given its own, which may be "". */
char const *hang_component_of(struct hang_rank const *rank, struct pak_snapshot const *pak,
                              char const *own);

/* NULL if it left no readable files. */
struct hang_rank const *hang_job_find_rank(struct hang_job const *job, int64_t world_rank);

/* Where one of `pak`'s MPI calls was made, or NULL. The same place gives the same pointer. */
struct pak_location const *hang_site_of(struct hang_job const *job, struct pak_snapshot const *pak,
                                        struct pak_row const *row);

/* Whether its files tell which MPI calls it has made. */
bool hang_shows_mpi(struct hang_rank const *rank);

bool hang_is_named(char const *component);
bool hang_rank_has_closed(struct hang_rank const *rank);
bool hang_pak_has_mode(struct pak_snapshot const *pak, char const *mode);

/* False if the trace was cut off, so that its `recent` rows are from long before. */
bool hang_pak_has_last_rows(struct pak_snapshot const *pak);

pak_ns_t hang_pak_interval(struct pak_snapshot const *pak);

#endif
