/* The job as its files show it: what became of each process, and when. All times are on the
 * run's time axis. */
#ifndef PAK_ANALYSIS_HANG_JOB_H
#define PAK_ANALYSIS_HANG_JOB_H

#include "analysis/hang/calls.h"
#include "analysis/hang/fate.h"
#include "model/missing_ranks.h"
#include "model/symbols.h"

enum hang_process { HANG_UNSEEN, HANG_PRESENT, HANG_ABSENT };

enum hang_liveness { HANG_ENDED, HANG_MAYBE_RUNNING, HANG_RUNNING };

struct hang_rank {
    int world_rank;
    char const *component;
    struct pak_snapshot *const *paks;
    size_t pak_count;
    struct pak_snapshot const *main;      /* the one that decides its fate */
    struct pak_snapshot const *preloaded; /* the one with its MPI calls, or NULL */
    enum hang_fate fate;
    enum hang_process process; /* what this host knows of its pid */
    bool was_absent;           /* that pid, at the reading before this one */
    bool has_finalized;        /* its MPI_Finalize has returned */
    bool has_heartbeat;        /* `last_activity` leaves out such threads */

    /* Stands for the collective of pak's own that it is in, which has no row. */
    struct pak_row *own_call;
    struct pak_snapshot const *own_call_pak;

    int64_t progress;
    bool counts_lag;        /* its totals are older than its last event */
    pak_ns_t updated;       /* its last sign of life */
    pak_ns_t ended;         /* when it ended, though other threads may have gone on */
    pak_ns_t due;           /* when its next write is due at the latest */
    pak_ns_t last_activity; /* its last start or stop */
    pak_ns_t known_until;   /* its open events were still open at this time */
};

struct hang_job {
    struct pak_run *run; /* not owned */
    struct pak_snapshots snapshots;
    struct pak_missing_ranks absent;
    struct hang_rank *ranks; /* one for each process */
    size_t rank_count;
    bool is_one_program;    /* all ranks are preloaded, and of one component */
    bool has_several_comms; /* in its open calls */
    int comm_digits;        /* so many of an id's first digits tell those in its last calls apart */
    struct pak_symbols *symbols;
    struct hang_threads **threads; /* by rank, each one block; NULL until hang_threads_of */

    pak_ns_t read_at; /* this host's clock as the reading began */
    pak_ns_t updated; /* the last sign of life from any rank */
    pak_ns_t horizon; /* the job is known to have lived until then */
    pak_ns_t run_time;
    enum hang_liveness liveness;
};

/* Reads the files once. Liveness is still to be judged. False on run->refusal. */
bool hang_job_read(struct hang_job *job, struct pak_run *run);
void hang_job_free(struct hang_job *job);

/* Converts a time in `pak`'s files to the run's axis. It is never negative, and safe to add up. */
pak_ns_t hang_time(struct pak_snapshot const *pak, pak_ns_t time);

/* The first digits of a communicator's id, by which the text calls it. */
int64_t hang_short_comm_id(struct hang_job const *job, int64_t id);

/* NULL if it left no readable files. */
struct hang_rank const *hang_job_find_rank(struct hang_job const *job, int64_t world_rank);

/* Whether its files tell which MPI calls it has made. */
bool hang_shows_mpi(struct hang_rank const *rank);

/* Whether it has ended by itself, and without an error. */
bool hang_rank_has_closed(struct hang_rank const *rank);

/* Whether its files are up to date, and show no clean end. */
bool hang_rank_is_under_way(struct hang_rank const *rank);

/* Whether it has returned from MPI_Finalize or ended, and so will call MPI no more. */
bool hang_rank_is_past_mpi(struct hang_rank const *rank);

size_t hang_count_ranks(struct hang_job const *job, bool (*test)(struct hang_rank const *));
bool hang_has_fate(struct hang_job const *job, enum hang_fate fate);

/* Whether some rank that has not closed has that value of `process`. */
bool hang_has_process(struct hang_job const *job, enum hang_process process);

/* False if its `recent` rows may be from long before, as when the trace was cut off. */
bool hang_pak_has_last_rows(struct pak_snapshot const *pak);

/* How long the ranks that the stride left out may stand still before all have written; 0 if none
 * is left that would. */
pak_ns_t hang_standby_delay(struct hang_job const *job);

pak_ns_t hang_pak_interval(struct pak_snapshot const *pak);

#endif
