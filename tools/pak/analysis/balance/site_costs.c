#include "analysis/balance/site_costs.h"

#include "analysis/balance/stages.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

struct reading {
    struct site_costs *costs;
    struct pak_sites *sites;
    struct summary_component *component;
    struct pak_read_totals const *totals;
};

/* A line's copies are added up before the ranks are compared, so each site is described here.
 * Returns NULL for a call that lies outside the run. */
static struct site_share *share_of(struct reading const *reading, char const *function,
                                   int64_t address)
{
    if (!pak_call_lies_within_run(function))
        return NULL;
    struct site_costs *const costs = reading->costs;
    struct summary_sites *const list = &reading->component->sites;
    size_t const site = pak_sites_number_call(reading->sites, reading->totals, function, address);
    size_t const original = pak_sites_describe(reading->sites, site)->original;
    struct pak_key const key = {{reading->component->name}, {(int64_t)original}};
    size_t number = 0;
    if (pak_number(&costs->index, &key, &number)) {
        costs->shares = pak_grow(costs->shares, number, sizeof *costs->shares);
        costs->used = pak_grow(costs->used, number, sizeof *costs->used);
        costs->shares[number].row = list->count;
        PAK_APPEND(list->rows, list->count)->site = pak_sites_describe(reading->sites, original);
    }
    struct site_share *const share = &costs->shares[number];
    if (!share->is_used)
        costs->used[costs->used_count++] = number;
    share->is_used = true;
    return share;
}

static void add_finished_calls(struct reading const *reading, struct pak_read_site const *site)
{
    bool const has_figures = site->calls > 0 || site->bytes > 0;
    struct site_share *const share =
        has_figures ? share_of(reading, site->name, site->address) : NULL;
    if (!share)
        return;
    struct summary_site *const row = &reading->component->sites.rows[share->row];
    pak_add_figure(&share->time, site->seconds);
    pak_add_figure(&row->calls, site->calls);
    pak_add_figure(&row->bytes, site->bytes);
}

/* The polls of a loop have each finished, and so are in the totals. */
static void add_open_calls(struct reading const *reading, struct pak_snapshot const *pak)
{
    for (size_t i = 0; i < pak->stack_count; i++) {
        if (i > 0 && pak->open[i].thread == pak->open[i - 1].thread)
            continue;
        struct summary_open_call const call = summary_open_call(pak, pak->open[i].thread);
        if (!call.row || call.row->last_poll != PAK_NO_TIME)
            continue;
        struct site_share *const share = share_of(reading, call.row->name.text, call.row->site);
        if (!share)
            continue;
        pak_add_figure(&share->time, call.time);
        pak_add_figure(&reading->component->sites.rows[share->row].calls, 1);
        share->is_open = true;
    }
}

void site_costs_add_process(struct site_costs *costs, struct pak_sites *sites,
                            struct summary_component *component, struct pak_process const *process,
                            double elapsed)
{
    struct pak_snapshot const *const pak = process->preloaded;
    /* A release that counted no sites has open calls all the same, which alone would mislead. */
    if (!pak || pak->comments.totals.site_count == 0)
        return;
    struct reading const reading = {costs, sites, component, &pak->comments.totals};
    for (size_t i = 0; i < reading.totals->site_count; i++)
        add_finished_calls(&reading, &reading.totals->sites[i]);
    add_open_calls(&reading, pak);

    struct summary_sites *const list = &component->sites;
    for (size_t i = 0; i < costs->used_count; i++) {
        struct site_share *const share = &costs->shares[costs->used[i]];
        pak_spread_add(&list->rows[share->row].seconds, pak_seconds(share->time), process->rank);
        list->rows[share->row].open += share->is_open;
        *share = (struct site_share){.row = share->row};
    }
    costs->used_count = 0;
    double const age = pak_sites_age(reading.totals);
    list->ranks++;
    list->elapsed += fmax(elapsed - age, 0);
    list->age = fmax(list->age, age);
}

PAK_DEFINE_ORDER(by_cost, summary_site, PAK_BY_FALLING(seconds.sum) || PAK_BY_TEXT(site->phrase))

void site_costs_finish(struct site_costs *costs, struct pak_summary *summary)
{
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component *const component = &summary->components[i];
        struct summary_sites *const list = &component->sites;
        PAK_SORT(list->rows, list->count, by_cost);
        list->is_exact = list->ranks == component->size && component->unfinished == 0;
    }
    pak_numbering_free(&costs->index);
    free(costs->shares);
    free(costs->used);
}
