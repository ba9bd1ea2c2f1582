#include "render/diff.h"

#include "format/row.h"
#include "read/json_file.h"
#include "render/json.h"
#include "util/memory.h"

#include <stdlib.h>

static void add_run(cJSON *list, struct pak_diff_input const *input, size_t run)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "label", (char[]){pak_diff_letter(run), '\0'});
    json_add_text(object, "path", input->path);
    json_add_text(object, "run_id", pak_json_text_in(input->report, "run_id"));
    json_add_flag(object, "cut_short", input->is_cut_short);
    cJSON *const caveats = json_add_array(object, "partial");
    for (size_t i = 0; i < input->caveat_count; i++)
        json_add_text(caveats, NULL, input->caveats[i]);
    json_add_flag(object, "sampled", input->samples.component_count > 0);
    cJSON *const notes = json_add_array(object, "sample_notes");
    for (size_t i = 0; i < input->samples.note_count; i++)
        json_add_text(notes, NULL, input->samples.notes[i]);
}

static cJSON *value_to_json(cJSON const *value)
{
    return !value || cJSON_IsString(value) ? pak_json_text(cJSON_GetStringValue(value))
                                           : cJSON_Duplicate(value, true);
}

static void add_fact(cJSON *list, struct pak_diff_fact const *fact, size_t run_count)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "kind", fact->kind);
    json_add_text(object, "component", fact->component);
    json_add_text(object, "key", fact->key);
    cJSON *const values = json_add_array(object, "values");
    for (size_t run = 0; run < run_count; run++)
        json_add(values, NULL, value_to_json(fact->values[run]));
}

static void add_change(cJSON *object, struct pak_diff_figure const *base,
                       struct pak_diff_figure const *figure)
{
    json_add(object, "difference",
             base->present ? pak_json_seconds(figure->time - base->time) : cJSON_CreateNull());
    json_add(object, "ratio",
             base->time > 0 ? cJSON_CreateNumber((double)figure->time / (double)base->time)
                            : cJSON_CreateNull());
}

static cJSON *figure_to_json(struct pak_comparison const *comparison, int path, size_t run)
{
    struct pak_diff_figure const *const base = pak_comparison_figures(comparison, path);
    struct pak_diff_figure const *const figure = base + run;
    if (!figure->present)
        return cJSON_CreateNull();
    cJSON *const object = cJSON_CreateObject();
    json_add_seconds(object, "seconds", figure->time);
    json_add_count(object, "calls", figure->calls);
    add_change(object, base, figure);
    json_add_flag(object, "regression", pak_comparison_regressed(comparison, path, run));
    return object;
}

static void add_sampled_times(cJSON *list, struct pak_diff_figure const *figures, size_t run_count)
{
    for (size_t run = 0; run < run_count; run++) {
        if (!figures[run].present) {
            json_add(list, NULL, cJSON_CreateNull());
            continue;
        }
        cJSON *const object = json_add_object(list, NULL);
        json_add_seconds(object, "seconds", figures[run].time);
        add_change(object, figures, &figures[run]);
    }
}

static void add_function(cJSON *list, struct pak_diff_function const *function, size_t run_count)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "component", function->component);
    json_add_text(object, "name", function->label);
    add_sampled_times(json_add_array(object, "self"), function->figures[PAK_DIFF_SELF], run_count);
    add_sampled_times(json_add_array(object, "total"), function->figures[PAK_DIFF_TOTAL],
                      run_count);
}

static void add_path(cJSON *list, struct pak_comparison const *comparison, int path,
                     int parent_position)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "name", comparison->paths.nodes[path].name);
    json_add_count(object, "depth", comparison->paths.nodes[path].depth);
    json_add_count(object, "parent", parent_position);
    cJSON *const runs = json_add_array(object, "runs");
    for (size_t run = 0; run < comparison->run_count; run++)
        json_add(runs, NULL, figure_to_json(comparison, path, run));
}

static cJSON *paths_to_json(struct pak_comparison const *comparison)
{
    struct pak_profile const *const paths = &comparison->paths;
    int *const positions = pak_allocate((size_t)paths->count, sizeof *positions);
    cJSON *const array = cJSON_CreateArray();
    int count = 0;
    PAK_FOR_EACH_COMPONENT (component, paths) {
        for (int path = component; path != PAK_NO_NODE; path = pak_profile_next(paths, path)) {
            int const parent = path == component ? -1 : positions[paths->nodes[path].parent];
            positions[path] = count++;
            add_path(array, comparison, path, parent);
        }
    }
    free(positions);
    return array;
}

cJSON *pak_comparison_to_json(struct pak_comparison const *comparison)
{
    cJSON *const root = cJSON_CreateObject();
    json_add_count(root, "format_version", PAK_FORMAT_VERSION);
    json_add_text(root, "metric", comparison->metric->name);
    json_add(root, "fail_over",
             comparison->fail_over < 0 ? cJSON_CreateNull()
                                       : cJSON_CreateNumber(comparison->fail_over));
    json_add_seconds(root, "noise", comparison->noise);
    json_add_count(root, "regressions", (int64_t)pak_comparison_regressions(comparison));
    cJSON *const runs = json_add_array(root, "runs");
    for (size_t run = 0; run < comparison->run_count; run++)
        add_run(runs, &comparison->inputs[run], run);
    cJSON *const facts = json_add_array(root, "differences");
    for (size_t i = 0; i < comparison->fact_count; i++)
        add_fact(facts, &comparison->facts[i], comparison->run_count);
    json_add(root, "paths", paths_to_json(comparison));
    cJSON *const functions = json_add_array(root, "functions");
    for (size_t i = 0; i < comparison->function_count; i++)
        add_function(functions, &comparison->functions[PAK_DIFF_SELF][i], comparison->run_count);
    return root;
}
