#include "analysis/timeline/nest.h"

#include "util/memory.h"
#include "util/numbers.h"

bool timeline_nest_next(struct timeline_nest *nest, pak_ns_t until,
                        struct timeline_stretch *stretch)
{
    while (nest->depth > 0 && nest->open[nest->depth - 1].end <= nest->now)
        nest->depth--;
    pak_ns_t const end = nest->depth > 0 ? pak_min(nest->open[nest->depth - 1].end, until) : until;
    *stretch = (struct timeline_stretch){nest->now, end, timeline_nest_innermost(nest)};
    nest->now = end;
    return stretch->start < end;
}

void timeline_nest_push(struct timeline_nest *nest, pak_ns_t end, int item)
{
    if (nest->depth == nest->capacity) {
        nest->capacity = 2 * nest->capacity + 16;
        nest->open = pak_reallocate(nest->open, nest->capacity, sizeof *nest->open);
    }
    nest->open[nest->depth++] = (struct timeline_stretch){nest->now, end, item};
}
