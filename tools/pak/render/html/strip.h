/* One thread's time, cut into cells, for a run with too many events to draw one by one. A cell
 * tells which event was innermost at each of its sample points. These are spaced irregularly,
 * so that a periodic model cannot hide between them. */
#ifndef PAK_RENDER_HTML_STRIP_H
#define PAK_RENDER_HTML_STRIP_H

#include "base/nanoseconds.h"

#include <stdbool.h>
#include <stddef.h>

/* A kind's number fits into two base-64 digits, and a count of samples into one. */
enum { HTML_CELL_SAMPLES = 63, HTML_STRIP_KINDS = 4096 };

struct html_strip {
    pak_ns_t begin;
    double samples_per_ns;
    size_t cell_count;
    uint16_t *samples;
};

struct html_strip html_strip_new(pak_ns_t begin, pak_ns_t end, size_t cell_count);

/* Inner events must come first, as they do in order of completion. */
void html_strip_paint(struct html_strip *strip, pak_ns_t start, pak_ns_t end, size_t kind,
                      bool is_region);

/* Six base-64 digits for each cell: the commonest kind of region and how many samples lie in
 * regions, then the same for the calls of the coupler and MPI. To be freed. */
char *html_strip_encode(struct html_strip const *strip);

void html_strip_free(struct html_strip *strip);

#endif
