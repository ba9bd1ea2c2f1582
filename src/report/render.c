#include "report/render.h"

#include "report/unmatched_rules.h"

#include <stdlib.h>

#define SECONDS_PER_DAY 86400.0

bool pak_report_derive_views(struct pak_timer_report *report, struct pak_thread_paths *paths)
{
    return pak_profile_flatten(&report->flat, &report->profile) &&
           pak_profile_spread_threads(&report->profile, &report->flat, paths) &&
           (!report->has_threads ||
            pak_profile_split_threads(&report->threads, &report->profile, paths));
}

void pak_report_destroy(struct pak_timer_report *report)
{
    pak_profile_destroy(&report->profile);
    pak_profile_destroy(&report->flat);
    pak_profile_destroy(&report->threads);
}

int64_t pak_profile_ranks(struct pak_profile const *profile)
{
    int64_t ranks = 0;
    PAK_FOR_EACH_COMPONENT (component, profile)
        ranks += profile->nodes[component].stats.ranks;
    return ranks;
}

struct pak_throughput pak_throughput_of(struct pak_path_stats const *component)
{
    struct pak_step_summary const *const steps = &component->steps;
    if (steps->count == 0 || steps->model_time.calendar < 0 || steps->wall_time <= 0)
        return (struct pak_throughput){0};
    double const days = (double)steps->model_time.span.days +
                        pak_seconds(steps->model_time.span.rest) / SECONDS_PER_DAY;
    double const seconds = pak_seconds(steps->wall_time);
    double const years_per_day = SECONDS_PER_DAY * days / (365 * seconds);
    return (struct pak_throughput){days, years_per_day,
                                   24.0 * (double)component->cores / years_per_day};
}

static bool print_json(struct pak_timer_report const *report, FILE *out)
{
    cJSON *const document = pak_report_to_json(report);
    char *const text = document ? cJSON_Print(document) : NULL;
    if (text)
        (void)fprintf(out, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(document);
    return text != NULL;
}

static bool print_unmatched_rules(struct pak_filter const *filter, bool is_csv, FILE *out)
{
    size_t const count = filter ? pak_unmatched_rule_count(filter) : 0;
    if (count > 0 && is_csv)
        (void)fprintf(out, "# unmatched_rules=%zu\n", count);
    if (count == 0 || is_csv)
        return true;
    char *const text = pak_unmatched_rules_text(filter, " so far");
    if (text)
        (void)fprintf(out, "\nnote: %s\n", text);
    free(text);
    return text != NULL;
}

bool pak_report_print(struct pak_timer_report const *report,
                      struct pak_report_options const *options, FILE *out)
{
    struct pak_profile const *const view = options->is_flat ? &report->flat : &report->profile;
    if (options->format == PAK_REPORT_JSON)
        return print_json(report, out);
    if (options->format == PAK_REPORT_CSV)
        return (report->has_threads ? pak_report_print_thread_csv(report, out)
                                    : pak_report_print_csv(view, out)) &&
               print_unmatched_rules(report->filter, true, out);
    int64_t const ranks = pak_profile_ranks(view);
    (void)fputs("pak timer report: ", out);
    if (report->is_local)
        (void)fprintf(out, "this rank only (world rank %d)%s", report->world_rank,
                      options->is_local ? "" : ", as MPI is finalized");
    else if (ranks < report->size)
        (void)fprintf(out, "only %d of %d ranks", (int)ranks, report->size);
    else
        (void)fprintf(out, "%d rank%s", report->size, report->size == 1 ? "" : "s");
    (void)fprintf(out, "; seconds per rank%s\n", options->is_flat ? ", by exclusive time" : "");
    return pak_report_print_tables(view, options->width, out) &&
           pak_report_print_thread_tables(&report->threads, options->width, out) &&
           print_unmatched_rules(report->filter, false, out);
}
