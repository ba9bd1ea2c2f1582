/* Gives each slice of a thread, in order of start, the first lane on which it fits. */
#ifndef PAK_ANALYSIS_TIMELINE_LANES_H
#define PAK_ANALYSIS_TIMELINE_LANES_H

#include "base/nanoseconds.h"

#include <stddef.h>

/* A zeroed struct has no lanes. Calls and requests are placed on separate sets of lanes. */
struct timeline_lanes {
    struct timeline_stack *stacks;
    size_t stack_count;
    /* A binary tree from index 1: when each lane comes free, and above them the earlier of two. */
    pak_ns_t *free_at;
    size_t leaf_count;
};

/* Returns the lane for a call, which may lie within another call. */
size_t timeline_lane_nesting(struct timeline_lanes *lanes, pak_ns_t start, pak_ns_t end);

/* Returns a free lane for a request. A rank may have as many in flight as there are ranks. */
size_t timeline_lane_alone(struct timeline_lanes *lanes, pak_ns_t start, pak_ns_t end);

void timeline_lanes_clear(struct timeline_lanes *lanes);

#endif
