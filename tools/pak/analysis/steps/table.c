#include "analysis/steps/table.h"

#include "util/memory.h"

#include <search.h>
#include <stdlib.h>

char const *const pak_step_metric_names[PAK_STEP_METRICS] = {"inclusive", "exclusive", "calls"};

static int by_timer(void const *a, void const *b)
{
    return strcmp(((struct pak_step_column const *)a)->timer,
                  ((struct pak_step_column const *)b)->timer);
}

static struct pak_step_column *find_column(struct pak_step_table const *table, char const *timer)
{
    void *const found =
        tfind(&(struct pak_step_column){.timer = timer}, &table->by_timer, by_timer);
    return found ? *(struct pak_step_column **)found : NULL;
}

static void append(struct pak_step_column ***columns, size_t *count, struct pak_step_column *column)
{
    *columns = pak_grow(*columns, *count, sizeof(struct pak_step_column *));
    (*columns)[(*count)++] = column;
}

static void add_timer(struct pak_step_table *table, struct pak_step_series *series,
                      char const *timer)
{
    struct pak_step_column *column = find_column(table, timer);
    if (!column) {
        column = pak_allocate(1, sizeof *column);
        column->timer = timer;
        if (!tsearch(column, &table->by_timer, by_timer))
            pak_out_of_memory();
        append(&table->columns, &table->column_count, column);
    }
    if (!column->applies)
        append(&series->columns, &series->column_count, column);
    column->applies = true;
}

static void set_applying(struct pak_step_series const *series, bool applies)
{
    for (size_t i = 0; i < series->column_count; i++)
        series->columns[i]->applies = applies;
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
    if (!component || strcmp(component, own) == 0 || strcmp(component, series.label) == 0) {
        for (struct pak_step step; pak_step_reader_next(reader, &step); series.step_count++)
            for (size_t i = 0; i < step.timer_count; i++)
                add_timer(table, &series, step.timers[i].name);
        set_applying(&series, false);
        series.source = *pak_step_reader_source(reader);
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
    tdestroy(table->by_timer, free);
    free(table->series);
    free(table->columns);
}

static void set_values(struct pak_step_table const *table, struct pak_step_series const *series,
                       struct pak_step const *step)
{
    for (size_t i = 0; i < series->column_count; i++)
        series->columns[i]->value = 0;
    for (size_t i = 0; i < step->timer_count; i++) {
        struct pak_step_timer const *const timer = &step->timers[i];
        struct pak_step_column *const column = find_column(table, timer->name);
        int64_t const value = table->metric == PAK_STEP_INCLUSIVE   ? timer->inclusive
                              : table->metric == PAK_STEP_EXCLUSIVE ? timer->exclusive
                                                                    : timer->calls;
        /* Names that differed only in invalid UTF-8 are one name in the file. */
        if (column && __builtin_add_overflow(column->value, value, &column->value))
            column->value = INT64_MAX;
    }
}

bool pak_step_table_visit(struct pak_step_table const *table, struct pak_step_series const *series,
                          pak_step_visitor *visit, FILE *out)
{
    struct pak_step_reader *const reader = pak_step_reader_open(table->run, series->file);
    struct pak_step step;
    size_t index = 0;
    set_applying(series, true);
    for (; reader && index < series->step_count && pak_step_reader_next(reader, &step); index++) {
        set_values(table, series, &step);
        visit(table, series, &step, index, out);
    }
    set_applying(series, false);
    pak_step_reader_close(reader);
    return index == series->step_count;
}
