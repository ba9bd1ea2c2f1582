#include "format/row.h"
#include "render/summary.h"
#include "render/table.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LINE_WIDTH = 96, SHARE_WIDTH = 7 };

static void add_share(struct pak_table *table, double share)
{
    if (isnan(share))
        pak_table_cell(table, "-");
    else
        pak_table_cell(table, "%.1f %%", 100 * share);
}

static void print_table(struct pak_table *table, char const *heading, FILE *out)
{
    if (table->count > table->column_count)
        fprintf(out, "\n%s%s%s\n", pak_style(out, PAK_BOLD), heading, pak_style(out, PAK_PLAIN));
    pak_table_finish(table, "  ", out);
}

/* A figure stays with its unit, and a rank's number where a search for "rank 3" finds it. */
static bool may_break_at(char const *line, char const *at)
{
    if (*at != ' ')
        return false;
    char const *word = at;
    while (word > line && word[-1] != ' ')
        word--;
    bool const is_unit = at[1] == '%' || (at[1] == 's' && strchr(" ,.", at[2]));
    return !is_unit && !pak_starts_with(word, "rank ") && !pak_starts_with(word, "ranks ");
}

static void print_wrapped(char const *text, FILE *out)
{
    char *const copy = pak_format("%s", text);
    char const *lead = "- ";
    for (char *line = copy; line; lead = "  ") {
        char *blank = NULL;
        if (strlen(line) > LINE_WIDTH)
            for (char *at = line + 1; *at && (at <= line + LINE_WIDTH || !blank); at++)
                blank = may_break_at(line, at) ? at : blank;
        if (blank)
            *blank = '\0';
        fprintf(out, "%s%s\n", lead, pak_safe_text(line, 0));
        line = blank ? blank + 1 : NULL;
    }
    free(copy);
}

static void add_part_of(struct pak_table *table, int64_t part, int64_t whole)
{
    if (part == whole)
        pak_table_cell(table, "%" PRId64, whole);
    else
        pak_table_cell(table, "%" PRId64 " of %" PRId64, part, whole);
}

static void add_waits(struct pak_table *table, struct summary_component const *component)
{
    char *list = pak_format("%s", component->wait_count ? "" : "-");
    for (size_t i = 0; i < component->wait_count; i++) {
        char *const names = summary_partner_names(component->waits[i].partners);
        pak_append(&list, "%s%s %.6f", i ? "; " : "", names, component->waits[i].seconds);
        free(names);
    }
    pak_table_cell(table, "%s", list);
    free(list);
}

static void add_time_columns(struct pak_table *table, char const *title, bool has_spread)
{
    char const *const titles[] = {title, has_spread ? "mean" : "seconds", "min", "max", "rank"};
    for (size_t i = 0; i < (has_spread ? PAK_COUNT_OF(titles) : 2); i++)
        pak_table_column(table, titles[i], i == 0 ? SHARE_WIDTH : 0);
}

/* A sample stands for milliseconds, so more decimals would say nothing. */
static void add_times(struct pak_table *table, struct pak_spread const *times, double sampled)
{
    add_share(table, times->sum / sampled);
    pak_table_cell(table, "%.3f", pak_spread_mean(times));
    if (times->count == 1)
        return;
    pak_table_cell(table, "%.3f", times->min);
    pak_table_cell(table, "%.3f", times->max);
    if (times->max > 0)
        pak_table_cell(table, "%d", times->max_rank);
    else
        pak_table_cell(table, "-");
}

static void print_functions(struct pak_sampled_component const *component, unsigned details,
                            FILE *out)
{
    int64_t const ranks = component->sampled.count;
    size_t const shown = summary_functions_shown(component, details);
    struct pak_table table = {0};
    add_time_columns(&table, "self", ranks > 1);
    add_time_columns(&table, "total", ranks > 1);
    pak_table_column(&table, "<function", 0);
    for (size_t i = 0; i < shown; i++) {
        add_times(&table, &component->functions[i].self, component->sampled.sum);
        add_times(&table, &component->functions[i].total, component->sampled.sum);
        pak_table_cell(&table, "%s", component->functions[i].function->label);
    }
    bool const is_named = pak_is_named(component->name);
    fprintf(out, "\n%sHottest functions%s%s: CPU seconds per rank%s\n", pak_style(out, PAK_BOLD),
            is_named ? " of " : "", is_named ? pak_safe_text(component->name, 0) : "",
            pak_style(out, PAK_PLAIN));
    pak_table_finish(&table, "  ", out);
    if (shown < component->function_count)
        fprintf(out, "and %zu more: see --functions\n", component->function_count - shown);
    fprintf(out, "%" PRId64 " sample%s on %" PRId64 " rank%s cover %.3f of %.3f CPU seconds.\n",
            component->count, pak_plural(component->count), ranks, pak_plural(ranks),
            component->sampled.sum, pak_sampled_cpu(component));
}

static void print_samples(struct pak_samples const *samples, unsigned details, FILE *out)
{
    for (size_t i = 0; i < samples->component_count; i++)
        print_functions(&samples->components[i], details, out);
    for (size_t i = 0; i < samples->note_count; i++)
        print_wrapped(samples->notes[i], out);
}

static void print_components(struct pak_summary const *summary, FILE *out)
{
    struct pak_table table =
        PAK_TABLE("<component", "ranks", "elapsed", "computing", "waiting", "share", "<waits for");
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component const *const component = &summary->components[i];
        pak_table_cell(&table, "%s", component->name);
        add_part_of(&table, component->elapsed.count, component->size);
        pak_table_seconds(&table, pak_spread_mean(&component->elapsed));
        pak_table_seconds(&table, pak_spread_mean(&component->computing));
        pak_table_seconds(&table, pak_spread_mean(&component->waiting));
        add_share(&table, component->waiting.sum / component->elapsed.sum);
        add_waits(&table, component);
    }
    print_table(&table,
                summary->is_exact ? "Components: seconds of the mean rank"
                                  : "Components: seconds of the mean rank, estimated",
                out);
}

static bool is_namesake(struct summary_field const *a, struct summary_field const *b)
{
    return a->component == b->component && a->name == b->name && a->type == b->type;
}

/* The grid and put_idx are shown only where they tell rows apart. */
static void add_field_label(struct pak_table *table, struct pak_summary const *summary, size_t i)
{
    struct summary_field const *const field = &summary->fields[i];
    bool const is_ambiguous = (i > 0 && is_namesake(field, field - 1)) ||
                              (i + 1 < summary->field_count && is_namesake(field, field + 1));
    char const *const type = pak_event_type_name((int)field->type);
    pak_table_cell(table, "%s", field->component);
    bool const shows_grid = is_ambiguous && field->grid[0];
    pak_table_cell(table, "%s%s%s", field->name, shows_grid ? " on " : "",
                   shows_grid ? field->grid : "");
    if (is_ambiguous && field->put_idx >= 0)
        pak_table_cell(table, "%s %" PRId64, type, field->put_idx);
    else
        pak_table_cell(table, "%s", type);
}

static void print_fields(struct pak_summary const *summary, FILE *out)
{
    struct pak_table table = PAK_TABLE("<component", "<field", "<type", "ranks", "calls", "mean",
                                       "max", "exchanges", "waiting", "jitter");
    for (size_t i = 0; i < summary->field_count; i++) {
        struct summary_field const *const field = &summary->fields[i];
        if (field->type == PAK_EVENT_TYPE_UPDATE)
            continue;
        add_field_label(&table, summary, i);
        pak_table_cell(&table, "%" PRId64, field->seconds.count);
        pak_table_cell(&table, "%" PRId64, field->calls);
        pak_table_seconds(&table, pak_spread_mean(&field->seconds));
        pak_table_seconds(&table, field->seconds.max);
        add_part_of(&table, field->matched, field->exchange_count);
        pak_table_seconds(&table, field->waiting);
        pak_table_seconds(&table, field->jitter);
    }
    print_table(&table, "Fields: seconds per rank; waiting and jitter summed over the exchanges",
                out);
}

static void print_exchanges(struct pak_summary const *summary, FILE *out)
{
    struct pak_table table =
        PAK_TABLE("<component", "<field", "<type", "number", "start", "waiting", "jitter");
    for (size_t i = 0; i < summary->field_count; i++) {
        struct summary_field const *const field = &summary->fields[i];
        for (size_t j = 0; j < field->exchanges_kept; j++) {
            if (!summary_is_matched(field, j))
                continue;
            add_field_label(&table, summary, i);
            pak_table_cell(&table, "%" PRId64, field->first_exchange + (int64_t)j + 1);
            pak_table_seconds(&table, pak_seconds(field->exchanges[j].earliest_start));
            pak_table_seconds(&table, summary_exchange_waiting(&field->exchanges[j]));
            pak_table_seconds(&table, summary_exchange_jitter(&field->exchanges[j]));
        }
    }
    print_table(&table, "Exchanges: seconds", out);
}

static void add_efficiency(struct pak_table *table, char const *name, int64_t size,
                           struct summary_efficiency const *mpi)
{
    if (mpi->outside.count == 0)
        return;
    pak_table_cell(table, "%s", name);
    add_part_of(table, mpi->outside.count, size);
    pak_table_seconds(table, pak_spread_mean(&mpi->outside));
    pak_table_seconds(table, mpi->outside.max);
    add_share(table, mpi->load_balance);
    add_share(table, mpi->communication);
    add_share(table, mpi->parallel);
}

static void print_efficiencies(struct pak_summary const *summary, FILE *out)
{
    struct pak_table table = PAK_TABLE("<component", "ranks", "mean", "max", "load balance",
                                       "communication", "parallel");
    for (size_t i = 0; i < summary->component_count; i++)
        add_efficiency(&table, summary->components[i].name, summary->components[i].size,
                       &summary->components[i].mpi);
    if (summary->component_count > 1)
        add_efficiency(&table, "(all)", summary->coverage.ranks, &summary->mpi);
    print_table(&table, "MPI: seconds outside it, and efficiencies", out);
}

static void add_site(struct pak_table *table, struct summary_sites const *sites, size_t i)
{
    struct summary_site const *const row = &sites->rows[i];
    add_share(table, summary_site_share(sites, i));
    pak_table_seconds(table, pak_spread_mean(&row->seconds));
    pak_table_seconds(table, row->seconds.min);
    pak_table_seconds(table, row->seconds.max);
    pak_table_cell(table, "%d", row->seconds.max_rank);
    pak_table_cell(table, "%" PRId64, row->seconds.count);
    pak_table_cell(table, "%" PRId64, row->calls);
    pak_table_cell(table, "%" PRId64, row->bytes);
    pak_table_cell(table, "%s", row->site->function);
    if (row->open > 0)
        pak_table_cell(table, "%s, open on %" PRId64, row->site->place, row->open);
    else
        pak_table_cell(table, "%s", row->site->place);
}

/* Gives each reason once. `told` holds those given so far. */
static void print_why_no_line(struct pak_call_site const *site, struct pak_pool *told, FILE *out)
{
    size_t const known = told->count;
    if (site->location && site->location->why[0])
        pak_pool_text(told, site->location->why);
    if (told->count > known)
        print_wrapped(pak_phrase("Sites lack their lines: %s.", site->location->why), out);
}

static void print_sites_of(struct summary_component const *component, bool is_alone,
                           unsigned details, struct pak_pool *told, FILE *out)
{
    struct summary_sites const *const sites = &component->sites;
    size_t const shown = summary_sites_shown(sites, details);
    struct pak_table table = PAK_TABLE("share", "mean", "min", "max", "rank", "ranks", "calls",
                                       "bytes", "<function", "<called in");
    for (size_t i = 0; i < shown; i++)
        add_site(&table, sites, i);
    print_table(&table,
                pak_phrase("MPI call sites%s%s: seconds per rank%s", is_alone ? "" : " of ",
                           is_alone ? "" : pak_safe_text(component->name, 0),
                           sites->is_exact ? "" : ", as far as the files show"),
                out);
    if (shown < sites->count)
        fprintf(out, "and %zu more: see --sites\n", sites->count - shown);
    if (sites->age > 0)
        print_wrapped(pak_phrase("These figures are up to %.2f s older than the other totals, as a "
                                 "busy rank in flight mode writes them less often.",
                                 sites->age),
                      out);
    for (size_t i = 0; i < shown; i++)
        print_why_no_line(sites->rows[i].site, told, out);
}

static void print_sites(struct pak_summary const *summary, unsigned details, FILE *out)
{
    struct pak_pool told = {0};
    for (size_t i = 0; i < summary->component_count; i++)
        if (summary->components[i].sites.count > 0)
            print_sites_of(&summary->components[i], summary->component_count == 1, details, &told,
                           out);
    pak_pool_free(&told);
}

/* With `components` the ends are named; else they are ranks. */
static void add_flows(struct pak_table *table, struct summary_flow const *flows, size_t count,
                      struct summary_component const *components)
{
    for (size_t i = 0; i < count; i++) {
        int const ends[] = {flows[i].from, flows[i].to};
        for (size_t j = 0; j < 2; j++)
            if (components)
                pak_table_cell(table, "%s", ends[j] < 0 ? "(unknown)" : components[ends[j]].name);
            else
                pak_table_cell(table, "rank %d", ends[j]);
        pak_table_cell(table, "%" PRId64, flows[i].messages);
        pak_table_cell(table, "%" PRId64, flows[i].bytes);
    }
}

static void print_traffic(struct pak_summary const *summary, unsigned details, FILE *out)
{
    struct summary_traffic const *const traffic = &summary->traffic;
    size_t const shown = summary_pairs_shown(traffic, details);
    struct pak_table table = PAK_TABLE("<from", "<to", "messages", "bytes");
    add_flows(&table, traffic->components, traffic->component_count, summary->components);
    add_flows(&table, traffic->ranks, shown, NULL);
    print_table(&table,
                traffic->is_exact ? "Point-to-point traffic"
                                  : "Point-to-point traffic, as far as the files show",
                out);
    if (shown < traffic->rank_count)
        (void)fprintf(out, "and %zu lighter pairs of ranks: see --pairs\n",
                      traffic->rank_count - shown);
}

static void print_short_regions(struct pak_summary const *summary, FILE *out)
{
    struct pak_table table = PAK_TABLE("<region", "calls", "mean ns");
    for (size_t i = 0; i < summary->short_region_count; i++) {
        struct summary_region const *const region = &summary->short_regions[i];
        pak_table_cell(&table, "%s", region->name);
        pak_table_cell(&table, "%s%" PRId64, region->is_exact ? "" : "at least ", region->calls);
        pak_table_cell(&table, "%lld", llround(1e9 * region->mean));
    }
    print_table(&table, "Short, frequent regions", out);
}

void pak_summary_print(struct pak_summary const *summary, unsigned details, FILE *out)
{
    fprintf(out, "%sRun %s: %" PRId64 " rank%s, %.6f s%s\n", pak_style(out, PAK_BOLD),
            pak_safe_text(summary->run_id, 0), summary->coverage.ranks,
            pak_plural(summary->coverage.ranks), summary->run_time, pak_style(out, PAK_PLAIN));
    for (size_t i = 0; i < summary->finding_count; i++)
        print_wrapped(summary->findings[i].text, out);
    print_samples(&summary->samples, details, out);
    print_components(summary, out);
    print_fields(summary, out);
    if (details & SUMMARY_EACH_EXCHANGE)
        print_exchanges(summary, out);
    print_efficiencies(summary, out);
    print_sites(summary, details, out);
    print_traffic(summary, details, out);
    print_short_regions(summary, out);
    (void)fputc('\n', out);
    if (!pak_report_print(&summary->report, &(struct pak_report_options){0}, out))
        pak_out_of_memory();
}
