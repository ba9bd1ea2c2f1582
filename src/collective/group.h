/* A group: the ranks of one pak, and the messages between them on a private communicator.
 * Everything here also works for a lone process without MPI. Functions return 0 or PAK_ERR_MPI. */
#ifndef PAK_COLLECTIVE_GROUP_H
#define PAK_COLLECTIVE_GROUP_H

#include "format/comments.h"
#include "report/profile.h"

#include <mpi.h>

struct pak_group {
    MPI_Comm comm; /* MPI_COMM_NULL for a lone process */
    uint64_t id;   /* the communicator's, the same on all its ranks; never 0 */
    struct pak_place place;
    bool is_from_other_world; /* this rank's MPI_COMM_WORLD is not that of the group's rank 0 */
    bool spans_worlds;        /* it is listed in cross_world_comms.h */
};

bool pak_mpi_is_running(void);
/* Returns whether MPI is running and its thread level lets this thread call it at any time. */
bool pak_mpi_is_callable(void);
void pak_mpi_describe(char *text, size_t size);

/* Returns this rank of the group as a lone process. */
static inline struct pak_group pak_group_alone(struct pak_group const *group)
{
    return (struct pak_group){.comm = MPI_COMM_NULL,
                              .place = {0, 1, group->place.world_rank, group->place.world_size}};
}

/* Either may wait for the other. They return false after a failure. */
bool pak_group_send(struct pak_group const *group, int peer, void const *bytes, int length);
bool pak_group_receive(struct pak_group const *group, int peer, void *bytes, int length);

/* The rest are collective, unless the group has no communicator. */
int pak_group_minimum(struct pak_group const *group, int value); /* 0 after a failure */
int pak_group_broadcast(struct pak_group const *group, void *bytes, int length);

/* Measures this rank's time since its `origin` on the traces' clock, minus rank 0's. It takes
 * O(log P) rounds. */
int pak_group_measure_clock(struct pak_group const *group, char const *host, pak_ns_t origin,
                            struct pak_clock_offset *offset);

/* Merges all profiles into rank 0's along a tree. May also give PAK_ERR_NO_MEMORY; the
 * reduction then still ends, without some ranks. */
int pak_group_reduce_profile(struct pak_group const *group, struct pak_profile *profile);

/* Marks the rules that have matched on any rank, on those ranks that have rank 0's filter. A
 * rank's filter may be NULL. */
int pak_group_share_matches(struct pak_group const *group, struct pak_filter *filter);

/* In the binomial tree a rank's children are at each power of two below this span, and
 * its parent is a span before it. Neighbours, who tend to share a host, share a branch. */
static inline int64_t pak_group_span(struct pak_group const *group)
{
    int64_t span = 1;
    while (span < group->place.size && !(group->place.rank & span))
        span *= 2;
    return span;
}

#endif
