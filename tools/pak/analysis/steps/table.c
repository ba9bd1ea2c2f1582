#include "analysis/steps/table.h"

#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

char const *const pak_step_metric_names[PAK_STEP_METRICS] = {"inclusive", "exclusive", "calls"};

static void add_timer(struct pak_step_table *table, struct pak_step_series *series,
                      char const *timer)
{
    size_t column = 0;
    if (pak_number(&table->timers, &(struct pak_key){.texts = {timer}}, &column))
        PAK_APPEND(table->columns, table->column_count)->timer = timer;
    if (!table->columns[column].applies)
        *PAK_APPEND(series->columns, series->column_count) = column;
    table->columns[column].applies = true;
}

static void set_applying(struct pak_step_table const *table, struct pak_step_series const *series,
                         bool applies)
{
    for (size_t i = 0; i < series->column_count; i++)
        table->columns[series->columns[i]].applies = applies;
}

static char *label_of(char const *file, char const *component)
{
    char const *const slash = strchr(file, '/');
    return slash ? pak_format("%s (%.*s)", component, (int)(slash - file), file)
                 : pak_format("%s", component);
}

char const *pak_step_table_add(struct pak_step_table *table, char const *file,
                               char const *component)
{
    struct pak_step_reader *const reader = pak_step_reader_open(table->run, file);
    if (!reader)
        return NULL;
    char const *const own = pak_step_reader_source(reader)->component;
    struct pak_step_series series = {.file = file, .label = label_of(file, own)};
    bool const is_selected =
        !table->selection ||
        timeline_selects(table->selection, pak_step_reader_source(reader)->world_rank);
    if (is_selected &&
        (!component || strcmp(component, own) == 0 || strcmp(component, series.label) == 0)) {
        for (struct pak_step step; pak_step_reader_next(reader, &step);
             series.step_count += step.count)
            for (size_t i = 0; i < step.timer_count; i++)
                add_timer(table, &series, step.timers[i].name);
        set_applying(table, &series, false);
        series.source = *pak_step_reader_source(reader);
        table->has_merged_steps |= pak_steps_are_merged(&series.source);
        *PAK_APPEND(table->series, table->series_count) = series;
    } else {
        free(series.label);
    }
    pak_step_reader_close(reader);
    return own;
}

void pak_step_table_free(struct pak_step_table *table)
{
    for (size_t i = 0; i < table->series_count; i++) {
        free(table->series[i].label);
        free(table->series[i].columns);
    }
    pak_numbering_free(&table->timers);
    free(table->series);
    free(table->columns);
}

static void set_values(struct pak_step_table const *table, struct pak_step_series const *series,
                       struct pak_step const *step)
{
    for (size_t i = 0; i < series->column_count; i++)
        table->columns[series->columns[i]].value = 0;
    for (size_t i = 0; i < step->timer_count; i++) {
        struct pak_step_timer const *const timer = &step->timers[i];
        size_t const column =
            pak_number_of(&table->timers, &(struct pak_key){.texts = {timer->name}});
        int64_t const value = table->metric == PAK_STEP_INCLUSIVE   ? timer->inclusive
                              : table->metric == PAK_STEP_EXCLUSIVE ? timer->exclusive
                                                                    : timer->calls;
        /* Names that differed only in invalid UTF-8 are one name in the file. */
        if (column < table->column_count)
            pak_add_figure(&table->columns[column].value, value);
    }
}

bool pak_step_table_visit(struct pak_step_table const *table, struct pak_step_series const *series,
                          pak_step_visitor *visit, FILE *out)
{
    struct pak_step_reader *const reader = pak_step_reader_open(table->run, series->file);
    struct pak_step step;
    int64_t left = series->step_count;
    set_applying(table, series, true);
    if (reader && table->selection)
        pak_step_reader_align(reader, table->run, table->selection->snapshots);
    /* A running job may have merged the steps since, so they are counted rather than the rows. */
    for (size_t index = 0; reader && left > 0 && pak_step_reader_next(reader, &step); index++) {
        if (step.count > 1 && !table->has_merged_steps)
            break;
        left -= step.count;
        set_values(table, series, &step);
        if (!table->selection || timeline_reaches_window(table->selection, step.tstart, step.tend))
            visit(table, series, &step, index, out);
    }
    set_applying(table, series, false);
    pak_step_reader_close(reader);
    return left <= 0;
}
