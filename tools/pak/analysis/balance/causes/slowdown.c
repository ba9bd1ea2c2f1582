/* Ranks that wait for each other all slow down. The cause lies with those whose own work grew. */
#include "analysis/balance/causes/finders.h"

#include "util/memory.h"
#include "util/text.h"

/* A shared machine may be slow for a moment. */
static double const least_seconds = 0.5;

static bool has_slowed(struct workload const *rank)
{
    return rank->pace.lost >= least_seconds && cause_is_notable(rank->pace.lost, rank->elapsed);
}

/* A few ranks may just get fewer tasks, unless the busiest is among them. */
static bool holds_up_component(struct workloads const *component)
{
    size_t known = 0;
    size_t slowed = 0;
    struct workload const *busiest = component->ranks;
    for (struct workload const *rank = busiest; rank < component->ranks + component->count;
         rank++) {
        known += rank->pace.is_known;
        slowed += has_slowed(rank);
        busiest = rank->work > busiest->work ? rank : busiest;
    }
    return 2 * slowed > known ||
           (has_slowed(busiest) && busiest->pace.work > busiest->pace.lost / 2);
}

/* Returns NULL unless it has a good part of the whole. */
static char const *name_if_large(struct inquiry const *inquiry, enum place_kind kind,
                                 struct pace_growth growth, double whole)
{
    return growth.number >= 0 && growth.seconds >= whole / 3
               ? cause_place(inquiry, kind, (size_t)growth.number)
               : NULL;
}

static void blame_work(struct inquiry const *inquiry, struct summary_cause *cause,
                       struct pace const *pace, char **text)
{
    cause->region = name_if_large(inquiry, PLACE_REGION, pace->timer, pace->work);
    cause->before_site = name_if_large(inquiry, PLACE_BEFORE_SITE, pace->before, pace->work);
    pak_append(text, " On %s the same work takes %s%s s more", cause_ranks(inquiry, cause),
               cause_by_count(cause, "", "up to "), pak_rounded(pace->work));
    if (cause->region)
        pak_append(text, ", %s s of it in %s", pak_rounded(fmin(pace->timer.seconds, pace->work)),
                   cause->region);
    else if (cause->before_site)
        pak_append(text, ", %s s of it before %s",
                   pak_rounded(fmin(pace->before.seconds, pace->work)), cause->before_site);
    pak_append(text, ".");
    cause->advice =
        "Look for what changed there at that time, in the model's state or on the host.";
}

static void blame_waiting(struct inquiry const *inquiry, struct summary_cause *cause,
                          struct pace const *pace, char **text)
{
    struct summary_coverage const *const coverage = &inquiry->summary->coverage;
    cause->waiting_site = name_if_large(inquiry, PLACE_WAIT_AT_SITE, pace->site, pace->lost);
    pak_append(text, " No measured rank's own work explains it: %s %s longer%s%s.",
               cause_ranks(inquiry, cause), cause_by_count(cause, "waits", "wait"),
               cause->waiting_site ? " at " : "", cause->waiting_site ? cause->waiting_site : "");
    cause->advice = coverage->measured < coverage->ranks
                        ? "Look at the ranks without files, the network and the file system."
                        : "Look at the size of the messages, the network and the file system.";
}

void find_slowdown(struct inquiry *inquiry)
{
    struct workloads const *component = NULL;
    struct workload const *worst = NULL;
    for (size_t i = 0; i < inquiry->run->count; i++) {
        struct workloads const *const each = &inquiry->run->components[i];
        size_t const count = holds_up_component(each) ? each->count : 0;
        for (struct workload const *rank = each->ranks; rank < each->ranks + count; rank++) {
            if (has_slowed(rank) && (!worst || rank->pace.work > worst->pace.work)) {
                component = each;
                worst = rank;
            }
        }
    }
    if (!worst)
        return;
    struct pace const *const pace = &worst->pace;
    bool const is_work = pace->work >= pace->lost / 2;
    struct summary_cause *const cause = cause_new(component);
    for (size_t i = 0; i < component->count; i++)
        if (has_slowed(&component->ranks[i]) &&
            (!is_work || component->ranks[i].pace.work >= pace->work / 2))
            cause_add_rank(cause, &component->ranks[i]);
    cause->gain = pace->lost;
    cause->seconds = is_work ? pace->work : pace->lost;
    cause->since = pace->since;
    cause->factor = pace->factor;
    char *text = pak_format("Slowdown: from %s s on, the run takes %s times as long for a step.",
                            pak_rounded(pace->since), pak_rounded(pace->factor));
    (is_work ? blame_work : blame_waiting)(inquiry, cause, pace, &text);
    cause_state(inquiry, "slowdown", cause, text);
    inquiry->has_slowdown = true;
}
