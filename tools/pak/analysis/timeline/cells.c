#include "analysis/timeline/cells.h"

#include "util/memory.h"
#include "util/numbers.h"

#include <stdbool.h>
#include <stdlib.h>

/* A kind with less than this fraction of a cell is a trace, and gives up its name in the end. */
enum { TRACE_FRACTION = 64 };

/* Until then there is room for so many times the parts. */
enum { SLACK = 4 };

static void add_part(struct timeline_cells *cells, struct timeline_part part)
{
    struct timeline_cell *const cell = &cells->cells[cells->count - 1];
    size_t *const place = &cells->places[part.kind];
    if (*place >= cells->part_count || *place < cells->part_count - cell->part_count ||
        cells->parts[*place].kind != part.kind) {
        *place = cells->part_count++;
        cells->parts[*place] = (struct timeline_part){0, part.kind};
        cell->part_count++;
    }
    cells->parts[*place].time += part.time;
    cell->length += part.time;
}

static void begin_cell(struct timeline_cells *cells, pak_ns_t length)
{
    if (cells->count == 0 || pak_max(cells->cells[cells->count - 1].length, length) >= cells->width)
        cells->cells[cells->count++] = (struct timeline_cell){0};
}

static int kind_in(struct timeline_cells const *cells, struct timeline_part part, pak_ns_t length)
{
    return part.time < length / TRACE_FRACTION ? cells->rest_of[part.kind] : part.kind;
}

/* Adds all cells again, in place, as there cannot come to be more. */
static void rebuild(struct timeline_cells *cells, bool drops_traces)
{
    size_t const count = cells->count;
    struct timeline_part const *next = cells->parts;
    cells->count = cells->part_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct timeline_cell const cell = cells->cells[i];
        begin_cell(cells, cell.length);
        for (size_t k = 0; k < cell.part_count; k++) {
            struct timeline_part part = *next++;
            part.kind = drops_traces ? kind_in(cells, part, cell.length) : part.kind;
            add_part(cells, part);
        }
    }
}

static void widen(struct timeline_cells *cells, bool is_far_off)
{
    pak_ns_t const width = pak_bounded(cells->width);
    cells->width =
        width < cells->width ? PAK_FOREVER : (is_far_off ? 4 * width : width + width / 4) + 1;
    rebuild(cells, false);
}

void timeline_cells_add(struct timeline_cells *cells, int kind, pak_ns_t length)
{
    size_t const room = SLACK * cells->most_parts + TIMELINE_KINDS;
    if (cells->part_count >= 2 * room)
        while (cells->part_count > room)
            widen(cells, false);
    if (cells->part_count == cells->capacity) {
        cells->capacity = 2 * cells->capacity + 64;
        cells->cells = pak_reallocate(cells->cells, cells->capacity, sizeof *cells->cells);
        cells->parts = pak_reallocate(cells->parts, cells->capacity, sizeof *cells->parts);
    }
    begin_cell(cells, length);
    add_part(cells, (struct timeline_part){length, kind});
}

static size_t count_without_traces(struct timeline_cells const *cells)
{
    size_t last_cell[TIMELINE_KINDS] = {0};
    size_t count = 0;
    struct timeline_part const *part = cells->parts;
    for (size_t i = 0; i < cells->count; i++)
        for (size_t k = 0; k < cells->cells[i].part_count; k++) {
            int const kind = kind_in(cells, *part++, cells->cells[i].length);
            count += last_cell[kind] != i + 1;
            last_cell[kind] = i + 1;
        }
    return count;
}

void timeline_cells_finish(struct timeline_cells *cells)
{
    for (size_t count;
         cells->count > 1 && (count = count_without_traces(cells)) > cells->most_parts;)
        widen(cells, count > 3 * cells->most_parts);
    cells->width = 0;
    rebuild(cells, true);
}

void timeline_cells_clear(struct timeline_cells *cells)
{
    cells->count = cells->part_count = 0;
    cells->width = 0;
}

void timeline_cells_free(struct timeline_cells *cells)
{
    free(cells->cells);
    free(cells->parts);
}
