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

/* With three digits and a unit, since calls take from nanoseconds to hours. */
static void print_duration(pak_ns_t time, int width, FILE *out)
{
    static char const *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)time;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < PAK_COUNT_OF(units); unit++)
        value /= 1000;
    int const decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    (void)fprintf(out, " %*.*f%s", width - (int)strlen(units[unit]), decimals, value, units[unit]);
}

#define EXTREMES_HEADING " shortest longest"

static void print_extremes(struct pak_extremes const *extremes, FILE *out)
{
    if (!extremes->exist)
        return;
    print_duration(extremes->shortest, (int)strlen("shortest"), out);
    print_duration(extremes->longest, (int)strlen("longest"), out);
}

/* It has a line of its own, under the ranks' min, mean and max. */
static void print_spread(struct pak_thread_spread const *threads, int name_width, FILE *out)
{
    if (threads->most < 2)
        return;
    char label[48];
    (void)snprintf(label, sizeof label, "(each of %" PRId64 " threads)", threads->most);
    (void)fprintf(out, "%*s %12.6f %12.6f %12.6f\n", name_width + (int)strlen("      calls  ranks"),
                  label, pak_seconds(threads->min), pak_seconds(pak_thread_spread_mean(threads)),
                  pak_seconds(threads->max));
}

static void print_label(char const *label, int name_width, FILE *out)
{
    int const width = pak_text_width(label);
    (void)fprintf(out, "%s%s%*s", label, width > name_width ? "\n" : "",
                  width > name_width ? name_width : name_width - width, "");
}

static void print_timer(struct pak_profile_node const *node, char const *label, int name_width,
                        int mpi_width, FILE *out)
{
    struct pak_path_stats const *const stats = &node->stats;
    print_label(label, name_width, out);
    (void)fprintf(out, " %10" PRIu64 " %6" PRId64, stats->calls, stats->ranks);
    if (stats->ranks > 0)
        (void)fprintf(out, " %12.6f %12.6f %12.6f %7" PRId64 " %12.6f", pak_seconds(stats->min),
                      pak_seconds(pak_path_stats_mean(stats)), pak_seconds(stats->max),
                      stats->slowest_rank, pak_seconds(pak_path_stats_exclusive_mean(stats)));
    if (pak_path_stats_imbalance(stats) > 0)
        (void)fprintf(out, " %8.2f", pak_path_stats_imbalance(stats));
    else if (stats->extremes.exist)
        (void)fprintf(out, " %8s", "");
    if (shows_mpi(stats))
        (void)fprintf(out, " %12.6f %12.6f", pak_seconds(pak_path_stats_mpi_mean(stats)),
                      pak_seconds(pak_path_stats_work_mean(stats)));
    else if (stats->extremes.exist)
        (void)fprintf(out, "%*s", mpi_width, "");
    print_extremes(&stats->extremes, out);
    if (stats->running > 0)
        (void)fprintf(out, "  (running on %" PRId64 ")", stats->running);
    (void)fputc('\n', out);
    print_spread(&stats->threads, name_width, out);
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

static void print_interruptions(struct pak_path_stats const *component, FILE *out)
{
    struct pak_rank_times const *const reset = &component->reset;
    struct pak_rank_times const *const paused = &component->paused;
    if (reset->ranks > 0)
        (void)fprintf(out,
                      "note: on %" PRId64 " rank%s the timers count since pak_reset, %s%.6f s "
                      "after the start\n",
                      reset->ranks, plural((uint64_t)reset->ranks),
                      reset->ranks > 1 ? "at most " : "", pak_seconds(reset->max));
    if (paused->ranks > 0)
        (void)fprintf(out,
                      "note: on %" PRId64 " rank%s the timers were paused for %s%.6f s of the run, "
                      "which they leave out\n",
                      paused->ranks, plural((uint64_t)paused->ranks),
                      paused->ranks > 1 ? "at most " : "", pak_seconds(paused->max));
}

static void print_overhead(struct pak_path_stats const *component, FILE *out)
{
    struct pak_rank_times const *const overhead = &component->overhead;
    if (overhead->max == 0 || component->inclusive_sum <= 0)
        return;
    pak_ns_t const mean = pak_rank_times_mean(overhead);
    (void)fprintf(out, "pak's own overhead: about %.6f s a rank (%.2f %%)", pak_seconds(mean),
                  100 * (double)mean * (double)component->ranks / component->inclusive_sum);
    if (overhead->ranks > 1)
        (void)fprintf(out, ", at most %.6f s", pak_seconds(overhead->max));
    (void)fputc('\n', out);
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
                  plural((uint64_t)top->stats.ranks), pak_seconds(top->stats.max));
    print_steps(&top->stats, out);

    char const *const mpi = mpi_titles(profile, component);
    if (top->first_child == PAK_NO_NODE)
        (void)fputs("no timers\n", out);
    else
        (void)fprintf(out, "%-*s %10s %6s %12s %12s %12s %7s %12s %8s%s" EXTREMES_HEADING "\n",
                      table->name_width, "timer", "calls", "ranks", "min", "mean", "max", "slowest",
                      "excl. mean", "max/mean", mpi);
    for (int node = component; (node = pak_profile_next(profile, node)) != PAK_NO_NODE;)
        print_timer(&profile->nodes[node], table->labels.by_node[node], table->name_width,
                    (int)strlen(mpi), out);
    print_overhead(&top->stats, out);
    print_interruptions(&top->stats, out);
    print_losses(&top->stats.losses, out);
    return true;
}

/* A thread's heading and a path that it has not run itself have no figures. */
static void print_thread_row(struct table const *table, int index)
{
    struct pak_profile_node const *const node = &table->profile->nodes[index];
    struct pak_path_stats const *const stats = &node->stats;
    FILE *const out = table->out;
    if (node->depth == 1 || stats->ranks == 0) {
        (void)fprintf(out, "%s\n", table->labels.by_node[index]);
        return;
    }
    print_label(table->labels.by_node[index], table->name_width, out);
    (void)fprintf(out, " %10" PRIu64 " %12.6f %12.6f", stats->calls, pak_seconds(stats->max),
                  pak_seconds(pak_path_stats_exclusive_mean(stats)));
    print_extremes(&stats->extremes, out);
    (void)fputs(stats->running > 0 ? "  (running)\n" : "\n", out);
}

static bool print_threads(struct table const *table, int component)
{
    struct pak_profile_node const *const top = &table->profile->nodes[component];
    if (!print_name("\nthreads of component ", top->name, table->out))
        return false;
    (void)fprintf(table->out, "\n%-*s %10s %12s %12s" EXTREMES_HEADING "\n", table->name_width,
                  "timer", "calls", "inclusive", "exclusive");
    for (int node = component; (node = pak_profile_next(table->profile, node)) != PAK_NO_NODE;)
        print_thread_row(table, node);
    print_note(top->stats.losses.omitted_paths, "row", "left out of this table, for lack of room",
               table->out);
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

static bool print_tables(struct pak_profile const *profile, int width, FILE *out,
                         bool (*print)(struct table const *, int component))
{
    struct table table = {.profile = profile, .out = out};
    bool ok = pak_labels_make(&table.labels, profile, width);
    table.name_width = name_column_width(&table.labels, width);
    PAK_FOR_EACH_COMPONENT (component, profile)
        ok = ok && print(&table, component);
    ok = ok && print_legend(&table);
    pak_labels_destroy(&table.labels);
    return ok;
}

bool pak_report_print_tables(struct pak_profile const *profile, int width, FILE *out)
{
    return print_tables(profile, width, out, print_component);
}

bool pak_report_print_thread_tables(struct pak_profile const *threads, int width, FILE *out)
{
    return threads->count == 0 || print_tables(threads, width, out, print_threads);
}
