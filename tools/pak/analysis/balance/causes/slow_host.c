/* Ranks with more to do also take longer. So a host is called slow only if its ranks, and no
 * others, stand apart, make the same calls, and are slower at all that they do. */
#include "analysis/balance/causes/contrast.h"
#include "analysis/balance/causes/finders.h"

#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <stdlib.h>

enum { FEWEST_RANKS = 2, HOSTS_NAMED = 4 };

static double const least_gap = 0.6; /* between the two sides, of the difference of their means */
static double const large_place = 0.25; /* of the work */
static double const call_tolerance = 0.1;

struct host {
    char const *name;
    struct pak_spread work;
};

static double work_on(struct host const *host)
{
    return pak_spread_mean(&host->work);
}

PAK_DEFINE_ORDER(by_work, host,
                 PAK_BY_ORDER(PAK_ORDER(work_on(b), work_on(a))) || PAK_BY_TEXT(name))

/* The slowest come first. */
static struct host *list_hosts(struct workloads const *component, size_t *count)
{
    struct pak_numbering index = {0};
    struct host *const hosts = pak_allocate(component->count, sizeof *hosts);
    for (size_t i = 0, number = 0; i < component->count; i++) {
        struct workload const *const rank = &component->ranks[i];
        if (pak_number(&index, &(struct pak_key){.texts = {rank->host}}, &number))
            hosts[(*count)++].name = rank->host;
        pak_spread_add(&hosts[number].work, rank->work, rank->rank);
    }
    pak_numbering_free(&index);
    PAK_SORT(hosts, *count, by_work);
    return hosts;
}

/* Returns how many of the first hosts stand apart, and sets the least work of a rank on them. */
static size_t count_slow(struct host const *hosts, size_t count, double *least)
{
    double const usual = work_on(&hosts[count / 2]);
    double const excess = work_on(&hosts[0]) - usual;
    size_t slow = 0;
    *least = hosts[0].work.min;
    for (; slow < count / 2 && work_on(&hosts[slow]) - usual >= excess / 2; slow++) {
        if (hosts[slow].work.count < FEWEST_RANKS || !hosts[slow].name[0])
            return 0;
        *least = fmin(*least, hosts[slow].work.min);
    }
    for (size_t i = slow; slow > 0 && i < count; i++)
        if (*least - hosts[i].work.max < least_gap * (work_on(&hosts[slow - 1]) - usual))
            return 0;
    return usual > excess / 10 ? slow : 0;
}

static bool is_slower_at_same_work(struct contrast const *contrast)
{
    double const slowing = contrast->late.work / contrast->others.work - 1;
    for (size_t i = 0; i < contrast->component->index.count; i++) {
        struct side_place const late = contrast->late.places[i];
        struct side_place const others = contrast->others.places[i];
        bool const is_large = late.seconds >= large_place * contrast->late.work ||
                              others.seconds >= large_place * contrast->others.work;
        if (is_large && !place_is_wait(&contrast->component->places[i]) &&
            (late.seconds < (1 + slowing / 4) * others.seconds || others.seconds == 0 ||
             fabs(late.calls - others.calls) > call_tolerance * others.calls))
            return false;
    }
    return true;
}

static char const *host_names(struct host const *hosts, size_t count)
{
    char const *names = hosts[0].name;
    for (size_t i = 1; i < count && i < HOSTS_NAMED; i++)
        names = pak_phrase("%s, %s", names, hosts[i].name);
    return count > HOSTS_NAMED ? pak_phrase("%s and %zu more", names, count - HOSTS_NAMED) : names;
}

static void state(struct inquiry *inquiry, struct workloads *component,
                  struct contrast const *contrast, struct host const *hosts, size_t slow)
{
    struct summary_cause *const cause = cause_new(component);
    cause->host = hosts[0].name;
    cause->seconds = contrast->late.work - contrast->others.work;
    cause->factor = contrast->late.work / contrast->others.work;
    double longest = 0;
    double mended = 0;
    for (size_t i = 0; i < component->count; i++) {
        struct workload *const rank = &component->ranks[i];
        longest = fmax(longest, rank->work);
        if (contrast->is_late[i]) {
            cause_add_rank(cause, rank);
            workloads_discount(component, rank, rank->work * (1 - 1 / cause->factor));
        }
        mended = fmax(mended, rank->work);
    }
    cause->gain = cause_gain(inquiry, component, longest - mended);
    cause->advice = "Leave it out of the next job, as with sbatch --exclude. If the same ranks are "
                    "slow elsewhere, they have more to do.";
    cause_state(inquiry, "slow_host", cause,
                pak_format("Slow host: on %s, %s take %s times as long for the same work as those "
                           "on other hosts, %s s against %s s.",
                           host_names(hosts, slow), cause_ranks(inquiry, cause),
                           pak_rounded(cause->factor), pak_rounded(contrast->late.work),
                           pak_rounded(contrast->others.work)));
}

void find_slow_hosts(struct inquiry *inquiry, struct workloads *component)
{
    size_t count = 0;
    double least = 0;
    struct host *const hosts = list_hosts(component, &count);
    size_t const slow = count_slow(hosts, count, &least);
    if (slow > 0 &&
        cause_is_sure(inquiry, component, work_on(hosts) - work_on(&hosts[count / 2]))) {
        bool *const is_late = pak_allocate(component->count, sizeof *is_late);
        for (size_t i = 0; i < component->count; i++)
            is_late[i] = component->ranks[i].work >= least;
        struct contrast contrast = contrast_of(component, is_late);
        if (is_slower_at_same_work(&contrast))
            state(inquiry, component, &contrast, hosts, slow);
        contrast_free(&contrast);
    }
    free(hosts);
}
