/* One thread's time, in a bounded space: cells that follow each other, with the exact time of each
 * kind of event in them. A stretch of one kind is a cell of its own until room runs out. Then the
 * short ones are merged, so a long wait, or hours without rows, stay sharp and cost one cell.
 *
 *     stretches   |a|b|a|b|a|      c      |a|b|a|b|
 *     cells       | a b | a b |    c      |  a b  |
 */
#ifndef PAK_ANALYSIS_TIMELINE_CELLS_H
#define PAK_ANALYSIS_TIMELINE_CELLS_H

#include "base/nanoseconds.h"

#include <stddef.h>

enum { TIMELINE_KINDS = 4096 };

struct timeline_part {
    pak_ns_t time;
    int kind;
};

/* Its parts follow those of the cell before it. */
struct timeline_cell {
    pak_ns_t length;
    size_t part_count;
};

/* Set the first two, and zero the rest. */
struct timeline_cells {
    size_t most_parts;
    int const *rest_of; /* by kind: the one that stands for it where it is a trace of a cell */

    struct timeline_cell *cells;
    size_t count;
    struct timeline_part *parts;
    size_t part_count, capacity;
    pak_ns_t width;                /* shorter cells are merged */
    size_t places[TIMELINE_KINDS]; /* of each kind's latest part */
};

void timeline_cells_add(struct timeline_cells *cells, int kind, pak_ns_t length);

/* Leaves `most_parts` at most, unless a single cell has more. */
void timeline_cells_finish(struct timeline_cells *cells);

/* Makes it empty, for another thread. */
void timeline_cells_clear(struct timeline_cells *cells);
void timeline_cells_free(struct timeline_cells *cells);

#endif
