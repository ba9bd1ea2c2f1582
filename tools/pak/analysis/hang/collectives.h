/* The communicators, windows and files, and how far each member has come in its collectives. */
#ifndef PAK_ANALYSIS_HANG_COLLECTIVES_H
#define PAK_ANALYSIS_HANG_COLLECTIVES_H

#include "analysis/hang/waits.h"

struct hang_seat {
    size_t rank;
    struct pak_read_comm const *entry;
    int64_t entered; /* how many collectives */
    size_t nodes[2]; /* for the user: any, and all, of this member and those before it */
};

struct hang_comm {
    int64_t id;
    struct hang_seat *seats; /* the members with usable files, fewest collectives first */
    size_t count;
    bool has_unseen_members;

    /* For the user; a node is 0 until it is made. */
    size_t linked[2];  /* how many seats have each of their nodes */
    size_t senders[2]; /* for each of an intercommunicator's groups */
    size_t entrants;
    size_t lock_holders;
    size_t lock_holder_count;
};

struct hang_comms {
    struct hang_comm *items; /* by id */
    size_t count;
    struct hang_seat *seats;
};

struct hang_comms hang_comms_new(struct hang_job const *job, struct hang_waits const *waits);
void hang_comms_free(struct hang_comms *comms);

/* NULL if no rank describes it. */
struct hang_comm *hang_comms_find(struct hang_comms const *comms, int64_t id);

/* Whether that rank is a member, and has not entered the collective with that `seq`. */
bool hang_member_is_late(struct hang_job const *job, struct hang_waits const *waits, size_t rank,
                         int64_t comm, int64_t seq);

/* How many members have not entered the collective with that `seq`. */
size_t hang_comm_count_late(struct hang_comm const *comm, int64_t seq);

#endif
