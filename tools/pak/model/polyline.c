#include "model/polyline.h"

#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

#define LARGEST (INT64_MAX / 32)

void pak_polyline_add(struct pak_polyline *line, pak_ns_t time, pak_ns_t value)
{
    *PAK_APPEND(line->points, line->count) = (struct pak_point){time, value};
}

void pak_polyline_free(struct pak_polyline *line)
{
    free(line->points);
    *line = (struct pak_polyline){0};
}

pak_ns_t pak_bounded_ns(pak_ns_t time)
{
    return pak_clamp(time, -LARGEST, LARGEST);
}

pak_ns_t pak_rounded_ns(double time)
{
    if (time < 0)
        return time > (double)-LARGEST ? (pak_ns_t)(time - 0.5) : -LARGEST;
    return time < (double)LARGEST ? (pak_ns_t)(time + 0.5) : LARGEST;
}

static pak_ns_t along(struct pak_point from, struct pak_point to, pak_ns_t time)
{
    return pak_rounded_ns((double)from.value +
                          pak_slope(from, to) * ((double)time - (double)from.time));
}

pak_ns_t pak_polyline_at(struct pak_polyline const *line, pak_ns_t time)
{
    struct pak_point const *const points = line->points;
    if (line->count < 2)
        return line->count ? points[0].value : 0;
    size_t from = 0;
    size_t to = line->count - 1;
    while (to - from > 1 && time >= points[from].time && time <= points[to].time) {
        size_t const middle = from + (to - from) / 2;
        *(time < points[middle].time ? &to : &from) = middle;
    }
    return along(points[from], points[to], time);
}

/* A bend between two points is taken to be about as large as a point's distance from the line
 * through its neighbours. That distance is doubled to allow for uneven stretches. */
pak_ns_t pak_polyline_doubt(struct pak_polyline const *line, pak_ns_t end)
{
    pak_ns_t doubt = 0;
    for (size_t i = 1; i + 1 < line->count; i++) {
        struct pak_point const *const point = &line->points[i];
        pak_ns_t const miss = point->value - along(point[-1], point[1], point->time);
        doubt = pak_max(doubt, 2 * llabs(miss));
        if (i + 2 == line->count && end > point[1].time)
            doubt += llabs(along(point[0], point[1], end) - pak_polyline_at(line, end));
    }
    return pak_bounded_ns(doubt);
}
