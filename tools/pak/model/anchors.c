#include "model/anchors.h"

#include "util/numbers.h"

#include <math.h>
#include <stdlib.h>

#define NEGLIGIBLE (20 * PAK_MICROSECOND)
#define SMALLEST_STEP PAK_MILLISECOND
/* Linux lets a time service change a clock's rate by a tenth. */
#define STEEPEST_DRIFT 0.125

enum { MOST_STRETCHES = 128, STEP_TO_DRIFT_RATIO = 4 };

/* Anchors that lie close together are thinned out, since their slope would be all noise. */
static struct pak_polyline raw_gain(struct pak_read_totals const *totals)
{
    struct pak_polyline line = {0};
    struct pak_read_wall_clock const *first = NULL;
    for (size_t i = 0; i < totals->wall_clock_count; i++) {
        struct pak_read_wall_clock const *const anchor = &totals->wall_clocks[i];
        if (anchor->time == PAK_NO_TIME || anchor->unix_time == PAK_NO_TIME ||
            (line.count > 0 && anchor->time <= line.points[line.count - 1].time))
            continue;
        first = first ? first : anchor;
        pak_ns_t const wall = pak_bounded_ns(anchor->unix_time - first->unix_time);
        pak_polyline_add(&line, anchor->time, pak_bounded_ns(anchor->time - first->time - wall));
    }
    if (line.count < 3)
        return line;
    struct pak_point const last = line.points[line.count - 1];
    pak_ns_t const shortest = (last.time - line.points[0].time) / MOST_STRETCHES;
    size_t kept = 1;
    for (size_t i = 1; i + 1 < line.count; i++)
        if (line.points[i].time - line.points[kept - 1].time > shortest &&
            last.time - line.points[i].time > shortest)
            line.points[kept++] = line.points[i];
    line.points[kept] = last;
    line.count = kept + 1;
    return line;
}

/* Returns the slope of the stretch that ends at point `i`; 0 if none does, or it is too steep. */
static double drift_of(struct pak_polyline const *raw, size_t i)
{
    double const slope =
        i > 0 && i < raw->count ? pak_slope(raw->points[i - 1], raw->points[i]) : 0;
    return fabs(slope) < STEEPEST_DRIFT ? slope : 0;
}

/* Drift changes slowly, so a stretch far steeper than both neighbours contains a jump of the wall
 * clock. Such a stretch is taken to drift like its steeper neighbour. */
static pak_ns_t gain_within(struct pak_polyline const *raw, size_t i)
{
    pak_ns_t const change = raw->points[i].value - raw->points[i - 1].value;
    double const before = drift_of(raw, i - 1);
    double const after = drift_of(raw, i + 1);
    pak_ns_t const expected =
        pak_rounded_ns((fabs(before) > fabs(after) ? before : after) *
                       (double)(raw->points[i].time - raw->points[i - 1].time));
    bool const stands_out =
        raw->count > 2 && llabs(change) > SMALLEST_STEP + STEP_TO_DRIFT_RATIO * llabs(expected);
    return stands_out || (change != 0 && drift_of(raw, i) == 0) ? expected : change;
}

struct pak_pace pak_pace_from_anchors(struct pak_read_totals const *totals)
{
    struct pak_polyline raw = raw_gain(totals);
    struct pak_pace pace = {0};
    pak_ns_t gain = 0;
    pak_ns_t largest = 0;
    for (size_t i = 0; i < raw.count; i++) {
        if (i > 0) {
            pak_ns_t const within = gain_within(&raw, i);
            pak_ns_t const step = raw.points[i].value - raw.points[i - 1].value - within;
            gain = pak_bounded_ns(gain + within);
            pace.stepped = pak_bounded_ns(pace.stepped + llabs(step));
        }
        largest = pak_max(largest, llabs(gain));
        pak_polyline_add(&pace.gain, raw.points[i].time, gain);
    }
    pak_polyline_free(&raw);
    if (largest <= NEGLIGIBLE) {
        pak_polyline_free(&pace.gain);
        pace.ignored = largest;
    }
    return pace;
}
