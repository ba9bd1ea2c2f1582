#include "analysis/balance/causes/inquiry.h"

#include "util/memory.h"
#include "util/ranks.h"
#include "util/sort.h"
#include "util/text.h"

#include <stdlib.h>

enum { RANGES_NAMED = 6, NAMES_OF_PATH = 4 };

bool cause_is_notable(double cost, double time)
{
    double const least_share = 0.05;
    double const start_up_noise = 0.1; /* seconds */
    return cost >= least_share * time + start_up_noise;
}

/* Rows may have been dropped, so the matched exchanges stand for all. */
static double jitter_of(struct pak_summary const *summary, char const *component)
{
    double jitter = 0;
    for (struct summary_field const *field = summary->fields;
         field < summary->fields + summary->field_count; field++)
        if (field->component == component && field->matched > 0)
            jitter += field->jitter * (double)field->exchange_count / (double)field->matched;
    return jitter;
}

/* Where MPI's calls are unseen, a rank may seem to work while it waits. A rank that really is late
 * then shows by reaching the exchanges late. */
bool cause_is_sure(struct inquiry const *inquiry, struct workloads const *component, double excess)
{
    double doubt = 0;
    for (size_t i = 0; i < component->count; i++)
        doubt = fmax(doubt, component->ranks[i].doubt);
    return cause_is_notable(excess - doubt, component->time) &&
           (component->sees_mpi || jitter_of(inquiry->summary, component->name) >= excess / 2);
}

struct summary_cause *cause_new(struct workloads const *component)
{
    struct summary_cause *const cause = pak_allocate(1, sizeof *cause);
    *cause = (struct summary_cause){.component = component->name,
                                    .gain = NAN,
                                    .seconds = NAN,
                                    .factor = NAN,
                                    .since = NAN,
                                    .bytes_per_second = NAN,
                                    .threads = NAN,
                                    .cores = NAN,
                                    .free_cores = NAN};
    return cause;
}

void cause_add_rank(struct summary_cause *cause, struct workload const *rank)
{
    *PAK_APPEND(cause->ranks, cause->rank_count) = rank->rank;
}

char const *cause_by_count(struct summary_cause const *cause, char const *one, char const *many)
{
    return cause->rank_count == 1 ? one : many;
}

char const *cause_ranks(struct inquiry const *inquiry, struct summary_cause const *cause)
{
    bool const names_component = inquiry->run->count > 1 && pak_is_named(cause->component);
    return pak_phrase("%s%s%s", names_component ? cause->component : "", names_component ? " " : "",
                      pak_ranks_phrase(cause->ranks, cause->rank_count, RANGES_NAMED));
}

char const *cause_place(struct inquiry const *inquiry, enum place_kind kind, size_t id)
{
    if (kind == PLACE_FUNCTION)
        return inquiry->summary->samples.functions.all[id].label;
    if (kind == PLACE_BEFORE_SITE || kind == PLACE_WAIT_AT_SITE)
        return pak_sites_describe(inquiry->summary->sites, id)->phrase;
    struct pak_profile_node const *const nodes = inquiry->run->paths.nodes;
    char const *path = nodes[id].name;
    /* The outer names of a deep path would bury the one that matters. */
    for (int node = nodes[id].parent, shown = 1; nodes[node].depth > 0; node = nodes[node].parent) {
        if (shown++ == NAMES_OF_PATH)
            return pak_phrase("... > %s", path);
        path = pak_phrase("%s > %s", nodes[node].name, path);
    }
    return pak_phrase("%s", path);
}

double cause_gain(struct inquiry const *inquiry, struct workloads const *component, double saved)
{
    struct pak_summary const *const summary = inquiry->summary;
    if (!summary->split.is_known || summary->split.takes_turns)
        return saved;
    double own = 0;
    double others = 0;
    for (size_t i = 0; i < summary->component_count; i++) {
        double *const longest = summary->components[i].name == component->name ? &own : &others;
        *longest = fmax(*longest, summary->components[i].computing.max);
    }
    return fmin(saved, fmax(own - others, 0));
}

void cause_state(struct inquiry *inquiry, char const *kind, struct summary_cause *cause,
                 char *evidence)
{
    struct pak_summary *const summary = inquiry->summary;
    double const share = cause->gain / summary->run_time;
    if (share >= 0.005)
        pak_append(&evidence, " Likely gain: %s s, %.0f %% of the run.", pak_rounded(cause->gain),
                   100 * fmin(share, 1));
    else if (!isnan(share))
        pak_append(&evidence, " The run gains nothing from mending it while others take as long.");
    pak_append(&evidence, " %s", cause->advice);
    PAK_SORT(cause->ranks, cause->rank_count, pak_order_ints);
    *PAK_APPEND(summary->findings, summary->finding_count) =
        (struct summary_finding){kind, evidence, .cause = cause};
}
