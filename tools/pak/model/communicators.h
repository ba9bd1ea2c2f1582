/* The communicators, windows and files of a preloaded run, and their members. These are gathered
 * from each rank's own entries, since the files omit a list of members that would be long. */
#ifndef PAK_MODEL_COMMUNICATORS_H
#define PAK_MODEL_COMMUNICATORS_H

#include "model/snapshot.h"

struct pak_comm_member {
    size_t process; /* an index into the snapshots that were given */
    struct pak_snapshot const *pak;
    struct pak_read_comm const *entry;
    int side;        /* 1 in an intercommunicator's second group; 2 if its group is not known */
    int64_t entered; /* how many collectives it has entered, by its totals */
};

struct pak_comm {
    int64_t id;
    struct pak_comm_member *members; /* by side, then rank */
    size_t count;
    size_t first_side; /* how many of them have side 0 */
    bool has_unseen_members;
};

struct pak_comms {
    struct pak_comm *items; /* by id */
    size_t count;
    struct pak_comm_member *members;
    size_t member_count;
};

/* `paks` holds each process's preloaded snapshot, or NULL to leave that process out. */
struct pak_comms pak_comms_gather(struct pak_snapshot const *const *paks, size_t count);
void pak_comms_free(struct pak_comms *comms);

/* Both give NULL if there is none. */
struct pak_comm *pak_comm_find(struct pak_comms const *comms, int64_t id);
struct pak_comm_member const *pak_comm_member(struct pak_comm const *comm,
                                              struct pak_snapshot const *pak);

/* The member's rank in its group, counting only those that were gathered. */
static inline size_t pak_comm_position(struct pak_comm const *comm,
                                       struct pak_comm_member const *member)
{
    return (size_t)(member - comm->members) - (member->side > 0 ? comm->first_side : 0);
}

static inline bool pak_comm_is_inter(struct pak_comm const *comm)
{
    return comm->members->entry->kind == PAK_COMM_INTER;
}

#endif
