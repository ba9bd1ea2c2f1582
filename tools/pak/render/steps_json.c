#include "render/steps.h"

#include "format/row.h"
#include "render/json.h"

#include <stdlib.h>

/* Prints and deletes the object. With a `list`, it is left open within a member of that name. */
static void print_object(FILE *out, cJSON *object, char const *list)
{
    char *const text = json_to_text(object, false);
    fwrite(text, 1, strlen(text) - (list != NULL), out);
    if (list)
        fprintf(out, ",\"%s\":[", list);
    free(text);
}

static void print_step(struct pak_step_table const *table, struct pak_step_series const *series,
                       struct pak_step const *step, size_t index, FILE *out)
{
    cJSON *const object = cJSON_CreateObject();
    json_add_count(object, "step", step->number);
    json_add_text(object, "datetime", *step->datetime ? step->datetime : NULL);
    json_add_seconds(object, "tstart", step->tstart);
    json_add_seconds(object, "tend", step->tend);
    json_add_seconds(object, "duration", pak_step_mean_time(step, step->length));
    json_add_count(object, "step_count", step->count);
    json_add_count(object, "first_step", step->first);
    json_add_seconds(object, "longest_step", step->longest);
    cJSON *const timers = json_add_object(object, "timers");
    for (size_t i = 0; i < series->column_count; i++) {
        struct pak_step_column const *const column = &table->columns[series->columns[i]];
        if (table->metric != PAK_STEP_CALLS)
            json_add_seconds(timers, column->timer, pak_step_mean_time(step, column->value));
        else if (step->count == 1)
            json_add_count(timers, column->timer, column->value);
        else
            json_add_number(timers, column->timer, pak_step_mean_calls(step, column->value));
    }
    fputs(index ? ",\n" : "\n", out);
    print_object(out, object, NULL);
}

static bool print_series(struct pak_step_table const *table, struct pak_step_series const *series,
                         FILE *out)
{
    cJSON *const object = cJSON_CreateObject();
    json_add_text(object, "name", series->label);
    json_add_count(object, "world_rank", series->source.world_rank);
    json_add_count(object, "missing_steps", series->source.missing_steps);
    json_add_flag(object, "torn", series->source.torn);
    json_add_flag(object, "truncated", series->source.truncated);
    json_add_flag(object, "merged", pak_steps_are_merged(&series->source));
    print_object(out, object, "steps");
    bool const ok = pak_step_table_visit(table, series, print_step, out);
    fputs("]}", out);
    return ok;
}

bool pak_step_table_print_json(struct pak_step_table const *table, FILE *out)
{
    cJSON *const root = cJSON_CreateObject();
    json_add_count(root, "format_version", PAK_FORMAT_VERSION);
    json_add_text(root, "run_id", table->run->id);
    json_add_text(root, "metric", pak_step_metric_names[table->metric]);
    print_object(out, root, "components");
    bool ok = true;
    for (size_t i = 0; ok && i < table->series_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        ok = print_series(table, &table->series[i], out);
    }
    fputs("]}\n", out);
    return ok;
}
