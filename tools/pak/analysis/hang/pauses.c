#include "analysis/hang/pauses.h"

#include "util/memory.h"
#include "util/numbers.h"

#define SHORTEST_PAUSE (500 * PAK_MILLISECOND)

pak_ns_t hang_pauses_note(struct hang_pauses *pauses, pak_ns_t slept)
{
    pak_ns_t const now = pak_ns_monotonic();
    pak_ns_t const lost = now - pauses->awake_at - slept;
    if (lost >= SHORTEST_PAUSE)
        *PAK_APPEND(pauses->items, pauses->count) = (struct hang_pause){now, lost};
    pauses->awake_at = now;
    return now;
}

pak_ns_t hang_pauses_stretch(struct hang_pauses const *pauses, pak_ns_t duration)
{
    for (size_t i = pauses->count; i-- > 0 && pauses->awake_at - pauses->items[i].end < duration;)
        duration = pak_bounded(duration + pauses->items[i].length);
    return duration;
}
