#include "report/render.h"

#include "format/json.h"
#include "format/row.h"
#include "report/unmatched_rules.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* To print a number of its own, cJSON calls localeconv, which overwrites what an earlier
 * call gave the model, on any thread. */
static cJSON *real_to_json(double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.*g", DBL_DIG, value);
    return isfinite(value) ? cJSON_CreateRaw(text) : cJSON_CreateNull();
}

static cJSON *seconds_if_known(pak_ns_t time)
{
    return time < 0 ? cJSON_CreateNull() : pak_json_seconds(time);
}

static void add_extremes(bool *ok, cJSON *timer, struct pak_extremes const *extremes)
{
    pak_json_add(ok, timer, "shortest",
                 seconds_if_known(extremes->exist ? extremes->shortest : -1));
    pak_json_add(ok, timer, "longest", seconds_if_known(extremes->exist ? extremes->longest : -1));
}

static void add_spread(bool *ok, cJSON *timer, struct pak_thread_spread const *threads)
{
    bool const exists = threads->count > 0;
    pak_json_add(ok, timer, "threads", pak_json_optional(exists ? threads->most : -1));
    pak_json_add(ok, timer, "thread_min", seconds_if_known(exists ? threads->min : -1));
    pak_json_add(ok, timer, "thread_mean",
                 seconds_if_known(exists ? pak_thread_spread_mean(threads) : -1));
    pak_json_add(ok, timer, "thread_max", seconds_if_known(exists ? threads->max : -1));
}

static cJSON *timer_to_json(struct pak_profile_node const *node, int parent_position)
{
    struct pak_path_stats const *const stats = &node->stats;
    double const imbalance = pak_path_stats_imbalance(stats);
    bool ok = true;
    cJSON *const timer = cJSON_CreateObject();
    pak_json_add(&ok, timer, "name", pak_json_text(node->name));
    pak_json_add(&ok, timer, "depth", pak_json_optional(node->depth - 1));
    pak_json_add(&ok, timer, "parent", pak_json_optional(parent_position));
    pak_json_add(&ok, timer, "calls", pak_json_count(stats->calls));
    pak_json_add(&ok, timer, "ranks", pak_json_optional(stats->ranks));
    pak_json_add(&ok, timer, "min", pak_json_seconds(stats->min));
    pak_json_add(&ok, timer, "mean", pak_json_seconds(pak_path_stats_mean(stats)));
    pak_json_add(&ok, timer, "max", pak_json_seconds(stats->max));
    pak_json_add(&ok, timer, "slowest_rank",
                 pak_json_optional(stats->ranks > 0 ? stats->slowest_rank : -1));
    pak_json_add(&ok, timer, "exclusive_mean",
                 pak_json_seconds(pak_path_stats_exclusive_mean(stats)));
    pak_json_add(&ok, timer, "imbalance",
                 imbalance > 0 ? real_to_json(imbalance) : cJSON_CreateNull());
    pak_json_add(&ok, timer, "running", pak_json_optional(stats->running));
    pak_json_add(&ok, timer, "mpi_mean", seconds_if_known(pak_path_stats_mpi_mean(stats)));
    pak_json_add(&ok, timer, "work_mean", seconds_if_known(pak_path_stats_work_mean(stats)));
    add_extremes(&ok, timer, &stats->extremes);
    add_spread(&ok, timer, &stats->threads);
    return pak_json_finish(ok, timer);
}

/* A flat list, since recursion can nest deeper than JSON readers go. `positions` is scratch
 * space, with room for each node. */
static cJSON *timers_to_json(struct pak_profile const *profile, int component, int *positions)
{
    bool ok = true;
    cJSON *const timers = cJSON_CreateArray();
    if (component == PAK_NO_NODE)
        return timers;
    int count = 0;
    positions[component] = -1;
    for (int i = component; (i = pak_profile_next(profile, i)) != PAK_NO_NODE;) {
        struct pak_profile_node const *const node = &profile->nodes[i];
        positions[i] = count++;
        pak_json_add(&ok, timers, NULL, timer_to_json(node, positions[node->parent]));
    }
    return pak_json_finish(ok, timers);
}

static cJSON *thread_timer_to_json(struct pak_profile_node const *node, int parent_position)
{
    struct pak_path_stats const *const stats = &node->stats;
    bool ok = true;
    cJSON *const timer = cJSON_CreateObject();
    pak_json_add(&ok, timer, "name", pak_json_text(node->name));
    pak_json_add(&ok, timer, "depth", pak_json_optional(node->depth - 2));
    pak_json_add(&ok, timer, "parent", pak_json_optional(parent_position));
    pak_json_add(&ok, timer, "calls", pak_json_count(stats->calls));
    pak_json_add(&ok, timer, "inclusive", pak_json_seconds(stats->max));
    pak_json_add(&ok, timer, "exclusive", pak_json_seconds(pak_path_stats_exclusive_mean(stats)));
    pak_json_add(&ok, timer, "running", pak_json_optional(stats->running));
    add_extremes(&ok, timer, &stats->extremes);
    return pak_json_finish(ok, timer);
}

static cJSON *thread_to_json(struct pak_profile const *threads, int thread, int *positions)
{
    struct pak_profile_node const *const nodes = threads->nodes;
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "rank", pak_json_optional(nodes[thread].stats.slowest_rank));
    pak_json_add(&ok, object, "thread", pak_json_optional(nodes[thread].stats.threads.slowest));
    cJSON *const timers = pak_json_add(&ok, object, "timers", cJSON_CreateArray());
    int count = 0;
    positions[thread] = -1;
    for (int i = thread; (i = pak_profile_next_within(threads, thread, i)) != PAK_NO_NODE;) {
        positions[i] = count++;
        pak_json_add(&ok, timers, NULL,
                     thread_timer_to_json(&nodes[i], positions[nodes[i].parent]));
    }
    return pak_json_finish(ok, object);
}

static void add_threads(bool *ok, cJSON *component, struct pak_profile const *threads,
                        char const *name, int *positions)
{
    int const top = pak_profile_find(threads, PAK_NO_NODE, name);
    cJSON *const list = pak_json_add(ok, component, "threads", cJSON_CreateArray());
    for (int thread = top == PAK_NO_NODE ? top : threads->nodes[top].first_child;
         thread != PAK_NO_NODE; thread = threads->nodes[thread].next_sibling)
        pak_json_add(ok, list, NULL, thread_to_json(threads, thread, positions));
    pak_json_add(
        ok, component, "omitted_thread_paths",
        pak_json_count(top == PAK_NO_NODE ? 0 : threads->nodes[top].stats.losses.omitted_paths));
}

static cJSON *rank_times_to_json(struct pak_rank_times const *times)
{
    if (times->ranks == 0)
        return cJSON_CreateNull();
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "ranks", pak_json_optional(times->ranks));
    pak_json_add(&ok, object, "mean", pak_json_seconds(pak_rank_times_mean(times)));
    pak_json_add(&ok, object, "max", pak_json_seconds(times->max));
    return pak_json_finish(ok, object);
}

static cJSON *steps_to_json(struct pak_path_stats const *component)
{
    struct pak_step_summary const *const steps = &component->steps;
    struct pak_throughput const speed = pak_throughput_of(component);
    if (steps->count == 0)
        return cJSON_CreateNull();
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    pak_json_add(&ok, object, "count", pak_json_count(steps->count));
    if (speed.years_per_day > 0) {
        pak_json_add(&ok, object, "calendar",
                     pak_json_text(pak_calendar_names[steps->model_time.calendar]));
        pak_json_add(&ok, object, "calendar_assumed",
                     cJSON_CreateBool(steps->model_time.is_assumed));
        pak_json_add(&ok, object, "simulated_days", real_to_json(speed.simulated_days));
        pak_json_add(&ok, object, "wall_seconds", pak_json_seconds(steps->wall_time));
        pak_json_add(&ok, object, "simulated_years_per_day", real_to_json(speed.years_per_day));
        pak_json_add(&ok, object, "core_hours_per_simulated_year",
                     real_to_json(speed.core_hours_per_year));
    }
    return pak_json_finish(ok, object);
}

static cJSON *metadata_to_json(struct pak_profile_node const *component)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    for (size_t at = 0; at < component->metadata_length;) {
        char const *const key = component->metadata + at;
        char const *const value = key + strlen(key) + 1;
        pak_json_add_pair(&ok, object, key, value);
        at += strlen(key) + strlen(value) + 2;
    }
    return pak_json_finish(ok, object);
}

static cJSON *component_to_json(struct pak_timer_report const *report, int index, int *positions)
{
    struct pak_profile const *const profile = &report->profile;
    struct pak_path_stats const *const stats = &profile->nodes[index].stats;
    bool ok = true;
    cJSON *const component = cJSON_CreateObject();
    pak_json_add(&ok, component, "name", pak_json_text(profile->nodes[index].name));
    pak_json_add(&ok, component, "ranks", pak_json_optional(stats->ranks));
    pak_json_add(&ok, component, "elapsed", pak_json_seconds(stats->max));
    pak_json_add(&ok, component, "dropped", pak_json_count(stats->losses.dropped));
    pak_json_add(&ok, component, "filtered", pak_json_count(stats->losses.filtered));
    pak_json_add(&ok, component, "refused", pak_json_count(stats->losses.refused));
    pak_json_add(&ok, component, "failed_writers", pak_json_count(stats->losses.failed_writers));
    pak_json_add(&ok, component, "unwritten_ranks", pak_json_count(stats->losses.unwritten_ranks));
    pak_json_add(&ok, component, "omitted_paths", pak_json_count(stats->losses.omitted_paths));
    pak_json_add(&ok, component, "cores", pak_json_optional(stats->cores));
    pak_json_add(&ok, component, "steps", steps_to_json(stats));
    pak_json_add(&ok, component, "metadata", metadata_to_json(&profile->nodes[index]));
    pak_json_add(&ok, component, "timers", timers_to_json(profile, index, positions));
    int const flat = pak_profile_find(&report->flat, PAK_NO_NODE, profile->nodes[index].name);
    pak_json_add(&ok, component, "flat", timers_to_json(&report->flat, flat, positions));
    pak_json_add(&ok, component, "reset", rank_times_to_json(&stats->reset));
    pak_json_add(&ok, component, "paused", rank_times_to_json(&stats->paused));
    pak_json_add(&ok, component, "overhead", rank_times_to_json(&stats->overhead));
    if (report->has_threads)
        add_threads(&ok, component, &report->threads, profile->nodes[index].name, positions);
    return pak_json_finish(ok, component);
}

cJSON *pak_report_to_json(struct pak_timer_report const *report)
{
    struct pak_profile const *const profile = &report->profile;
    int *const positions = calloc((size_t)profile->count + (size_t)report->flat.count +
                                      (size_t)report->threads.count + 1,
                                  sizeof *positions);
    if (!positions)
        return NULL;
    bool ok = true;
    cJSON *const root = cJSON_CreateObject();
    pak_json_add(&ok, root, "format_version", pak_json_count(PAK_FORMAT_VERSION));
    pak_json_add(&ok, root, "run_id", pak_json_text(report->run_id));
    pak_json_add(&ok, root, "size", pak_json_optional(report->size));
    pak_json_add(&ok, root, "scope", pak_json_text(report->is_local ? "this_rank" : "all_ranks"));
    pak_json_add(&ok, root, "ranks", pak_json_optional(pak_profile_ranks(profile)));
    cJSON *const components = pak_json_add(&ok, root, "components", cJSON_CreateArray());
    PAK_FOR_EACH_COMPONENT (component, profile)
        pak_json_add(&ok, components, NULL, component_to_json(report, component, positions));
    if (report->filter) {
        cJSON *const rules = pak_json_add(&ok, root, "unmatched_rules", cJSON_CreateArray());
        ok = ok && pak_unmatched_rules_to_json(report->filter, rules);
    }
    free(positions);
    return pak_json_finish(ok, root);
}
