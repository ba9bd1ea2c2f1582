/* Turns the summary's notable figures into sentences. */
#include "analysis/balance/causes/causes.h"
#include "analysis/balance/stages.h"
#include "format/row.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/text.h"

#include <inttypes.h>

/* Shares of the run time below which a wait, or jitter, is not worth a sentence. */
static double const notable_waiting = 0.02;
static double const notable_jitter = 0.05;

/* Gives the finding's place, to be filled in. */
#define STATE(summary, kind, ...) add_finding((summary), (kind), pak_format(__VA_ARGS__))

static struct summary_place *add_finding(struct pak_summary *summary, char const *kind, char *text)
{
    struct summary_finding *const finding = PAK_APPEND(summary->findings, summary->finding_count);
    finding->kind = kind;
    finding->text = text;
    return &finding->place;
}

/* Four digits, but no exponent for a run of hours. */
static char const *duration(double seconds)
{
    return seconds < 9999.5 ? pak_phrase("%.4g s", seconds) : pak_phrase("%.0f s", seconds);
}

static char const *about(bool is_exact)
{
    return is_exact ? "" : "about ";
}

static void state_coverage(struct pak_summary *summary)
{
    struct summary_coverage const *const coverage = &summary->coverage;
    if (coverage->measured < coverage->ranks)
        STATE(summary, "coverage",
              "Only %" PRId64 " of %" PRId64 " ranks are covered: the stride left out %" PRId64
              ", and %" PRId64 " left no figures. Counts and sums are not the whole run's.",
              coverage->measured, coverage->ranks, coverage->left_out, coverage->missing);
    if (coverage->unfinished > 0)
        STATE(summary, "coverage",
              "%" PRId64 " rank%s did not finish, so the figures end where the files do.%s",
              coverage->unfinished, pak_plural(coverage->unfinished),
              summary->is_stuck ? " They include a long wait that never ended: see pak hang." : "");
    if (coverage->dropped > 0)
        STATE(summary, "coverage",
              "The traces lack %" PRId64 " of %.0f rows. From %.3f s to %.3f s there are only "
              "totals for them. Times and counts come from the totals, "
              "but waiting and jitter per exchange cover only the matched ones.",
              coverage->dropped, (double)coverage->dropped + (double)coverage->rows,
              pak_seconds(coverage->only_totals.from), pak_seconds(coverage->only_totals.to))
            ->stretch = coverage->only_totals;
    if (coverage->untotalled > 0)
        STATE(summary, "coverage",
              "The totals lack %" PRId64 " event%s, as a thread had too many fields or peers.",
              coverage->untotalled, pak_plural(coverage->untotalled));
    if (coverage->damaged > 0)
        STATE(summary, "coverage", "Damaged lines or files were skipped: %" PRId64 ".",
              coverage->damaged);
}

static char const *longest_part(struct summary_wait const *wait)
{
    struct summary_field const *const field = wait->parts[0].field;
    if (!field)
        return "";
    return pak_phrase(" It spends %s of that in the %s of %s%s.", duration(wait->parts[0].seconds),
                      pak_event_type_name((int)field->type), field->name,
                      field->open > 0 ? ", including a call that has not ended" : "");
}

static void state_waiting(struct pak_summary *summary, struct summary_component const *component)
{
    double const waiting = pak_spread_mean(&component->waiting);
    if (component->wait_count == 0 || waiting < notable_waiting * summary->run_time)
        return;
    struct summary_wait const *const wait = component->waits;
    char *const names = summary_partner_names(wait->partners);
    *STATE(summary, "waiting", "%s waits %s%s (%.0f %% of the run)%s for %s.%s", component->name,
           about(component->is_exact), duration(waiting), 100 * waiting / summary->run_time,
           component->wait_count == 1 ? "" : pak_phrase(", %s of it", duration(wait->seconds)),
           names, longest_part(wait)) =
        (struct summary_place){component->name, wait->parts[0].field, .times = component->waiting};
    free(names);
}

static void state_doubt(struct pak_summary *summary, struct summary_component const *component)
{
    double const seconds = summary_unattributed(component);
    if (summary_is_in_doubt(summary, component))
        STATE(summary, "waiting",
              "%s spends %s (%.0f %% of the run) in waits that count as computing, as only the "
              "dropped rows could tell for whom. A shorter run in the mode live keeps them.",
              component->name, duration(seconds), 100 * seconds / summary->run_time)
            ->component = component->name;
}

static void state_coupling_cost(struct pak_summary *summary)
{
    if (!isnan(summary->coupling_cost))
        STATE(summary, "coupling_cost",
              "The coupling cost is %s%.1f %%: that share of all ranks' time is not computing.",
              about(summary->is_exact), 100 * summary->coupling_cost);
    else if (summary->field_count > 0 && summary->coverage.measured < summary->coverage.ranks)
        STATE(summary, "coupling_cost", "%s",
              "The coupling cost and the best split are unknown, as some ranks belong to no "
              "component that left figures.");
}

static void state_jitter(struct pak_summary *summary)
{
    struct summary_field const *worst = NULL;
    for (size_t i = 0; i < summary->field_count; i++)
        if (summary->fields[i].jitter >
            (worst ? worst->jitter : notable_jitter * summary->run_time))
            worst = &summary->fields[i];
    if (worst)
        *STATE(summary, "jitter",
               "The ranks of %s reach the %s of %s %s apart on average (%s over %" PRId64
               " of %" PRId64 " exchanges): their work is uneven.",
               worst->component, pak_event_type_name((int)worst->type), worst->name,
               duration(worst->jitter / (double)worst->matched), duration(worst->jitter),
               worst->matched, worst->exchange_count) =
            (struct summary_place){worst->component, worst, .times = worst->seconds};
}

static void state_mpi(struct pak_summary *summary)
{
    struct summary_efficiency const *const mpi = &summary->mpi;
    if (!isnan(mpi->parallel))
        STATE(summary, "mpi",
              "Parallel efficiency is %s%.1f %%: load balance %.1f %% times communication "
              "efficiency %.1f %%. Rank %d spends longest outside MPI.",
              about(mpi->is_exact), 100 * mpi->parallel, 100 * mpi->load_balance,
              100 * mpi->communication, mpi->outside.max_rank)
            ->times = mpi->outside;
}

static char *list_sizes(struct pak_summary const *summary)
{
    char *list = NULL;
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component const *const component = &summary->components[i];
        if (component->advised_size == component->size)
            continue;
        pak_append(&list, "%s%s %" PRId64 " rank%s (now %" PRId64 ")", list ? ", " : "",
                   component->name, component->advised_size, pak_plural(component->advised_size),
                   component->size);
    }
    return list;
}

static void state_split(struct pak_summary *summary)
{
    struct summary_split const *const split = &summary->split;
    char *const sizes = split->is_known ? list_sizes(summary) : NULL;
    if (sizes)
        STATE(summary, "split",
              "Give %s. The run should then take %s instead of %s, %.0f %% less, if %s.", sizes,
              duration(split->run_time), duration(summary->run_time), 100 * split->gain,
              summary_split_assumption(split));
    else if (split->is_known)
        STATE(summary, "split", "Keep the split: moving ranks would gain under 2 %%, if %s.",
              summary_split_assumption(split));
    free(sizes);
}

/* A timer without rows is taken to be filtered already, unless its rows may have been dropped. */
static void state_short_regions(struct pak_summary *summary)
{
    struct summary_coverage const *const coverage = &summary->coverage;
    struct summary_region const *first = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < summary->short_region_count; i++)
        if (summary->short_regions[i].has_rows || (coverage->dropped && !coverage->filtered)) {
            first = first ? first : &summary->short_regions[i];
            count++;
        }
    if (first)
        STATE(summary, "filter",
              "Filter %" PRId64 " short, frequent region%s, such as %s (%s%" PRId64
              " calls of %.0f ns): pak summary --write-filter FILE.",
              count, pak_plural(count), first->name, first->is_exact ? "" : "at least ",
              first->calls, 1e9 * first->mean)
            ->region = first->name;
}

void summary_state_findings(struct pak_summary *summary, struct run_workloads *workloads)
{
    state_coverage(summary);
    summary_state_causes(summary, workloads);
    for (size_t i = 0; i < summary->component_count; i++) {
        state_waiting(summary, &summary->components[i]);
        state_doubt(summary, &summary->components[i]);
    }
    state_coupling_cost(summary);
    state_jitter(summary);
    state_mpi(summary);
    state_split(summary);
    state_short_regions(summary);
    summary_state_unmatched_rules(summary);
}
