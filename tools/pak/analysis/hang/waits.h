/* The open events in which a thread waits for other ranks. */
#ifndef PAK_ANALYSIS_HANG_WAITS_H
#define PAK_ANALYSIS_HANG_WAITS_H

#include "analysis/hang/job.h"
#include "model/mpi_traits.h"

/* These decide how long a wait may last before it is stuck. */
struct hang_limits {
    pak_ns_t after;   /* the value of --after; negative to go by the run's own history */
    pak_ns_t at_most; /* a bound on what the history gives */
    /* The history does not count, and no rank that could go on is a dead end. So a finding is one
     * that no length of time would mend. */
    bool seeks_proof;
};

enum hang_cause_kind {
    HANG_CAUSE_NONE,       /* the wait is not stuck, or no source of edges knows it */
    HANG_PEERS_LAG,        /* they have yet to do their half of the transfer */
    HANG_PEERS_ARE_DONE,   /* all that we can see have done it */
    HANG_NO_PEER,          /* nobody is known to do the other half */
    HANG_PEERS_ARE_LATE,   /* they have yet to enter this collective call */
    HANG_PEERS_UNKNOWN,    /* of a collective of pak's own */
    HANG_CALL_NEEDS_RANKS, /* an MPI call; its operations say which */
    HANG_CALL_IS_UNEXPLAINED
};

/* What a source of edges found out about a stuck wait. */
struct hang_cause {
    enum hang_cause_kind kind;
    bool peer_puts;                    /* else it gets */
    bool is_ambiguous;                 /* other components may be the peer as well */
    bool has_further_peers;            /* that lag too, of which the members below say nothing */
    size_t node;                       /* what the wait depends on */
    char const *component;             /* the peer's; may be NULL */
    char const *field;                 /* under the peer's name */
    char const *date;                  /* of the peer's last transfer, or "" */
    int64_t needed;                    /* the number of the awaited transfer, from 1 */
    int64_t done;                      /* how many the peer has made */
    struct pak_read_coupling coupling; /* as a coupler has declared it; else all zero */
};

static inline bool hang_cause_names_ranks(struct hang_cause const *cause)
{
    return cause->kind == HANG_PEERS_LAG || cause->kind == HANG_PEERS_ARE_LATE ||
           cause->kind == HANG_CALL_NEEDS_RANKS;
}

/* What keeps an MPI operation from completing. */
enum hang_obstacle {
    HANG_NAMED_PEER,
    HANG_ANY_SENDER,
    HANG_LATE_MEMBERS,
    HANG_LOCK_HOLDERS,
    HANG_RANKS_NOT_STARTED,
    /* The obstacles from here on name no rank to blame. */
    HANG_SLOW_TRANSFER, /* the other side is in the matching operation */
    HANG_MESSAGE_IS_SENT,
    HANG_ALL_ENTERED,
    HANG_UNSEEN_PEER,
    HANG_UNTRACKED
};

static inline bool hang_obstacle_is_known(enum hang_obstacle obstacle)
{
    return obstacle < HANG_SLOW_TRANSFER;
}

/* What a stuck MPI call blocks on: its own row, or a request's. */
struct hang_operation {
    struct pak_row const *row;
    enum hang_obstacle obstacle;
    size_t node; /* what it depends on; for a named peer, that rank */
};

/* How a wait breaks MPI's rules. */
enum hang_misuse {
    HANG_NO_MISUSE = PAK_MISUSE_NONE,
    HANG_FREED_REQUEST = PAK_FREED_REQUEST,
    HANG_SHARED_REQUEST = PAK_SHARED_REQUEST,
    HANG_TWO_COLLECTIVES /* another thread is in one on the same communicator */
};

struct hang_wait {
    size_t rank; /* index into the job's ranks */
    struct pak_snapshot const *pak;
    struct pak_row const *row;
    int64_t tid; /* of its thread */
    char const *component;
    pak_ns_t lasted;  /* at least */
    pak_ns_t longest; /* of the comparable finished waits; 0 if there is none */
    pak_ns_t threshold;
    bool is_stuck;
    size_t node; /* its own, if stuck */
    struct hang_cause cause;
    struct hang_cause set_aside; /* the cause, if the MPI call inside replaced this wait */

    /* Only an MPI call has the rest. */
    bool is_enclosed; /* by the coupler's wait that comes just before it */
    enum hang_misuse misuse;
    struct hang_operation *operations;
    size_t operation_count;
    struct hang_operation const *lead; /* the one that bears most on the verdict */
};

static inline bool hang_wait_is_finalize(struct hang_wait const *wait)
{
    return pak_call_is(wait->row, PAK_KIND_FINALIZE);
}

static inline bool hang_wait_is_on_main_thread(struct hang_wait const *wait)
{
    return wait->tid == wait->pak->comments.header.pid;
}

/* Whether it is an MPI call that a traced coupler makes. */
static inline bool hang_wait_is_couplers(struct hang_wait const *wait)
{
    return wait->is_enclosed && pak_has_coupler(wait->pak);
}

/* The same, for a put or get. */
static inline bool hang_wait_serves_exchange(struct hang_wait const *wait)
{
    return hang_wait_is_couplers(wait) && !pak_event_type_is_setup((int)wait[-1].row->type);
}

/* Makes this the wait's only operation, and so its cause. */
void hang_wait_depends_on(struct hang_wait *wait, struct hang_operation operation);

struct hang_waits {
    struct hang_wait *items; /* by rank; for a thread at most the coupler's, then MPI's */
    size_t count;
    size_t *first; /* those of rank r are first[r] up to first[r + 1] */
};

struct hang_waits hang_waits_find(struct hang_job const *job, struct hang_limits limits);
void hang_waits_free(struct hang_waits *waits);

bool hang_is_in_finalize(struct hang_waits const *waits, size_t rank);

/* The innermost MPI call in which a thread of the rank waits, or NULL. */
struct pak_row const *hang_waiting_call(struct hang_waits const *waits, size_t rank);

/* Whether it was last seen in a stuck wait, other than a listener's beside threads that go on. */
bool hang_is_held_up(struct hang_job const *job, struct hang_waits const *waits, size_t rank);

/* Whether the rank vanished before it was held up, and so is not merely waiting. */
bool hang_is_gone(struct hang_job const *job, struct hang_waits const *waits, size_t rank);

bool hang_is_collective_setup(int64_t type);

/* Whether an open event of a coupler's may not end without other ranks. */
bool hang_event_waits(struct pak_row const *row);

/* Returns --after if given, or else `suggested` limited to between 1 s and `at_most`. */
pak_ns_t hang_limit(struct hang_limits limits, pak_ns_t suggested);

#endif
