/* What is kept of each rank to find the causes of a slow run: its work, where that and its waiting
 * lie, and its trends. It all comes from the totals and the history, never from rows. Times are
 * seconds, on the thread that leads the rank.
 *
 * Add the processes one by one, then finish. */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_WORKLOADS_H
#define PAK_ANALYSIS_BALANCE_CAUSES_WORKLOADS_H

#include "analysis/balance/causes/core_use.h"
#include "analysis/balance/causes/pace.h"
#include "model/elapsed.h"
#include "model/memory_growth.h"
#include "model/profile.h"
#include "model/samples.h"
#include "model/sites.h"

/* A place is somewhere to spend time. Its id is a node of `paths`, a sampled function or a site. */
enum place_kind {
    PLACE_REGION, /* the work in it, and in those below */
    PLACE_FUNCTION,
    PLACE_BEFORE_SITE,
    PLACE_WAIT_IN_REGION,
    PLACE_WAIT_AT_SITE
};

struct place {
    enum place_kind kind;
    size_t id;
    size_t visitors; /* how many of the component's ranks were there, however briefly */
    size_t last_visitor, last_visit; /* a count of ranks, and an index into `visits` */
};

struct place_time {
    uint32_t place;
    float seconds;
    float calls;
};

struct workload {
    int rank;
    bool is_unfinished;
    bool is_named; /* in an imbalance */
    char const *host;
    double elapsed; /* if it is unfinished, until its last event */
    double work;
    double idle_polling;      /* waiting, which its regions show as work */
    double doubt;             /* by how much `work` may be off */
    double longest_wait;      /* only if it is unfinished */
    struct place_time *times; /* those that are a notable share of `elapsed` */
    size_t time_count;
    struct core_use cores;
    struct pace pace; /* its numbers are the ids of places */
    struct pak_memory_growth memory;
};

/* The ranks of one component, in the order in which they were read. */
struct workloads {
    char const *name;
    struct workload *ranks;
    size_t count;
    bool sees_mpi; /* on all ranks; else only exchanges count as waiting */
    /* What the figures cover. Ranks that did not finish are scaled to it, as they wrote at
     * different times. It is 0 if they are too far apart to be compared. */
    double time;
    struct pak_numbering index; /* numbers the places */
    struct place *places;
    struct place_time *visits; /* of the rank that is being added; it has room for all places */
};

/* A zeroed struct is empty. */
struct run_workloads {
    struct workloads *components;
    size_t count;
    struct pak_numbering index; /* numbers the components */
    struct pak_profile paths;
};

enum { PAK_READ_WORKLOAD = PAK_READ_PROFILE | PAK_READ_PACE };

/* `samples` must have had the process last, or none at all. */
void workloads_add(struct run_workloads *run, struct pak_process const *process,
                   struct pak_sites *sites, struct pak_samples const *samples);
void workloads_finish(struct run_workloads *run);
void workloads_free(struct run_workloads *run);

/* Takes time out of the rank's work, and out of its places in proportion. */
void workloads_discount(struct workloads const *component, struct workload *rank, double seconds);

static inline bool place_is_wait(struct place const *place)
{
    return place->kind == PLACE_WAIT_IN_REGION || place->kind == PLACE_WAIT_AT_SITE;
}

#endif
