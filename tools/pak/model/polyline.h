/* A difference between two clocks, as straight lines through the points where it is known. */
#ifndef PAK_MODEL_POLYLINE_H
#define PAK_MODEL_POLYLINE_H

#include "base/nanoseconds.h"

#include <stdbool.h>
#include <stddef.h>

struct pak_point {
    pak_ns_t time;
    pak_ns_t value;
};

/* A zeroed struct is an empty line, whose value is 0 everywhere. */
struct pak_polyline {
    struct pak_point *points;
    size_t count;
};

/* Each point must be later than the last. */
void pak_polyline_add(struct pak_polyline *line, pak_ns_t time, pak_ns_t value);
void pak_polyline_free(struct pak_polyline *line);

/* Beyond its ends the line continues at its mean slope, which is steadier than any one stretch. */
pak_ns_t pak_polyline_at(struct pak_polyline const *line, pak_ns_t time);

/* Estimates the line's largest error up to time `end`, from how much its slope changes. */
pak_ns_t pak_polyline_doubt(struct pak_polyline const *line, pak_ns_t end);

/* Both clamp their result so that a sum of a few cannot overflow, whatever a file says. */
pak_ns_t pak_bounded_ns(pak_ns_t time);
pak_ns_t pak_rounded_ns(double time);

static inline double pak_slope(struct pak_point from, struct pak_point to)
{
    return ((double)to.value - (double)from.value) / (double)(to.time - from.time);
}

#endif
