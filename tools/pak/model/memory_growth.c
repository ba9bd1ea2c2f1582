#include "model/memory_growth.h"

#include "model/time_axis.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

/* Growth is steady if each part of a stretch has about the median part's rate. */
enum { FEWEST_PARTS = 3, MOST_PARTS = 5, STARTS_TRIED = 16 };
static double const rate_tolerance = 3;

static double const least_share_of_run = 0.25;
static double const longest_standstill = 0.4; /* of the run */
static double const least_share_of_memory = 0.05;
static double const least_bytes = 8e6;
static double const trickle_bytes = 1e5; /* a bin; an idle process may gain that much */

struct level {
    double time;
    double peak; /* the most bytes until then */
};

static int order_doubles(void const *a, void const *b)
{
    return PAK_ORDER(*(double const *)a, *(double const *)b);
}

static double rate_between(struct level const *a, struct level const *b)
{
    return (b->peak - a->peak) / (b->time - a->time);
}

/* Returns the median rate over the `bins` that follow `first`, or 0 if that is not steady. The
 * last part may be faster, as with a leak that speeds up. */
static double steady_rate(struct level const *first, size_t bins)
{
    size_t const parts = bins < MOST_PARTS ? bins : MOST_PARTS;
    double rates[MOST_PARTS] = {0};
    for (size_t i = 0; i < parts; i++)
        rates[i] = rate_between(first + i * bins / parts, first + (i + 1) * bins / parts);
    double const at_first = rates[0];
    PAK_SORT(rates, parts, order_doubles);
    double const median = rates[(parts - 1) / 2];
    return rates[0] * rate_tolerance >= median && at_first <= rate_tolerance * median ? median : 0;
}

/* Returns how many there are. The last measurements may follow the work, or each other closely. */
static size_t list_levels(struct pak_snapshot const *snapshot, struct level *levels, double *last)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    size_t count = 0;
    struct level level = {-1, 0};
    for (size_t i = 0; i + pak_has_closed(snapshot) < totals->bin_count; i++) {
        struct pak_read_bin const *const bin = &totals->bins[i];
        double const time = pak_seconds(pak_axis_time(snapshot, pak_bounded(bin->end)));
        double const usual = count > 1 ? (level.time - levels[0].time) / (double)(count - 1) : 0;
        if (bin->memory <= 0 || time - level.time <= usual / 2)
            continue;
        *last = (double)(bin->memory - pak_clamp(bin->mapped, 0, bin->memory));
        levels[count++] = level = (struct level){time, fmax(level.peak, *last)};
    }
    return count;
}

/* Leaves out a last, short standstill, such as the wait for a rank that was killed. */
static size_t count_active(struct pak_snapshot const *snapshot, struct level const *levels,
                           size_t count)
{
    struct pak_read_status const *const status = &snapshot->comments.status;
    pak_ns_t const stopped = pak_bounded(status->updated) - pak_bounded(status->unchanged_for);
    double const end = pak_seconds(pak_axis_time(snapshot, pak_max(stopped, 0)));
    double const earliest = count > 0 ? (1 - longest_standstill) * levels[count - 1].time : 0;
    while (count > 1 && levels[count - 1].time > end && levels[count - 2].time >= earliest &&
           levels[count - 1].peak - levels[count - 2].peak < trickle_bytes)
        count--;
    return count;
}

struct pak_memory_growth pak_memory_growth_of(struct pak_snapshot const *snapshot)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    struct level *const levels = pak_allocate(totals->bin_count, sizeof *levels);
    double last = 0;
    size_t const count = count_active(snapshot, levels, list_levels(snapshot, levels, &last));
    struct pak_memory_growth growth = {0};
    for (size_t i = 0; growth.rate == 0 && i + FEWEST_PARTS < count;
         i += 1 + count / STARTS_TRIED) {
        struct level const *const first = &levels[i];
        struct level const *const end = &levels[count - 1];
        double const grown = end->peak - first->peak;
        double const own = (double)pak_max(totals->ring_memory, 0);
        if (end->time - first->time < least_share_of_run * (end->time - levels[0].time) ||
            grown - own < fmax(least_bytes, least_share_of_memory * first->peak) ||
            last < end->peak - grown / 4)
            break;
        growth = (struct pak_memory_growth){steady_rate(first, count - 1 - i), first->time,
                                            first->peak, end->peak};
    }
    free(levels);
    return growth;
}

static char const *bytes_phrase(double bytes)
{
    bool const is_large = bytes >= 999.5e6;
    return pak_phrase("%s %s", pak_rounded(bytes / (is_large ? 1e9 : 1e6)), is_large ? "GB" : "MB");
}

char const *pak_memory_growth_phrase(struct pak_memory_growth const *growth)
{
    bool const is_fast = growth->rate >= 1e5;
    return pak_phrase("by %s %s, from %s at %s s to %s",
                      bytes_phrase(growth->rate * (is_fast ? 1 : 3600)),
                      is_fast ? "a second" : "an hour", bytes_phrase(growth->from),
                      pak_rounded(growth->since), bytes_phrase(growth->to));
}
