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
    (void)fputc('\n', out);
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
}

bool pak_report_print_csv(struct pak_profile const *profile, FILE *out)
{
    int *const ids = calloc((size_t)profile->count + 1, sizeof *ids);
    if (!ids)
        return false;
    (void)fputs("component,name,id,parent,depth,calls,ranks,min,mean,max,slowest_rank,"
                "exclusive_mean,imbalance,running,mpi_mean,work_mean\n",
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
