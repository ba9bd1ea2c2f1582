/* Ranks that lack a core: because too many threads are bound to theirs, or for another reason. */
#include "analysis/balance/causes/finders.h"

#include "util/memory.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* These are shares of the time. */
static double const least_loss_by_sharing = 0.1;
static double const least_held_up = 0.2;

static double const least_free_cores = 0.5;

/* The ranks of one host that may use the same cores. */
struct team {
    struct workload const *first;
    int64_t ranks, threads;
    double computing, queued;
    double longest_thread;
};

/* What a rank loses, of the time for which it or its team is busy. */
struct loss {
    double seconds, busy;
    struct team const *team; /* NULL unless it is due to sharing */
};

static bool is_notable(double seconds, double share, struct workloads const *component)
{
    return seconds >= share * component->time && cause_is_notable(seconds, component->time);
}

/* With a core for each thread, the team would take as long as its longest thread. This also holds
 * for ranks that take turns, and so are queued only while they wait for each other. */
static struct loss loss_of(struct workloads const *component, struct workload const *rank,
                           struct team const *team)
{
    int64_t const cores = rank->cores.allowed.count;
    double const busy = cores > 0 ? fmin(team->computing / (double)cores, component->time) : 0;
    double const seconds = busy - team->longest_thread;
    if (team->threads > cores && team->queued >= seconds &&
        is_notable(seconds, least_loss_by_sharing, component))
        return (struct loss){seconds, fmax(busy, rank->work), team};
    bool const is_starved = is_notable(rank->cores.held_up, least_held_up, component);
    return (struct loss){is_starved ? rank->cores.held_up : 0, rank->work, NULL};
}

static struct pak_key team_key(struct workload const *rank)
{
    return (struct pak_key){.texts = {rank->host, (char const *)rank->cores.allowed.ranges}};
}

static struct team *form_teams(struct workloads const *component, struct pak_numbering *index)
{
    struct team *const teams = pak_allocate(component->count, sizeof *teams);
    for (size_t i = 0, number = 0; i < component->count; i++) {
        struct workload const *const rank = &component->ranks[i];
        struct pak_key const key = team_key(rank);
        pak_number(index, &key, &number);
        struct team *const team = &teams[number];
        team->first = team->ranks++ ? team->first : rank;
        team->threads += rank->cores.threads;
        team->computing += rank->cores.computing;
        team->queued += rank->cores.queued;
        if (rank->cores.threads > 0)
            team->longest_thread =
                fmax(team->longest_thread, rank->cores.computing / (double)rank->cores.threads);
    }
    return teams;
}

static char const *cores_phrase(struct pak_rank_list const *allowed)
{
    return allowed->count == 1 ? pak_phrase("one core (number %d)", allowed->ranges[0].first)
                               : pak_phrase("%" PRId64 " cores", allowed->count);
}

static void tell_free_cores(struct summary_cause const *cause, char **text)
{
    if (cause->free_cores >= least_free_cores)
        pak_append(text, ", while %.0f other%s free", fmax(cause->free_cores, 1),
                   cause->free_cores < 1.5 ? " is" : "s are");
    pak_append(text, ".");
}

static char *tell_sharing(struct inquiry const *inquiry, struct summary_cause *cause,
                          struct team const *team)
{
    cause->threads = (double)team->threads;
    bool const is_all = (int64_t)cause->rank_count == team->ranks;
    char *text =
        pak_format("Binding: %s %s too few cores. %s%" PRId64 " busy threads share %s of %s",
                   cause_ranks(inquiry, cause), cause_by_count(cause, "has", "have"),
                   is_all ? cause_by_count(cause, "Its ", "Their ") : "At worst, ", team->threads,
                   cores_phrase(&team->first->cores.allowed), cause->host);
    tell_free_cores(cause, &text);
    cause->advice = cause->free_cores >= least_free_cores
                        ? "Give each busy thread its own core, as with mpiexec --map-by slot:PE=N "
                          "or srun --cpus-per-task=N, and check OMP_PLACES."
                        : "Start fewer ranks or threads on each host.";
    return text;
}

static char *tell_starving(struct inquiry const *inquiry, struct summary_cause *cause,
                           struct workload const *rank)
{
    cause->threads = (double)rank->cores.threads;
    char *text = pak_format(
        "Binding: %s far less CPU than %s for. %s ready to run but without a core for %s s, "
        "%.0f %% of its work, on %s of %s",
        pak_phrase("%s %s", cause_ranks(inquiry, cause), cause_by_count(cause, "gets", "get")),
        cause_by_count(cause, "it asks", "they ask"), cause_by_count(cause, "It was", "One was"),
        pak_rounded(cause->seconds), 100 * cause->seconds / rank->work,
        cores_phrase(&rank->cores.allowed), cause->host);
    tell_free_cores(cause, &text);
    cause->advice = "Look for other ranks and programs on those cores, and for a CPU quota.";
    return text;
}

static void state(struct inquiry *inquiry, struct workloads const *component,
                  struct loss const *losses, bool by_sharing)
{
    struct summary_cause *cause = NULL;
    size_t worst = 0;
    double longest = 0;
    double mended = 0;
    for (size_t i = 0; i < component->count; i++) {
        double const seconds = (losses[i].team != NULL) == by_sharing ? losses[i].seconds : 0;
        longest = fmax(longest, losses[i].busy);
        mended = fmax(mended, losses[i].busy - seconds);
        if (seconds <= 0)
            continue;
        worst = !cause || seconds > losses[worst].seconds ? i : worst;
        cause = cause ? cause : cause_new(component);
        cause_add_rank(cause, &component->ranks[i]);
    }
    if (!cause)
        return;
    struct workload const *const rank = &component->ranks[worst];
    cause->gain = cause_gain(inquiry, component, longest - mended);
    cause->seconds = losses[worst].seconds;
    cause->host = rank->host;
    cause->cores = (double)rank->cores.allowed.count;
    cause->free_cores = rank->cores.free_cores;
    cause_state(inquiry, "binding", cause,
                losses[worst].team ? tell_sharing(inquiry, cause, losses[worst].team)
                                   : tell_starving(inquiry, cause, rank));
}

void find_binding(struct inquiry *inquiry, struct workloads *component)
{
    struct pak_numbering index = {0};
    struct team *const teams = form_teams(component, &index);
    struct loss *const losses = pak_allocate(component->count, sizeof *losses);
    for (size_t i = 0; i < component->count; i++) {
        struct pak_key const key = team_key(&component->ranks[i]);
        losses[i] = loss_of(component, &component->ranks[i], &teams[pak_number_of(&index, &key)]);
    }
    state(inquiry, component, losses, true);
    state(inquiry, component, losses, false);
    /* Even a little time without a core is no work, and must not pass for an imbalance. */
    for (size_t i = 0; i < component->count; i++)
        workloads_discount(component, &component->ranks[i], component->ranks[i].cores.held_up);
    free(losses);
    free(teams);
    pak_numbering_free(&index);
}
