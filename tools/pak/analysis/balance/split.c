/* How the same ranks would best be shared among the coupled components. */
#include "analysis/balance/stages.h"

static double const least_gain = 0.02;

/* These two are shares of the run time. */
static double const overlap_tolerance = 0.02;
static double const least_turn = 0.05;

static double work_of(struct summary_component const *component)
{
    return pak_spread_mean(&component->computing) * (double)component->size;
}

/* The computing that the run has to wait for, with the advised sizes. */
static double critical_time(struct pak_summary const *summary, bool takes_turns)
{
    double time = 0;
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component const *const component = &summary->components[i];
        double const own = work_of(component) / (double)component->advised_size;
        if (component->is_coupled)
            time = takes_turns ? time + own : fmax(time, own);
    }
    return time;
}

/* Running side by side, the slowest needs a rank most; taking turns, the one that gains most. */
static double need_of(struct summary_component const *component, bool takes_turns)
{
    double const size = (double)component->advised_size;
    return work_of(component) / (takes_turns ? size * (size + 1) : size);
}

/* Giving out one rank at a time is optimal, as each further rank helps a component less. */
static void distribute_ranks(struct pak_summary *summary)
{
    bool const takes_turns = summary->split.takes_turns;
    int64_t spare = 0;
    for (size_t i = 0; i < summary->component_count; i++)
        if (summary->components[i].is_coupled) {
            spare += summary->components[i].size - 1;
            summary->components[i].advised_size = 1;
        }
    for (; spare > 0; spare--) {
        struct summary_component *neediest = NULL;
        for (size_t i = 0; i < summary->component_count; i++) {
            struct summary_component *const component = &summary->components[i];
            if (component->is_coupled &&
                (!neediest || need_of(component, takes_turns) > need_of(neediest, takes_turns)))
                neediest = component;
        }
        if (neediest)
            neediest->advised_size++;
    }
}

static void keep_sizes(struct pak_summary *summary)
{
    for (size_t i = 0; i < summary->component_count; i++)
        summary->components[i].advised_size = summary->components[i].size;
    summary->split.gain = 0;
    summary->split.run_time = summary->run_time;
}

static bool can_advise(struct pak_summary const *summary)
{
    /* Sizes come from files, and a damaged one must not cost minutes. */
    enum { MAX_RANKS = 1 << 24 };
    size_t coupled = 0;
    for (size_t i = 0; i < summary->component_count; i++) {
        if (summary_is_in_doubt(summary, &summary->components[i]))
            return false;
        coupled += summary->components[i].is_coupled;
    }
    /* Time lost in a hang says nothing about the split. */
    return coupled > 1 && !summary->is_stuck && !isnan(summary->coupling_cost) &&
           summary->coverage.ranks <= MAX_RANKS;
}

void summary_advise_split(struct pak_summary *summary)
{
    struct summary_split *const split = &summary->split;
    keep_sizes(summary);
    split->is_known = can_advise(summary);
    if (!split->is_known)
        return;
    double const run_time = summary->run_time;
    double const in_turn = critical_time(summary, true);
    double const side_by_side = critical_time(summary, false);
    split->takes_turns = in_turn <= (1 + overlap_tolerance) * run_time &&
                         side_by_side < (1 - least_turn) * run_time &&
                         in_turn - side_by_side > least_turn * run_time;

    double const before = split->takes_turns ? in_turn : side_by_side;
    distribute_ranks(summary);
    double const saved = before - critical_time(summary, split->takes_turns);
    split->run_time = run_time - saved;
    split->gain = saved / run_time;
    if (split->gain < least_gain)
        keep_sizes(summary);
}
