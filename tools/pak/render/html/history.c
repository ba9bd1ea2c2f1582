/* The heat map of the ranks' histories. */
#include "analysis/timeline/heat_map.h"
#include "render/html/data.h"
#include "render/html/packed.h"

static struct {
    char const *key;
    double unit; /* what it is rounded to */
} const measures[HEAT_MEASURE_COUNT] = {
    [HEAT_IN_MPI] = {"mpi", 0.001},      [HEAT_OUTSIDE_MPI] = {"outside", 0.001},
    [HEAT_WAITING] = {"waiting", 0.001}, [HEAT_CPU] = {"cpu", 0.01},
    [HEAT_MEMORY] = {"memory", 1e5},     [HEAT_GROWTH] = {"growth", 1e5},
    [HEAT_PACE] = {"pace", 0.01},        [HEAT_EXTRA_WORK] = {"work", 0.001}};

/* Damaged files can give any figure. */
static int64_t in_units(double value, enum heat_measure measure)
{
    double const most = 1e15;
    return llround(fmax(fmin(value / measures[measure].unit, most), -most));
}

/* A cell is 0 without ranks, 1 and its mean with one, or else 2, the mean, how far the least and
 * the most lie from that, and the rank with the most, counted from the row's first. */
static void add_measure(cJSON *list, struct heat_map const *map, enum heat_measure measure)
{
    struct pak_text_stream stream;
    pak_text_begin(&stream);
    for (size_t i = 0; i < map->row_count * HEAT_COLUMNS; i++) {
        struct pak_spread const *const cell = &map->cells[measure][i];
        struct heat_row const *const row = &map->rows[i / HEAT_COLUMNS];
        int64_t const mean = cell->count > 0 ? in_units(pak_spread_mean(cell), measure) : 0;
        if (cell->count == 0)
            HTML_PACK(&stream, 0);
        else if (row->count == 1)
            HTML_PACK(&stream, 1, mean);
        else
            HTML_PACK(&stream, 2, mean, mean - in_units(cell->min, measure),
                      in_units(cell->max, measure) - mean, cell->max_rank - row->first);
    }
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "key", measures[measure].key);
    json_add_number(object, "unit", measures[measure].unit);
    html_add_packed(object, "cells", &stream);
}

void html_add_history(cJSON *document, struct html_source const *source)
{
    bool is_coupled = false;
    for (size_t i = 0; i < source->summary->component_count; i++)
        is_coupled |= source->summary->components[i].is_coupled;
    struct heat_map map = heat_map_of(source->run, source->snapshots, is_coupled);

    cJSON *const object = json_add_object(document, "history");
    json_add_number(object, "end", (double)map.end);
    json_add_count(object, "columns", HEAT_COLUMNS);
    json_add_count(object, "without_history", (int64_t)map.without_history);
    cJSON *const list = json_add_array(object, "measures");
    for (enum heat_measure measure = 0; measure < HEAT_MEASURE_COUNT; measure++)
        if (map.has_course && map.cells[measure])
            add_measure(list, &map, measure);
    cJSON *const rows = json_add_array(object, "rows");
    for (size_t i = 0; i < map.row_count; i++) {
        cJSON *const row = json_add_object(rows, NULL);
        json_add_text(row, "component", map.rows[i].component);
        json_add_count(row, "first", map.rows[i].first);
        json_add_count(row, "last", map.rows[i].last);
        json_add_count(row, "count", (int64_t)map.rows[i].count);
    }
    heat_map_free(&map);
}
