#include "report/render.h"

#include "report/labels.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MIN_NAME_WIDTH = 12 };

struct table {
    struct pak_profile const *profile;
    struct pak_labels labels;
    int name_width;
    FILE *out;
};

static int name_column_width(struct pak_labels const *labels, int limit)
{
    int widest = MIN_NAME_WIDTH;
    for (int i = 0; i < labels->count; i++) {
        int const width = labels->by_node[i] ? pak_text_width(labels->by_node[i]) : 0;
        if (width > widest && width <= (limit ? limit : PAK_LABEL_COLUMN))
            widest = width;
    }
    return widest;
}

static double seconds(pak_ns_t time)
{
    return (double)time / (double)PAK_SECOND;
}

static char const *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static bool shows_mpi(struct pak_path_stats const *stats)
{
    return pak_path_stats_imbalance(stats) > 0 && pak_path_stats_mpi_mean(stats) >= 0;
}

static char const *mpi_titles(struct pak_profile const *profile, int component)
{
    for (int node = component; (node = pak_profile_next(profile, node)) != PAK_NO_NODE;)
        if (shows_mpi(&profile->nodes[node].stats))
            return "     MPI mean    work mean";
    return "";
}

static void print_timer(struct pak_profile_node const *node, char const *label, int name_width,
                        FILE *out)
{
    struct pak_path_stats const *const stats = &node->stats;
    int const width = pak_text_width(label);
    (void)fputs(label, out);
    (void)fprintf(out, "%s%*s %10" PRIu64 " %6" PRId64, width > name_width ? "\n" : "",
                  width > name_width ? name_width : name_width - width, "", stats->calls,
                  stats->ranks);
    if (stats->ranks > 0)
        (void)fprintf(out, " %12.6f %12.6f %12.6f %7" PRId64 " %12.6f", seconds(stats->min),
                      seconds(pak_path_stats_mean(stats)), seconds(stats->max), stats->slowest_rank,
                      seconds(pak_path_stats_exclusive_mean(stats)));
    if (pak_path_stats_imbalance(stats) > 0)
        (void)fprintf(out, " %8.2f", pak_path_stats_imbalance(stats));
    if (shows_mpi(stats))
        (void)fprintf(out, " %12.6f %12.6f", seconds(pak_path_stats_mpi_mean(stats)),
                      seconds(pak_path_stats_work_mean(stats)));
    if (stats->running > 0)
        (void)fprintf(out, "  (running on %" PRId64 ")", stats->running);
    (void)fputc('\n', out);
}

static void print_note(uint64_t count, char const *noun, char const *rest, FILE *out)
{
    if (count > 0)
        (void)fprintf(out, "note: %" PRIu64 " %s%s %s\n", count, noun, plural(count), rest);
}

static void print_losses(struct pak_losses const *losses, FILE *out)
{
    print_note(losses->dropped, "row",
               "dropped from the trace, not from these totals; see YAC_PAK_TRACE_CAPACITY, "
               "_WRITE_MODE and _MAX_BYTES",
               out);
    print_note(losses->filtered, "event", "filtered out of the trace by the settings", out);
    print_note(losses->refused, "call", "refused with an error and not recorded", out);
    print_note(losses->failed_writers, "rank", "failed to write the trace", out);
    print_note(losses->unwritten_ranks, "rank", "left out of the trace by the stride", out);
    print_note(losses->omitted_paths, "call path",
               "of single ranks left out of this report, for lack of room; give all ranks the "
               "same timer names",
               out);
}

static void print_steps(struct pak_path_stats const *component, FILE *out)
{
    struct pak_step_summary const *const steps = &component->steps;
    struct pak_throughput const speed = pak_throughput_of(component);
    if (steps->count == 0)
        return;
    (void)fprintf(out, "%" PRIu64 " step%s", steps->count, plural(steps->count));
    if (speed.years_per_day <= 0) {
        (void)fputs("; the model's speed needs two with rising ISO 8601 dates\n", out);
        return;
    }
    (void)fprintf(out,
                  "; %.6g simulated years per day; %.6g core-hours per simulated year on %" PRId64
                  " core%s\n",
                  speed.years_per_day, speed.core_hours_per_year, component->cores,
                  plural((uint64_t)component->cores));
    if (steps->model_time.is_assumed)
        (void)fprintf(out,
                      "note: the calendar is assumed to be %s; set the metadata key calendar\n",
                      pak_calendar_names[steps->model_time.calendar]);
}

static bool print_name(char const *before, char const *name, FILE *out)
{
    char *const printable = pak_printable_name(name);
    if (printable)
        (void)fprintf(out, "%s%s", before, printable);
    free(printable);
    return printable != NULL;
}

static bool print_component(struct table const *table, int component)
{
    struct pak_profile const *const profile = table->profile;
    struct pak_profile_node const *const top = &profile->nodes[component];
    FILE *const out = table->out;
    if (!print_name("\ncomponent ", top->name, out))
        return false;
    (void)fprintf(out, ": %" PRId64 " rank%s, %.6f s\n", top->stats.ranks,
                  plural((uint64_t)top->stats.ranks), seconds(top->stats.max));
    print_steps(&top->stats, out);

    if (top->first_child == PAK_NO_NODE)
        (void)fputs("no timers\n", out);
    else
        (void)fprintf(out, "%-*s %10s %6s %12s %12s %12s %7s %12s %8s%s\n", table->name_width,
                      "timer", "calls", "ranks", "min", "mean", "max", "slowest", "excl. mean",
                      "max/mean", mpi_titles(profile, component));
    for (int node = component; (node = pak_profile_next(profile, node)) != PAK_NO_NODE;)
        print_timer(&profile->nodes[node], table->labels.by_node[node], table->name_width, out);
    print_losses(&top->stats.losses, out);
    return true;
}

/* Each shortened name once, in full. */
static bool print_legend(struct table const *table)
{
    struct pak_profile told = {0};
    bool ok = true;
    for (int i = 0; ok && i < table->labels.count; i++) {
        if (!table->labels.is_altered[i])
            continue;
        char const *const label = table->labels.by_node[i] + strspn(table->labels.by_node[i], " ");
        int const known = told.count;
        ok = pak_profile_child(&told, PAK_NO_NODE, label) != PAK_NO_NODE;
        if (told.count == known)
            continue;
        (void)fprintf(table->out, "%s%s", known ? "" : "\n", label);
        ok = print_name(" = ", table->profile->nodes[i].name, table->out);
        (void)fputc('\n', table->out);
    }
    pak_profile_destroy(&told);
    return ok;
}

bool pak_report_print_tables(struct pak_profile const *profile, int width, FILE *out)
{
    struct table table = {.profile = profile, .out = out};
    bool ok = pak_labels_make(&table.labels, profile, width);
    table.name_width = name_column_width(&table.labels, width);
    PAK_FOR_EACH_COMPONENT (component, profile)
        ok = ok && print_component(&table, component);
    ok = ok && print_legend(&table);
    pak_labels_destroy(&table.labels);
    return ok;
}
