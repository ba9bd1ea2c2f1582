/* The communicators of a preloaded run, reduced to the ranks that are exported. */
#ifndef PAK_MODEL_COMMUNICATORS_H
#define PAK_MODEL_COMMUNICATORS_H

#include "analysis/timeline/sources.h"

struct export_member {
    int64_t comm;
    int side;     /* 1 in an intercommunicator's second group */
    int64_t rank; /* in its group, counting only those that are exported */
    size_t process;
};

struct export_comm {
    int64_t id;
    bool is_inter;
    struct export_member *members; /* by process */
    size_t count;
    size_t first_side; /* how many of them have side 0 */
};

struct export_comms {
    struct export_comm *items; /* by id */
    size_t count;
    struct export_member *members;
};

/* Only those whose members can all be told; no windows or files. */
struct export_comms export_comms_gather(struct export_sources const *sources);
void export_comms_free(struct export_comms *comms);

/* Both give NULL if there is none. */
struct export_comm const *export_comm_find(struct export_comms const *comms, int64_t id);
struct export_member const *export_comm_member(struct export_comm const *comm, size_t process);

#endif
