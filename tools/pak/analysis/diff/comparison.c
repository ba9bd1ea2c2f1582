#include "analysis/diff/comparison.h"

#include "model/profile.h"
#include "read/json_file.h"
#include "util/memory.h"
#include "util/message.h"

#include <stdlib.h>

static int path_of(struct pak_comparison *comparison, int parent, char const *name)
{
    int const path = pak_path_node(&comparison->paths, parent, name);
    if ((size_t)path == comparison->path_count)
        comparison->figures = pak_grow(comparison->figures, comparison->path_count++,
                                       comparison->run_count * sizeof *comparison->figures);
    return path;
}

static bool read_time(cJSON const *object, char const *key, pak_ns_t *time)
{
    double const seconds = pak_json_number_in(object, key);
    pak_ns_t const longest = PAK_LONGEST_SECONDS;
    if (!(seconds >= 0 && seconds < (double)longest))
        return false;
    *time = (pak_ns_t)(seconds * PAK_SECOND);
    *time += seconds * PAK_SECOND - (double)*time >= 0.5;
    return true;
}

/* `paths` holds the path of each timer before `position`. Returns the key at fault, or NULL. */
static char const *add_timer(struct pak_comparison *comparison, size_t run, int component,
                             cJSON const *timer, int *paths, int position)
{
    char const *const name = pak_json_text_in(timer, "name");
    bool const is_top = cJSON_IsNull(pak_json_member(timer, "parent"));
    double const parent = pak_json_number_in(timer, "parent");
    double const calls = pak_json_number_in(timer, "calls");
    pak_ns_t time = 0;
    if (!name)
        return "name";
    if (!is_top && !(parent >= 0 && parent < position && paths[(int)parent] != PAK_NO_NODE))
        return "parent";
    if (!(calls >= 0 && calls < (double)INT64_MAX))
        return "calls";
    if (!read_time(timer, comparison->metric->key, &time))
        return comparison->metric->key;
    /* A timer that was made but never started is in a report, and not in the totals. */
    if (is_top && calls == 0 && time == 0 && !(pak_json_number_in(timer, "ranks") > 0)) {
        paths[position] = PAK_NO_NODE;
        return NULL;
    }
    paths[position] = path_of(comparison, is_top ? component : paths[(int)parent], name);
    /* Names that differed only in invalid UTF-8 are one name in the file. */
    struct pak_diff_figure *const figure =
        &pak_comparison_figures(comparison, paths[position])[run];
    figure->present = true;
    if (__builtin_add_overflow(figure->time, time, &figure->time))
        return comparison->metric->key;
    if (__builtin_add_overflow(figure->calls, (int64_t)calls, &figure->calls))
        return "calls";
    return NULL;
}

static char const *add_component(struct pak_comparison *comparison, size_t run, cJSON const *object)
{
    char const *const name = pak_json_text_in(object, "name");
    cJSON const *const timers = pak_json_member(object, "timers");
    pak_ns_t elapsed = 0;
    if (!name)
        return "name";
    if (!read_time(object, "elapsed", &elapsed))
        return "elapsed";
    if (!cJSON_IsArray(timers))
        return "timers";
    int const component = path_of(comparison, PAK_NO_NODE, name);
    struct pak_diff_figure *const figure = &pak_comparison_figures(comparison, component)[run];
    *figure = (struct pak_diff_figure){true, elapsed > figure->time ? elapsed : figure->time, -1};
    int *const paths = pak_allocate((size_t)cJSON_GetArraySize(timers) + 1, sizeof *paths);
    char const *fault = NULL;
    int position = 0;
    for (cJSON const *timer = timers->child; timer && !fault; timer = timer->next)
        fault = add_timer(comparison, run, component, timer, paths, position++);
    free(paths);
    return fault;
}

bool pak_comparison_align(struct pak_comparison *comparison)
{
    for (size_t run = 0; run < comparison->run_count; run++) {
        struct pak_diff_input const *const input = &comparison->inputs[run];
        cJSON const *const components = pak_json_member(input->report, "components");
        char const *fault = cJSON_IsArray(components) && components->child ? NULL : "components";
        for (cJSON const *one = fault ? NULL : components->child; one && !fault; one = one->next)
            fault = add_component(comparison, run, one);
        if (fault) {
            pak_message("'%s' is not a timer report: '%s' is missing or has a bad value",
                        input->path, fault);
            return false;
        }
    }
    return true;
}

bool pak_comparison_regressed(struct pak_comparison const *comparison, int path, size_t run)
{
    struct pak_diff_figure const *const figures = pak_comparison_figures(comparison, path);
    /* A model's own report ends its elapsed time early, since the run goes on after it. */
    if (comparison->paths.nodes[path].depth == 0 &&
        comparison->inputs[0].is_report != comparison->inputs[run].is_report)
        return false;
    pak_ns_t const growth = figures[run].time - figures[0].time;
    return comparison->fail_over >= 0 && figures[0].present && figures[run].present &&
           growth > comparison->noise &&
           100 * (double)growth > comparison->fail_over * (double)figures[0].time;
}

size_t pak_comparison_regressions(struct pak_comparison const *comparison)
{
    size_t count = 0;
    for (int path = 0; path < comparison->paths.count; path++)
        for (size_t run = 1; run < comparison->run_count; run++)
            count += pak_comparison_regressed(comparison, path, run);
    return count;
}

bool pak_comparison_is_unrelated(struct pak_comparison const *comparison, size_t run)
{
    PAK_FOR_EACH_COMPONENT (component, &comparison->paths) {
        struct pak_diff_figure const *const figures = pak_comparison_figures(comparison, component);
        if (figures[0].present && figures[run].present)
            return false;
    }
    return true;
}

void pak_comparison_free(struct pak_comparison *comparison)
{
    for (size_t run = 0; run < comparison->run_count; run++)
        pak_diff_input_free(&comparison->inputs[run]);
    pak_profile_destroy(&comparison->paths);
    free(comparison->figures);
    free(comparison->facts);
    for (int time = 0; time < PAK_DIFF_TIME_COUNT; time++) {
        for (size_t i = 0; i < comparison->function_count; i++)
            free(comparison->functions[time][i].figures[time]);
        free(comparison->functions[time]);
    }
    pak_pool_free(&comparison->pool);
}
