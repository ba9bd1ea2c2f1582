#include "render/steps.h"

#include "render/csv.h"
#include "util/memory.h"

#include <ctype.h>
#include <stdlib.h>

static char const *const fixed_columns[] = {"component", "step", "datetime",
                                            "tstart",    "tend", "duration"};

/* These follow the timers, so that every other column has the same place in all tables. */
static char const *const merged_columns[] = {"step_count", "first_step", "longest_step"};

/* Takes a column name, or returns false if it is empty or taken. Letter case and outer blanks are
 * ignored, as spreadsheets, databases and many CSV readers ignore them. */
static bool reserve_name(struct pak_pool *taken, char const *name)
{
    char *const key = pak_format("%s", name + strspn(name, " "));
    size_t length = strlen(key);
    while (length > 0 && key[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < length; i++)
        key[i] = (char)tolower((unsigned char)key[i]);
    size_t const before = taken->count;
    pak_pool_keep(taken, key, length);
    free(key);
    return length > 0 && taken->count > before;
}

static char *reserve_with_suffix(struct pak_pool *taken, char const *timer)
{
    for (int suffix = 2;; suffix++) {
        char *const name = pak_format("%s_%d", timer, suffix);
        if (reserve_name(taken, name))
            return name;
        free(name);
    }
}

static void print_names(struct pak_step_table const *table, FILE *out)
{
    struct pak_pool taken = {0};
    for (size_t i = 0; i < PAK_COUNT_OF(fixed_columns); i++) {
        reserve_name(&taken, fixed_columns[i]);
        fprintf(out, "%s%s", i ? "," : "", fixed_columns[i]);
    }
    size_t const merged_count = table->has_merged_steps ? PAK_COUNT_OF(merged_columns) : 0;
    for (size_t i = 0; i < merged_count; i++)
        reserve_name(&taken, merged_columns[i]);
    /* Timers that can keep their names go first, so that no suffixed name takes one of those. */
    bool *const keeps_name = pak_allocate(table->column_count + 1, sizeof *keeps_name);
    for (size_t i = 0; i < table->column_count; i++)
        keeps_name[i] = reserve_name(&taken, table->columns[i].timer);
    for (size_t i = 0; i < table->column_count; i++) {
        char const *const timer = table->columns[i].timer;
        char *const renamed = keeps_name[i] ? NULL : reserve_with_suffix(&taken, timer);
        csv_print_text(out, renamed ? renamed : timer);
        free(renamed);
    }
    for (size_t i = 0; i < merged_count; i++)
        fprintf(out, ",%s", merged_columns[i]);
    fputc('\n', out);
    free(keeps_name);
    pak_pool_free(&taken);
}

static void print_step(struct pak_step_table const *table, struct pak_step_series const *series,
                       struct pak_step const *step, size_t index, FILE *out)
{
    (void)index;
    csv_print_cell(out, series->label, pak_put_cell);
    fprintf(out, ",%lld,", (long long)step->number);
    csv_print_cell(out, step->datetime, pak_put_date_cell);
    csv_print_seconds(out, step->tstart);
    csv_print_seconds(out, step->tend);
    csv_print_seconds(out, pak_step_mean_time(step, step->length));
    for (size_t i = 0; i < table->column_count; i++) {
        struct pak_step_column const *const column = &table->columns[i];
        if (!column->applies)
            fputc(',', out);
        else if (table->metric == PAK_STEP_CALLS && step->count == 1)
            fprintf(out, ",%lld", (long long)column->value);
        else if (table->metric == PAK_STEP_CALLS)
            fprintf(out, ",%.15g", pak_step_mean_calls(step, column->value));
        else
            csv_print_seconds(out, pak_step_mean_time(step, column->value));
    }
    if (table->has_merged_steps) {
        fprintf(out, ",%lld,%lld", (long long)step->count, (long long)step->first);
        csv_print_seconds(out, step->longest);
    }
    fputc('\n', out);
}

bool pak_step_table_print_csv(struct pak_step_table const *table, FILE *out)
{
    bool ok = true;
    print_names(table, out);
    for (size_t i = 0; ok && i < table->series_count; i++)
        ok = pak_step_table_visit(table, &table->series[i], print_step, out);
    return ok;
}
