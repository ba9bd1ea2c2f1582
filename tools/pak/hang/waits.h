/* The open events in which a thread waits for other ranks. */
#ifndef PAK_HANG_WAITS_H
#define PAK_HANG_WAITS_H

#include "hang/job.h"

/* How long is too long. */
struct hang_limits {
    pak_ns_t after;   /* the user's word; negative to go by the run's own history */
    pak_ns_t at_most; /* a bound on what the history gives */
};

enum hang_cause_kind {
    HANG_CAUSE_NONE,     /* the wait is not stuck, or no source of edges knows it */
    HANG_PEERS_LAG,      /* they have yet to do their half of the transfer */
    HANG_PEERS_ARE_DONE, /* all that we can see have done it */
    HANG_NO_PEER,        /* nobody is known to do the other half */
    HANG_PEERS_ARE_LATE  /* they have yet to enter this collective call */
};

/* What a source of edges found out about a stuck wait. */
struct hang_cause {
    enum hang_cause_kind kind;
    bool peer_puts;        /* else it gets */
    bool is_ambiguous;     /* other components may be the peer as well */
    size_t node;           /* what the wait depends on */
    char const *component; /* the peer's; may be NULL */
    char const *field;     /* under the peer's name */
    char const *date;      /* of the peer's last transfer, or "" */
    int64_t needed;        /* the number of the awaited transfer, from 1 */
    int64_t done;          /* how many the peer has made */
};

static inline bool hang_cause_names_ranks(struct hang_cause const *cause)
{
    return cause->kind == HANG_PEERS_LAG || cause->kind == HANG_PEERS_ARE_LATE;
}

struct hang_wait {
    size_t rank; /* index into the job's ranks */
    struct pak_snapshot const *pak;
    struct pak_row const *row;
    char const *component;
    pak_ns_t lasted;  /* at least */
    pak_ns_t longest; /* of the comparable finished waits; 0 if there is none */
    pak_ns_t threshold;
    bool is_stuck;
    size_t node; /* its own, if stuck */
    struct hang_cause cause;
};

struct hang_waits {
    struct hang_wait *items; /* by rank; one per thread at most */
    size_t count;
    size_t *first; /* those of rank r are first[r] up to first[r + 1] */
};

struct hang_waits hang_waits_find(struct hang_job const *job, struct hang_limits limits);
void hang_waits_free(struct hang_waits *waits);

bool hang_is_collective_setup(int64_t type);
bool hang_row_moves_data(struct pak_row const *row);

/* The threshold that follows from a history which suggests `suggested`. */
pak_ns_t hang_limit(struct hang_limits limits, pak_ns_t suggested);

#endif
