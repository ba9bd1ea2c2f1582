#include "analysis/balance/causes/causes.h"

#include "analysis/balance/causes/finders.h"
#include "util/sort.h"

static double gain_of(struct summary_finding const *finding)
{
    return isnan(finding->cause->gain) ? -1 : finding->cause->gain;
}

PAK_DEFINE_ORDER(by_gain, summary_finding,
                 PAK_BY_ORDER(PAK_ORDER(gain_of(b), gain_of(a))) || PAK_BY_TEXT(kind) ||
                     PAK_BY(cause->ranks[0]))

void summary_state_causes(struct pak_summary *summary, struct run_workloads *run)
{
    struct inquiry inquiry = {summary, run, false};
    size_t const first = summary->finding_count;
    workloads_finish(run);
    find_slowdown(&inquiry);
    for (size_t i = 0; i < run->count; i++) {
        struct workloads *const component = &run->components[i];
        find_memory_growth(&inquiry, component);
        if (component->time == 0)
            continue;
        find_binding(&inquiry, component);
        find_slow_hosts(&inquiry, component);
        find_imbalance(&inquiry, component);
    }
    if (summary->finding_count > first)
        PAK_SORT(summary->findings + first, summary->finding_count - first, by_gain);
}
