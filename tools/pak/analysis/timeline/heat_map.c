#include "analysis/timeline/heat_map.h"

#include "analysis/balance/causes/pace.h"
#include "model/history.h"
#include "model/time_axis.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

/* Each component may add a row to these. */
enum { MOST_ROWS = 200, MOST_COMPONENTS = 56 };

enum { FEWEST_BINS = 3 };

struct mapping {
    struct heat_map map;
    struct pak_snapshots const *known;
    size_t *row_of; /* by known process */
    struct pak_counterparts counterparts;
    bool is_coupled;

    /* Of the rank that is being read: each column's values times their weights, and the weights. */
    double sums[HEAT_MEASURE_COUNT][HEAT_COLUMNS];
    double weights[HEAT_MEASURE_COUNT][HEAT_COLUMNS];
};

/* Adds the ranks of a component or, with NULL, all. */
static void add_rows(struct mapping *mapping, char const *component)
{
    struct heat_map *const map = &mapping->map;
    size_t const count = mapping->known->process_count;
    size_t const block = (count + MOST_ROWS - 1) / MOST_ROWS;
    struct heat_row *row = NULL;
    for (size_t i = 0; i < count; i++) {
        struct pak_process const *const process = &mapping->known->processes[i];
        if (component && process->component != component)
            continue;
        if (!row || row->count == block) {
            row = PAK_APPEND(map->rows, map->row_count);
            *row = (struct heat_row){component, .first = process->rank};
        }
        row->last = process->rank;
        row->count++;
        mapping->row_of[i] = map->row_count - 1;
    }
}

static void lay_out(struct mapping *mapping)
{
    struct pak_numbering components = {0};
    for (size_t i = 0, number = 0; i < mapping->known->process_count; i++) {
        struct pak_process const *const process = &mapping->known->processes[i];
        struct pak_snapshot const *const pak = pak_main_pak(process);
        pak_number(&components, &(struct pak_key){.texts = {process->component}}, &number);
        mapping->map.end = pak_max(mapping->map.end,
                                   pak_axis_time(pak, pak_bounded(pak->comments.totals.updated)));
    }
    if (components.count > MOST_COMPONENTS)
        add_rows(mapping, NULL);
    else
        for (size_t i = 0; i < components.count; i++)
            add_rows(mapping, components.keys[i].texts[0]);
    pak_numbering_free(&components);
}

static void add_value(struct mapping *mapping, enum heat_measure measure, pak_ns_t start,
                      pak_ns_t end, double value)
{
    double const width = (double)mapping->map.end / HEAT_COLUMNS;
    double const left = fmax((double)start / width, 0);
    double const right = fmin((double)end / width, HEAT_COLUMNS);
    for (size_t column = (size_t)fmin(left, HEAT_COLUMNS); (double)column < right; column++) {
        double const weight = fmin(right, (double)column + 1) - fmax(left, (double)column);
        mapping->sums[measure][column] += weight * value;
        mapping->weights[measure][column] += weight;
    }
}

static void add_bin(struct mapping *mapping, struct pak_history_bin const *bin, bool sees_mpi,
                    int64_t early_memory)
{
    double const length = (double)(bin->end - bin->start);
    double const in_mpi = sees_mpi && bin->mpi >= 0 ? (double)bin->mpi / length : NAN;
    double waiting = 0;
    for (size_t i = 0; i < bin->wait_count; i++)
        waiting += (double)bin->waits[i].time;
    double const values[] = {[HEAT_IN_MPI] = in_mpi,
                             [HEAT_OUTSIDE_MPI] = in_mpi > 1 ? 0 : 1 - in_mpi,
                             [HEAT_WAITING] = mapping->is_coupled ? waiting / length : NAN,
                             [HEAT_CPU] = bin->cpu < 0 ? NAN : (double)bin->cpu / length,
                             [HEAT_MEMORY] = bin->memory < 0 ? NAN : (double)bin->memory,
                             [HEAT_GROWTH] = bin->memory < 0 || early_memory < 0
                                                 ? NAN
                                                 : (double)pak_max(bin->memory - early_memory, 0)};
    for (enum heat_measure measure = 0; measure < PAK_COUNT_OF(values); measure++)
        if (length > 0 && !isnan(values[measure]))
            add_value(mapping, measure, bin->start, bin->end, values[measure]);
}

static void add_history(struct mapping *mapping, struct pak_process const *process)
{
    struct pak_rank_history history =
        pak_history_of(&mapping->counterparts, process, pak_main_pak(process));
    size_t early = 0;
    while (early + 1 < history.count &&
           history.bins[early].end < history.bins[history.count - 1].end / 10)
        early++;
    for (size_t i = 0; i < history.count; i++)
        add_bin(mapping, &history.bins[i], process->preloaded != NULL, history.bins[early].memory);
    mapping->map.without_history += history.count == 0;
    mapping->map.has_course |= history.count >= FEWEST_BINS;
    pak_rank_history_free(&history);
}

static void add_pace(struct mapping *mapping, struct pak_process const *process)
{
    size_t count = 0;
    struct pace_stretch *const stretches = pace_stretches(pak_main_pak(process), &count);
    for (size_t i = 0; i < count; i++) {
        struct pace_stretch const *const stretch = &stretches[i];
        add_value(mapping, HEAT_PACE, stretch->start, stretch->end, stretch->factor);
        add_value(mapping, HEAT_EXTRA_WORK, stretch->start, stretch->end, stretch->extra_work);
    }
    free(stretches);
}

static void add_process(void *context, struct pak_process const *process)
{
    struct mapping *const mapping = context;
    struct heat_map *const map = &mapping->map;
    struct pak_process const *const known = pak_process_of(mapping->known, process->rank);
    if (!known)
        return;
    memset(mapping->sums, 0, sizeof mapping->sums);
    memset(mapping->weights, 0, sizeof mapping->weights);
    add_history(mapping, process);
    add_pace(mapping, process);
    size_t const first = mapping->row_of[known - mapping->known->processes] * HEAT_COLUMNS;
    for (enum heat_measure measure = 0; measure < HEAT_MEASURE_COUNT; measure++)
        for (size_t column = 0; column < HEAT_COLUMNS; column++) {
            double const weight = mapping->weights[measure][column];
            if (weight <= 0)
                continue;
            if (!map->cells[measure])
                map->cells[measure] =
                    pak_allocate(map->row_count * HEAT_COLUMNS, sizeof(struct pak_spread));
            pak_spread_add(&map->cells[measure][first + column],
                           mapping->sums[measure][column] / weight, process->rank);
        }
}

struct heat_map heat_map_of(struct pak_run *run, struct pak_snapshots const *known, bool is_coupled)
{
    struct mapping mapping = {.map.end = 1,
                              .known = known,
                              .row_of = pak_allocate(known->process_count, sizeof(size_t)),
                              .counterparts.pool = &run->pool,
                              .is_coupled = is_coupled};
    lay_out(&mapping);
    if (is_coupled)
        mapping.counterparts = pak_counterparts_survey(run);
    struct pak_snapshots snapshots;
    pak_processes_visit(&snapshots, run, PAK_READ_BINS | PAK_READ_PACE, add_process, &mapping);
    pak_snapshots_free(&snapshots);
    pak_counterparts_free(&mapping.counterparts);
    free(mapping.row_of);
    return mapping.map;
}

void heat_map_free(struct heat_map *map)
{
    for (enum heat_measure measure = 0; measure < HEAT_MEASURE_COUNT; measure++)
        free(map->cells[measure]);
    free(map->rows);
}
