#include "report/render.h"

#include "format/escape.h"
#include "format/number.h"
#include "record/names.h"

#include <inttypes.h>
#include <stdlib.h>

static bool print_cell(char const *text, FILE *out)
{
    size_t const length = strlen(text);
    char *const cell = malloc(PAK_CELL_BYTES(length));
    if (cell)
        (void)fprintf(out, "%.*s,", (int)(pak_put_cell(cell, text, length) - cell), cell);
    free(cell);
    return cell != NULL;
}

static void print_seconds(pak_ns_t time, FILE *out)
{
    char text[PAK_FORMAT_SLACK];
    (void)fprintf(out, "%.*s,", (int)(pak_put_seconds(text, time) - text), text);
}

/* This cell comes with the comma before it. */
static void print_if_known(pak_ns_t time, FILE *out)
{
    char text[PAK_FORMAT_SLACK];
    (void)fprintf(out, ",%.*s", time < 0 ? 0 : (int)(pak_put_seconds(text, time) - text), text);
}

static void print_extremes(struct pak_extremes const *extremes, FILE *out)
{
    print_if_known(extremes->exist ? extremes->shortest : -1, out);
    print_if_known(extremes->exist ? extremes->longest : -1, out);
}

static void print_spread(struct pak_thread_spread const *threads, FILE *out)
{
    bool const exists = threads->count > 0;
    (void)fputc(',', out);
    if (exists)
        (void)fprintf(out, "%" PRId64, threads->most);
    print_if_known(exists ? threads->min : -1, out);
    print_if_known(exists ? pak_thread_spread_mean(threads) : -1, out);
    print_if_known(exists ? threads->max : -1, out);
}

static void print_figures(struct pak_path_stats const *stats, FILE *out)
{
    (void)fprintf(out, "%" PRIu64 ",%" PRId64 ",", stats->calls, stats->ranks);
    print_seconds(stats->min, out);
    print_seconds(pak_path_stats_mean(stats), out);
    print_seconds(stats->max, out);
    if (stats->ranks > 0)
        (void)fprintf(out, "%" PRId64, stats->slowest_rank);
    (void)fputc(',', out);
    print_seconds(pak_path_stats_exclusive_mean(stats), out);
    if (pak_path_stats_imbalance(stats) > 0)
        (void)fprintf(out, "%.6f", pak_path_stats_imbalance(stats));
    (void)fprintf(out, ",%" PRId64, stats->running);
    print_if_known(pak_path_stats_mpi_mean(stats), out);
    print_if_known(pak_path_stats_work_mean(stats), out);
    print_extremes(&stats->extremes, out);
    print_spread(&stats->threads, out);
    (void)fputc('\n', out);
}

static void print_longest(char const *key, struct pak_rank_times const *times, FILE *out)
{
    char text[PAK_FORMAT_SLACK];
    if (times->ranks > 0)
        (void)fprintf(out, "# %s=%.*s\n", key, (int)(pak_put_seconds(text, times->max) - text),
                      text);
}

static void print_losses(struct pak_profile const *profile, FILE *out)
{
    struct pak_path_stats all = {0};
    PAK_FOR_EACH_COMPONENT (component, profile)
        pak_path_stats_merge(&all, &profile->nodes[component].stats);
    (void)fprintf(out,
                  "# ranks=%" PRId64 "\n# dropped=%" PRIu64 "\n# filtered=%" PRIu64
                  "\n# refused=%" PRIu64 "\n# failed_writers=%" PRIu64
                  "\n# unwritten_ranks=%" PRIu64 "\n",
                  all.ranks, all.losses.dropped, all.losses.filtered, all.losses.refused,
                  all.losses.failed_writers, all.losses.unwritten_ranks);
    if (all.losses.omitted_paths > 0)
        (void)fprintf(out, "# omitted_paths=%" PRIu64 "\n", all.losses.omitted_paths);
    print_longest("reset", &all.reset, out);
    print_longest("paused", &all.paused, out);
    print_longest("overhead_max", &all.overhead, out);
}

bool pak_report_print_csv(struct pak_profile const *profile, FILE *out)
{
    int *const ids = calloc((size_t)profile->count + 1, sizeof *ids);
    if (!ids)
        return false;
    (void)fputs("component,name,id,parent,depth,calls,ranks,min,mean,max,slowest_rank,"
                "exclusive_mean,imbalance,running,mpi_mean,work_mean,shortest,longest,threads,"
                "thread_min,thread_mean,thread_max\n",
                out);
    bool ok = true;
    PAK_FOR_EACH_COMPONENT (component, profile) {
        int count = 0;
        for (int i = component; ok && (i = pak_profile_next(profile, i)) != PAK_NO_NODE;) {
            struct pak_profile_node const *const node = &profile->nodes[i];
            ids[i] = count++;
            ok = print_cell(profile->nodes[component].name, out) && print_cell(node->name, out);
            (void)fprintf(out, "%d,", ids[i]);
            if (node->depth > 1)
                (void)fprintf(out, "%d", ids[node->parent]);
            (void)fprintf(out, ",%d,", node->depth - 1);
            print_figures(&node->stats, out);
        }
    }
    print_losses(profile, out);
    free(ids);
    return ok;
}

/* `ids` is scratch space, with room for each node. */
static bool print_thread(struct pak_profile const *threads, int thread, int *ids, FILE *out)
{
    struct pak_profile_node const *const nodes = threads->nodes;
    int count = 0;
    for (int i = thread; (i = pak_profile_next_within(threads, thread, i)) != PAK_NO_NODE;) {
        struct pak_path_stats const *const stats = &nodes[i].stats;
        if (!print_cell(nodes[nodes[thread].parent].name, out))
            return false;
        (void)fprintf(out, "%" PRId64 ",%" PRId64 ",", nodes[thread].stats.slowest_rank,
                      nodes[thread].stats.threads.slowest);
        if (!print_cell(nodes[i].name, out))
            return false;
        ids[i] = count++;
        (void)fprintf(out, "%d,", ids[i]);
        if (nodes[i].parent != thread)
            (void)fprintf(out, "%d", ids[nodes[i].parent]);
        (void)fprintf(out, ",%d,%" PRIu64 ",", nodes[i].depth - 2, stats->calls);
        print_seconds(stats->max, out);
        print_seconds(pak_path_stats_exclusive_mean(stats), out);
        (void)fprintf(out, "%" PRId64, stats->running);
        print_extremes(&stats->extremes, out);
        (void)fputc('\n', out);
    }
    return true;
}

bool pak_report_print_thread_csv(struct pak_timer_report const *report, FILE *out)
{
    struct pak_profile const *const threads = &report->threads;
    int *const ids = calloc((size_t)threads->count + 1, sizeof *ids);
    if (!ids)
        return false;
    (void)fputs("component,rank,thread,name,id,parent,depth,calls,inclusive,exclusive,running,"
                "shortest,longest\n",
                out);
    bool ok = true;
    uint64_t omitted = 0;
    PAK_FOR_EACH_COMPONENT (component, threads) {
        omitted += threads->nodes[component].stats.losses.omitted_paths;
        for (int thread = threads->nodes[component].first_child; ok && thread != PAK_NO_NODE;
             thread = threads->nodes[thread].next_sibling)
            ok = print_thread(threads, thread, ids, out);
    }
    print_losses(&report->profile, out);
    if (omitted > 0)
        (void)fprintf(out, "# omitted_thread_paths=%" PRIu64 "\n", omitted);
    free(ids);
    return ok;
}
