#include "analysis/steps/table.h"

#include "format/json.h"
#include "format/row.h"
#include "util/memory.h"

/* Prints and deletes the object. With a `list`, it is left open within a member of that name. */
static void print_object(FILE *out, bool ok, cJSON *object, char const *list)
{
    char *const text = ok ? cJSON_PrintUnformatted(object) : NULL;
    if (!text)
        pak_out_of_memory();
    fwrite(text, 1, strlen(text) - (list != NULL), out);
    if (list)
        fprintf(out, ",\"%s\":[", list);
    cJSON_free(text);
    cJSON_Delete(object);
}

static void print_step(struct pak_step_table const *table, struct pak_step_series const *series,
                       struct pak_step const *step, size_t index, FILE *out)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "step", pak_json_optional(step->number));
    pak_json_add(&ok, object, "datetime", pak_json_text(*step->datetime ? step->datetime : NULL));
    pak_json_add(&ok, object, "tstart", pak_json_seconds(step->tstart));
    pak_json_add(&ok, object, "tend", pak_json_seconds(step->tend));
    pak_json_add(&ok, object, "duration", pak_json_seconds(step->tend - step->tstart));
    cJSON *const timers = pak_json_add(&ok, object, "timers", cJSON_CreateObject());
    for (size_t i = 0; i < series->column_count; i++) {
        struct pak_step_column const *const column = series->columns[i];
        pak_json_add(&ok, timers, column->timer,
                     table->metric == PAK_STEP_CALLS ? pak_json_optional(column->value)
                                                     : pak_json_seconds(column->value));
    }
    fputs(index ? ",\n" : "\n", out);
    print_object(out, ok, object, NULL);
}

static bool print_series(struct pak_step_table const *table, struct pak_step_series const *series,
                         FILE *out)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "name", pak_json_text(series->label));
    pak_json_add(&ok, object, "world_rank", pak_json_optional(series->source.world_rank));
    pak_json_add(&ok, object, "missing_steps", pak_json_optional(series->source.missing_steps));
    pak_json_add(&ok, object, "torn", cJSON_CreateBool(series->source.torn));
    pak_json_add(&ok, object, "truncated", cJSON_CreateBool(series->source.truncated));
    print_object(out, ok, object, "steps");
    ok = pak_step_table_visit(table, series, print_step, out);
    fputs("]}", out);
    return ok;
}

bool pak_step_table_print_json(struct pak_step_table const *table, FILE *out)
{
    bool ok = true;
    cJSON *const root = cJSON_CreateObject();
    pak_json_add(&ok, root, "format_version", pak_json_count(PAK_FORMAT_VERSION));
    pak_json_add(&ok, root, "run_id", pak_json_text(table->run->id));
    pak_json_add(&ok, root, "metric", pak_json_text(pak_step_metric_names[table->metric]));
    print_object(out, ok, root, "components");
    for (size_t i = 0; ok && i < table->series_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        ok = print_series(table, &table->series[i], out);
    }
    fputs("]}\n", out);
    return ok;
}
