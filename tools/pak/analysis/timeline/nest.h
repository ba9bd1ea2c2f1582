/* Which of a thread's events is the innermost at each moment: the latest to start of those that are
 * running. They need not end in order. For each event, in order of start:
 *
 *     while (timeline_nest_next(&nest, start, &stretch))
 *         ...
 *     timeline_nest_push(&nest, end, item);
 */
#ifndef PAK_ANALYSIS_TIMELINE_NEST_H
#define PAK_ANALYSIS_TIMELINE_NEST_H

#include "base/nanoseconds.h"

#include <stdbool.h>
#include <stddef.h>

enum { TIMELINE_NO_ITEM = -1 };

struct timeline_stretch {
    pak_ns_t start, end;
    int item; /* the caller's own, or TIMELINE_NO_ITEM between events */
};

/* Set `now`, and zero the rest. `open` is to be freed. */
struct timeline_nest {
    pak_ns_t now;
    struct timeline_stretch *open;
    size_t depth, capacity;
};

/* Gives the next stretch before `until`. After the last, `now` is `until`. */
bool timeline_nest_next(struct timeline_nest *nest, pak_ns_t until,
                        struct timeline_stretch *stretch);

/* Starts an event now. */
void timeline_nest_push(struct timeline_nest *nest, pak_ns_t end, int item);

static inline int timeline_nest_innermost(struct timeline_nest const *nest)
{
    return nest->depth > 0 ? nest->open[nest->depth - 1].item : TIMELINE_NO_ITEM;
}

#endif
