/* Ranks are late by a measure: all their work, or that in one region. The first always costs time.
 * The second may be made up for in another region, so it costs only what the others are seen to
 * wait for it. */
#include "analysis/balance/causes/contrast.h"
#include "analysis/balance/causes/finders.h"

#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <stdlib.h>

enum { REGIONS_TRIED = 8, MOST_FINDINGS = 3 };
#define ALL_WORK SIZE_MAX

/* Workloads leave out times of half this share, so a smaller difference may be none. */
static double const least_payment = 0.02;

/* All work is the plainer measure, so a region has to cost more by this factor. */
static double const region_handicap = 1.25;

struct candidate {
    size_t measure;           /* a place, or ALL_WORK */
    struct pak_spread spread; /* its `max_rank` is an index */
    double excess;
    double cost;
};

static double value_of(struct workload const *rank, size_t measure)
{
    for (size_t i = 0; measure != ALL_WORK && i < rank->time_count; i++)
        if (rank->times[i].place == measure)
            return rank->times[i].seconds;
    return measure == ALL_WORK ? rank->work : 0;
}

static struct contrast contrast_by(struct workloads const *component,
                                   struct candidate const *candidate)
{
    bool *const is_late = pak_allocate(component->count, sizeof *is_late);
    for (size_t i = 0; i < component->count; i++)
        is_late[i] = value_of(&component->ranks[i], candidate->measure) >=
                     candidate->spread.max - candidate->excess / 2;
    return contrast_of(component, is_late);
}

/* Ranks with another task wait in other places, which says nothing. */
static double payment_in(struct contrast const *contrast, enum place_kind kind)
{
    struct workloads const *const component = contrast->component;
    double paid = 0;
    for (size_t i = 0; i < component->index.count; i++)
        if (component->places[i].kind == kind &&
            component->places[i].visitors == component->count &&
            contrast_in(contrast, i) >= least_payment * component->time)
            paid += contrast_in(contrast, i);
    return paid * (double)contrast->others.count / (double)component->count;
}

static double cost_of_region(struct workloads const *component, struct candidate const *candidate)
{
    struct contrast contrast = contrast_by(component, candidate);
    double const paid = fmax(payment_in(&contrast, PLACE_WAIT_IN_REGION),
                             payment_in(&contrast, PLACE_WAIT_AT_SITE));
    double const cost = fmin(candidate->excess - contrast.late.idle_polling, paid);
    contrast_free(&contrast);
    return cost;
}

static double weight_of(struct candidate const *candidate)
{
    return candidate->cost * (candidate->measure == ALL_WORK ? region_handicap : 1);
}

PAK_DEFINE_ORDER(by_excess, candidate, PAK_BY_FALLING(excess) || PAK_BY(measure))
PAK_DEFINE_ORDER(by_weight, candidate,
                 PAK_BY_ORDER(PAK_ORDER(weight_of(b), weight_of(a))) || PAK_BY(measure))

/* The costliest comes first. Without MPI's calls, a region may hold waiting that looks like work.
 */
static struct candidate *list_candidates(struct workloads const *component, size_t *count)
{
    size_t const places = component->sees_mpi ? component->index.count : 0;
    struct candidate *const all = pak_allocate(places + 1, sizeof *all);
    for (size_t i = 0; i < component->count; i++) {
        struct workload const *const rank = &component->ranks[i];
        pak_spread_add(&all[0].spread, rank->work, (int)i);
        for (size_t k = 0; places > 0 && k < rank->time_count; k++)
            if (component->places[rank->times[k].place].kind == PLACE_REGION)
                pak_spread_add(&all[1 + rank->times[k].place].spread, rank->times[k].seconds,
                               (int)i);
    }
    for (size_t i = 0; i <= places; i++) {
        all[i].measure = i > 0 ? i - 1 : ALL_WORK;
        all[i].cost = all[i].excess =
            all[i].spread.max - all[i].spread.sum / (double)component->count;
    }
    PAK_SORT(all + 1, places, by_excess);
    for (*count = 1; *count <= places && *count <= REGIONS_TRIED &&
                     cause_is_notable(all[*count].excess, component->time);
         ++*count)
        all[*count].cost = cost_of_region(component, &all[*count]);
    PAK_SORT(all, *count, by_weight);
    return all;
}

/* A slowdown has named the rank already, if that is most of its excess. */
static bool is_explained(struct inquiry const *inquiry, struct workloads const *component,
                         struct candidate const *candidate)
{
    struct workload const *const latest = &component->ranks[candidate->spread.max_rank];
    double growth = latest->pace.work;
    for (size_t i = 0; i < component->count; i++)
        growth -= component->ranks[i].pace.work / (double)component->count;
    return latest->is_named || (inquiry->has_slowdown && growth > candidate->excess / 2);
}

/* Sets `*name` to the largest place of that kind, if that has a good part of the difference. */
static double name_place(struct inquiry const *inquiry, struct contrast const *contrast,
                         enum place_kind kind, double difference, char const **name)
{
    struct place const *const place =
        contrast_largest(contrast, kind, difference / 4, &inquiry->run->paths);
    *name = place ? cause_place(inquiry, kind, place->id) : NULL;
    return place ? contrast_in(contrast, (size_t)(place - contrast->component->places)) : 0;
}

static void tell_work(struct inquiry const *inquiry, struct contrast const *contrast,
                      struct summary_cause *cause, char **text)
{
    double const seconds = cause->seconds;
    double const in_region = name_place(inquiry, contrast, PLACE_REGION, seconds, &cause->region);
    double const in_function =
        name_place(inquiry, contrast, PLACE_FUNCTION, seconds, &cause->function);
    double const before =
        name_place(inquiry, contrast, PLACE_BEFORE_SITE, seconds, &cause->before_site);
    /* More than the whole difference is waiting that the files do not show. */
    if (!contrast->component->sees_mpi && in_region > region_handicap * seconds)
        cause->region = NULL;
    if (cause->region)
        pak_append(text, " %s s more go to %s.", pak_rounded(in_region), cause->region);
    if (cause->function)
        pak_append(text, " The function %s takes %s s more CPU time.", cause->function,
                   pak_rounded(in_function));
    if (cause->before_site && !cause->region && !cause->function)
        pak_append(text, " %s s more go to the work before %s.", pak_rounded(before),
                   cause->before_site);
}

static void tell_waiting(struct inquiry const *inquiry, struct contrast const *contrast,
                         struct summary_cause *cause, char **text)
{
    name_place(inquiry, contrast, PLACE_WAIT_IN_REGION, cause->seconds, &cause->waiting_region);
    name_place(inquiry, contrast, PLACE_WAIT_AT_SITE, cause->seconds, &cause->waiting_site);
    bool const has_place = cause->waiting_region || cause->waiting_site;
    if (!has_place && contrast->late.elapsed - contrast->others.elapsed < cause->seconds / 2)
        return;
    pak_append(text, " The others %s", has_place ? "pay for it" : "finish early");
    if (cause->waiting_region)
        pak_append(text, " in %s", cause->waiting_region);
    if (cause->waiting_site)
        pak_append(text, "%s at %s", cause->waiting_region ? "," : "", cause->waiting_site);
    pak_append(text, ".");
}

/* Returns the host of the late ranks if no other rank is on it, else NULL. */
static char const *host_of_late(struct contrast const *contrast, struct workload const *latest)
{
    for (size_t i = 0; i < contrast->component->count; i++)
        if (contrast->is_late[i] != (contrast->component->ranks[i].host == latest->host))
            return NULL;
    return latest->host;
}

static char const *advice_for(struct summary_cause const *cause, struct contrast const *contrast)
{
    bool const are_others_idle = contrast->others.work < contrast->late.work / 10;
    return pak_phrase(
        "Share that work more evenly, as by another decomposition%s%s%s.",
        are_others_idle ? ", or give ranks with another task their own component" : "",
        cause->host ? pak_phrase(", unless their host %s is slow", cause->host) : "",
        cause->region || cause->function ? "" : "; pak run --sample names the function");
}

static void state(struct inquiry *inquiry, struct workloads *component,
                  struct candidate const *candidate)
{
    struct contrast contrast = contrast_by(component, candidate);
    struct summary_cause *const cause = cause_new(component);
    for (size_t i = 0; i < component->count; i++) {
        if (contrast.is_late[i])
            cause_add_rank(cause, &component->ranks[i]);
        component->ranks[i].is_named |= contrast.is_late[i];
    }
    bool const is_overall = candidate->measure == ALL_WORK;
    cause->seconds = is_overall ? contrast.late.work - contrast.others.work
                                : contrast_in(&contrast, candidate->measure);
    cause->gain = cause_gain(inquiry, component, candidate->cost);
    cause->host = host_of_late(&contrast, &component->ranks[candidate->spread.max_rank]);
    char *text = pak_format("Imbalance: %s %s late", cause_ranks(inquiry, cause),
                            cause_by_count(cause, "is", "are"));
    if (is_overall)
        pak_append(&text, ", with %s s of work against the others' %s s.",
                   pak_rounded(contrast.late.work), pak_rounded(contrast.others.work));
    else
        pak_append(&text, " in a part of each step.");
    tell_work(inquiry, &contrast, cause, &text);
    tell_waiting(inquiry, &contrast, cause, &text);
    cause->advice = advice_for(cause, &contrast);
    cause_state(inquiry, "imbalance", cause, text);
    contrast_free(&contrast);
}

void find_imbalance(struct inquiry *inquiry, struct workloads *component)
{
    size_t count = 0;
    struct candidate *const candidates = list_candidates(component, &count);
    for (size_t i = 0, stated = 0; i < count && stated < MOST_FINDINGS; i++) {
        if (cause_is_sure(inquiry, component, candidates[i].cost) &&
            !is_explained(inquiry, component, &candidates[i])) {
            state(inquiry, component, &candidates[i]);
            stated++;
        }
    }
    free(candidates);
}
