#include "report/render.h"

#include "format/escape.h"
#include "record/names.h"

#include <inttypes.h>

/* A wider name gets a line of its own, and deeper levels are numbered, not indented. */
enum { MIN_NAME_WIDTH = 16, MAX_NAME_WIDTH = 48, MAX_INDENT_LEVELS = 16 };

/* Prints, unless `out` is NULL, on one line; returns the width in characters. */
static int print_name(char const *name, FILE *out)
{
    char valid[PAK_CELL_BYTES(PAK_MAX_NAME_BYTES)];
    char const *const end = pak_put_utf8(valid, name, strnlen(name, PAK_MAX_NAME_BYTES));
    int width = 0;
    for (char const *at = valid; at < end; at++) {
        unsigned char const byte = (unsigned char)*at;
        bool const is_control = byte < ' ' || byte == 0x7f;
        if (out)
            (void)(is_control ? fprintf(out, "\\x%02x", byte) : fputc(byte, out));
        width += is_control ? 4 : (byte & 0xC0) != 0x80;
    }
    return width;
}

static int print_indented_name(struct pak_profile_node const *node, FILE *out)
{
    int const level = node->depth - 1;
    char indent[2 * MAX_INDENT_LEVELS + 16];
    int const width =
        level <= MAX_INDENT_LEVELS
            ? snprintf(indent, sizeof indent, "%*s", 2 * level, "")
            : snprintf(indent, sizeof indent, "%*s[%d] ", 2 * MAX_INDENT_LEVELS, "", level);
    if (out)
        (void)fputs(indent, out);
    return width + print_name(node->name, out);
}

static int name_column_width(struct pak_profile const *profile)
{
    int widest = MIN_NAME_WIDTH;
    for (int i = 0; i < profile->count; i++) {
        int const width =
            profile->nodes[i].depth ? print_indented_name(&profile->nodes[i], NULL) : 0;
        if (width > widest && width <= MAX_NAME_WIDTH)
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

static void print_timer(struct pak_profile_node const *node, int name_width, FILE *out)
{
    struct pak_path_stats const *const stats = &node->stats;
    int const width = print_indented_name(node, out);
    (void)fprintf(out, "%s%*s %10" PRIu64 " %6" PRId64, width > name_width ? "\n" : "",
                  width > name_width ? name_width : name_width - width, "", stats->calls,
                  stats->ranks);
    if (stats->ranks > 0)
        (void)fprintf(out, " %12.6f %12.6f %12.6f %7" PRId64 " %12.6f", seconds(stats->min),
                      seconds(pak_path_stats_mean(stats)), seconds(stats->max), stats->slowest_rank,
                      seconds(pak_path_stats_exclusive_mean(stats)));
    if (pak_path_stats_imbalance(stats) > 0)
        (void)fprintf(out, " %8.2f", pak_path_stats_imbalance(stats));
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
}

static void print_component(struct pak_profile const *profile, int component, int name_width,
                            FILE *out)
{
    struct pak_profile_node const *const top = &profile->nodes[component];
    (void)fputs("\ncomponent ", out);
    print_name(top->name, out);
    (void)fprintf(out, ": %" PRId64 " rank%s, %.6f s\n", top->stats.ranks,
                  plural((uint64_t)top->stats.ranks), seconds(top->stats.max));

    if (top->first_child == PAK_NO_NODE)
        (void)fputs("no timers\n", out);
    else
        (void)fprintf(out, "%-*s %10s %6s %12s %12s %12s %7s %12s %8s\n", name_width, "timer",
                      "calls", "ranks", "min", "mean", "max", "slowest", "excl. mean", "max/mean");
    for (int node = component; (node = pak_profile_next(profile, node)) != PAK_NO_NODE;)
        print_timer(&profile->nodes[node], name_width, out);
    print_losses(&top->stats.losses, out);
}

void pak_report_print(struct pak_timer_report const *report, FILE *out)
{
    int64_t const ranks = pak_report_ranks(report);
    (void)fputs("pak timer report: ", out);
    if (report->is_local)
        (void)fprintf(out, "this rank only (world rank %d), as MPI is finalized",
                      report->world_rank);
    else if (ranks < report->size)
        (void)fprintf(out, "only %" PRId64 " of %d ranks", ranks, report->size);
    else
        (void)fprintf(out, "%d rank%s", report->size, plural((uint64_t)report->size));
    (void)fputs("; seconds per rank\n", out);

    struct pak_profile const *const profile = &report->profile;
    int const name_width = name_column_width(profile);
    for (int component = pak_profile_first_component(profile); component != PAK_NO_NODE;
         component = profile->nodes[component].next_sibling)
        print_component(profile, component, name_width, out);
}
