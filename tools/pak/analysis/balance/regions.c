#include "analysis/balance/regions.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

enum { LEAST_CALLS_PER_RANK = 1000 };
static double const longest_mean = 10e-6;

struct sums {
    int64_t calls, ranks;
    double nanoseconds;
    int last_rank;
};

struct summary_region_tally {
    struct sums rows, totals;
};

static struct summary_region_tally *tally_of(struct summary_regions *regions,
                                             char const *pooled_name)
{
    size_t number = 0;
    if (pak_number(&regions->index, &(struct pak_key){.texts = {pooled_name}}, &number))
        regions->tallies = pak_grow(regions->tallies, number, sizeof *regions->tallies);
    return &regions->tallies[number];
}

void summary_regions_add_row(struct summary_regions *regions, struct pak_pool *pool,
                             struct pak_row const *row, int rank)
{
    struct summary_region_tally *const tally =
        tally_of(regions, pak_pool_keep(pool, row->name.text, row->name.length));
    tally->rows.ranks += tally->rows.calls == 0 || tally->rows.last_rank != rank;
    tally->rows.last_rank = rank;
    tally->rows.calls++;
    tally->rows.nanoseconds += (double)row->duration;
}

void summary_regions_add_timers(struct summary_regions *regions,
                                struct pak_read_totals const *totals, int rank)
{
    for (size_t i = 0; i < totals->timer_count; i++) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        if (timer->calls <= 0)
            continue;
        struct summary_region_tally *const tally = tally_of(regions, timer->name);
        tally->totals.ranks += tally->totals.calls == 0 || tally->totals.last_rank != rank;
        tally->totals.last_rank = rank;
        pak_add_figure(&tally->totals.calls, timer->calls);
        tally->totals.nanoseconds += (double)pak_max(timer->inclusive, 0);
    }
}

PAK_DEFINE_ORDER(by_calls, summary_region, PAK_BY_FALLING(calls) || PAK_BY_TEXT(name))

static void consider(struct pak_summary *summary, char const *name,
                     struct summary_region_tally const *tally)
{
    struct summary_coverage const *const coverage = &summary->coverage;
    bool const has_totals = tally->totals.calls >= tally->rows.calls;
    struct sums const *const sums = has_totals ? &tally->totals : &tally->rows;
    double const mean = sums->nanoseconds / PAK_SECOND / (double)sums->calls;
    if (sums->calls < LEAST_CALLS_PER_RANK * sums->ranks || mean >= longest_mean)
        return;
    bool const has_all_ranks = coverage->measured == coverage->ranks && !coverage->unfinished;
    *PAK_APPEND(summary->short_regions, summary->short_region_count) =
        (struct summary_region){.name = name,
                                .calls = sums->calls,
                                .mean = mean,
                                .is_exact = has_totals ? has_all_ranks : coverage->is_complete,
                                .has_rows = tally->rows.calls > 0};
}

void summary_find_short_regions(struct pak_summary *summary, struct summary_regions *regions)
{
    for (size_t i = 0; i < regions->index.count; i++)
        consider(summary, regions->index.keys[i].texts[0], &regions->tallies[i]);
    PAK_SORT(summary->short_regions, summary->short_region_count, by_calls);
    pak_numbering_free(&regions->index);
    free(regions->tallies);
}
