#include "analysis/diff/comparison.h"

#include "format/json.h"
#include "format/row.h"
#include "util/memory.h"

#include <stdlib.h>

static cJSON *run_to_json(struct pak_diff_input const *input, size_t run)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "label", pak_json_text((char[]){pak_diff_letter(run), '\0'}));
    pak_json_add(&ok, object, "path", pak_json_text(input->path));
    pak_json_add(&ok, object, "run_id", pak_json_text(pak_diff_text(input->report, "run_id")));
    pak_json_add(&ok, object, "cut_short", cJSON_CreateBool(input->is_cut_short));
    cJSON *const caveats = pak_json_add(&ok, object, "partial", cJSON_CreateArray());
    for (size_t i = 0; i < input->caveat_count; i++)
        pak_json_add(&ok, caveats, NULL, pak_json_text(input->caveats[i]));
    return pak_json_finish(ok, object);
}

static cJSON *value_to_json(cJSON const *value)
{
    return !value || cJSON_IsString(value) ? pak_json_text(cJSON_GetStringValue(value))
                                           : cJSON_Duplicate(value, true);
}

static cJSON *fact_to_json(struct pak_diff_fact const *fact, size_t run_count)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "kind", pak_json_text(fact->kind));
    pak_json_add(&ok, object, "component", pak_json_text(fact->component));
    pak_json_add(&ok, object, "key", pak_json_text(fact->key));
    cJSON *const values = pak_json_add(&ok, object, "values", cJSON_CreateArray());
    for (size_t run = 0; run < run_count; run++)
        pak_json_add(&ok, values, NULL, value_to_json(fact->values[run]));
    return pak_json_finish(ok, object);
}

static cJSON *figure_to_json(struct pak_comparison const *comparison, int path, size_t run)
{
    struct pak_diff_figure const *const base = pak_comparison_figures(comparison, path);
    struct pak_diff_figure const *const figure = base + run;
    if (!figure->present)
        return cJSON_CreateNull();
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "seconds", pak_json_seconds(figure->time));
    pak_json_add(&ok, object, "calls", pak_json_optional(figure->calls));
    pak_json_add(&ok, object, "difference",
                 base->present ? pak_json_seconds(figure->time - base->time) : cJSON_CreateNull());
    pak_json_add(&ok, object, "ratio",
                 base->time > 0 ? cJSON_CreateNumber((double)figure->time / (double)base->time)
                                : cJSON_CreateNull());
    pak_json_add(&ok, object, "regression",
                 cJSON_CreateBool(pak_comparison_regressed(comparison, path, run)));
    return pak_json_finish(ok, object);
}

static cJSON *path_to_json(struct pak_comparison const *comparison, int path, int parent_position)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "name", pak_json_text(comparison->paths.nodes[path].name));
    pak_json_add(&ok, object, "depth", pak_json_optional(comparison->paths.nodes[path].depth));
    pak_json_add(&ok, object, "parent", pak_json_optional(parent_position));
    cJSON *const runs = pak_json_add(&ok, object, "runs", cJSON_CreateArray());
    for (size_t run = 0; run < comparison->run_count; run++)
        pak_json_add(&ok, runs, NULL, figure_to_json(comparison, path, run));
    return pak_json_finish(ok, object);
}

static cJSON *paths_to_json(struct pak_comparison const *comparison)
{
    struct pak_profile const *const paths = &comparison->paths;
    int *const positions = pak_allocate((size_t)paths->count, sizeof *positions);
    bool ok = true;
    cJSON *const array = cJSON_CreateArray();
    int count = 0;
    PAK_FOR_EACH_COMPONENT (component, paths) {
        for (int path = component; path != PAK_NO_NODE; path = pak_profile_next(paths, path)) {
            int const parent = path == component ? -1 : positions[paths->nodes[path].parent];
            positions[path] = count++;
            pak_json_add(&ok, array, NULL, path_to_json(comparison, path, parent));
        }
    }
    free(positions);
    return pak_json_finish(ok, array);
}

cJSON *pak_comparison_to_json(struct pak_comparison const *comparison)
{
    bool ok = true;
    cJSON *const root = cJSON_CreateObject();
    pak_json_add(&ok, root, "format_version", pak_json_count(PAK_FORMAT_VERSION));
    pak_json_add(&ok, root, "metric", pak_json_text(comparison->metric->name));
    pak_json_add(&ok, root, "fail_over",
                 comparison->fail_over < 0 ? cJSON_CreateNull()
                                           : cJSON_CreateNumber(comparison->fail_over));
    pak_json_add(&ok, root, "noise", pak_json_seconds(comparison->noise));
    pak_json_add(&ok, root, "regressions", pak_json_count(pak_comparison_regressions(comparison)));
    cJSON *const runs = pak_json_add(&ok, root, "runs", cJSON_CreateArray());
    for (size_t run = 0; run < comparison->run_count; run++)
        pak_json_add(&ok, runs, NULL, run_to_json(&comparison->inputs[run], run));
    cJSON *const facts = pak_json_add(&ok, root, "differences", cJSON_CreateArray());
    for (size_t i = 0; i < comparison->fact_count; i++)
        pak_json_add(&ok, facts, NULL, fact_to_json(&comparison->facts[i], comparison->run_count));
    pak_json_add(&ok, root, "paths", paths_to_json(comparison));
    return pak_json_finish(ok, root);
}
