#include "analysis/timeline/causality.h"

#include "util/numbers.h"

#include <stdlib.h>

#define NOTICEABLE PAK_MILLISECOND

/* Time namespaces can give one host several clocks. */
bool timeline_share_clock(struct timeline_source const *a, struct timeline_source const *b)
{
    struct pak_read_header const *const ours = &a->snapshot->comments.header;
    struct pak_read_header const *const theirs = &b->snapshot->comments.header;
    return ours->host == theirs->host &&
           (ours->clock_offset == PAK_NO_TIME || theirs->clock_offset == PAK_NO_TIME ||
            llabs(ours->clock_offset - theirs->clock_offset) < NOTICEABLE);
}

struct timeline_causality timeline_causality_new(struct timeline_sources const *sources)
{
    struct timeline_causality causality = {0};
    pak_ns_t worst = 0;
    for (size_t i = 0; i < sources->count; i++) {
        struct timeline_source const *const source = &sources->items[i];
        pak_ns_t const own = pak_time_uncertainty(source->snapshot);
        causality.estimate = pak_max(causality.estimate, i > 0 ? worst + own : 0);
        worst = pak_max(worst, own);
        if (timeline_share_clock(source, sources->items))
            continue;
        causality.has_several_clocks = true;
        causality.rests_on_wall_clocks |= !pak_clock_was_compared(source->snapshot);
    }
    return causality;
}

void timeline_causality_check(struct timeline_causality *causality, pak_ns_t sent,
                              pak_ns_t received)
{
    if (received >= sent)
        return;
    causality->early_count++;
    causality->earliest = pak_max(causality->earliest, sent - received);
}

pak_ns_t timeline_uncertainty(struct timeline_causality const *causality)
{
    return pak_max(causality->estimate, causality->earliest);
}

bool timeline_uncertainty_matters(struct timeline_causality const *causality)
{
    return causality->has_several_clocks || causality->early_count > 0 ||
           causality->estimate >= NOTICEABLE;
}
