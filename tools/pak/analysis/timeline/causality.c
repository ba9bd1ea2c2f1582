#include "analysis/timeline/causality.h"

#include "model/polyline.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

#define NOTICEABLE PAK_MILLISECOND

/* Time namespaces can give one host several clocks. */
bool export_share_clock(struct export_source const *a, struct export_source const *b)
{
    struct pak_read_header const *const ours = &a->snapshot->comments.header;
    struct pak_read_header const *const theirs = &b->snapshot->comments.header;
    return ours->host == theirs->host &&
           (ours->clock_offset == PAK_NO_TIME || theirs->clock_offset == PAK_NO_TIME ||
            llabs(ours->clock_offset - theirs->clock_offset) < NOTICEABLE);
}

struct export_causality export_causality_new(struct export_sources const *sources)
{
    struct export_causality causality = {0};
    pak_ns_t worst = 0;
    for (size_t i = 0; i < sources->count; i++) {
        struct export_source const *const source = &sources->items[i];
        pak_ns_t const own = pak_time_uncertainty(source->snapshot);
        causality.estimate = pak_max(causality.estimate, i > 0 ? worst + own : 0);
        worst = pak_max(worst, own);
        if (export_share_clock(source, sources->items))
            continue;
        causality.has_several_clocks = true;
        causality.rests_on_wall_clocks |= !pak_clock_was_compared(source->snapshot);
    }
    return causality;
}

void export_causality_check(struct export_causality *causality, pak_ns_t sent, pak_ns_t received)
{
    if (received >= sent)
        return;
    causality->early_count++;
    causality->earliest = pak_max(causality->earliest, sent - received);
}

pak_ns_t export_uncertainty(struct export_causality const *causality)
{
    return pak_max(causality->estimate, causality->earliest);
}

bool export_uncertainty_matters(struct export_causality const *causality)
{
    return causality->has_several_clocks || causality->early_count > 0 ||
           causality->estimate >= NOTICEABLE;
}

/* Rounded up, as it is a bound. */
static double milliseconds(pak_ns_t time)
{
    pak_ns_t const microseconds = time / PAK_MICROSECOND + (time % PAK_MICROSECOND > 0);
    return (double)microseconds / 1000;
}

char *export_uncertainty_text(struct export_causality const *causality)
{
    double const uncertainty = milliseconds(export_uncertainty(causality));
    if (causality->early_count == 0)
        return pak_format("times of different ranks are uncertain by %.3f ms", uncertainty);
    return pak_format("times of different ranks are uncertain by %.3f ms; receives that end "
                      "before their send starts: %" PRIu64 ", by up to %.3f ms",
                      uncertainty, causality->early_count, milliseconds(causality->earliest));
}

void export_causality_tell(struct export_causality const *causality)
{
    if (!export_uncertainty_matters(causality))
        return;
    char *const text = export_uncertainty_text(causality);
    pak_message("%s", text);
    free(text);
    if (causality->earliest > causality->estimate)
        pak_message("the clock readings account for only %.3f ms, so the true error may be larger "
                    "still; each pak_report compares the clocks again",
                    milliseconds(causality->estimate));
    if (causality->rests_on_wall_clocks)
        pak_message("times on different hosts agree only as well as their wall clocks; "
                    "`pak run --sync` aligns them");
}
