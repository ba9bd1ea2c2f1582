#include "model/counterparts.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

struct comm_component {
    char const *name;
    pak_ns_t least; /* of its ranks' times in the communicator's collectives */
};

struct pak_comm_components {
    struct comm_component *items; /* after the survey, the earliest to arrive first */
    size_t count;
};

/* A rank's time in the collectives of each of its communicators. */
struct comm_times {
    struct pak_numbering ids;
    pak_ns_t *times;
};

static void add_comm_time(struct comm_times *comms, int64_t id, pak_ns_t time)
{
    size_t number = 0;
    if (pak_number(&comms->ids, &(struct pak_key){.numbers = {id}}, &number))
        comms->times = pak_grow(comms->times, number, sizeof *comms->times);
    pak_add_figure(&comms->times[number], time);
}

static struct comm_times comm_times_of(struct pak_read_totals const *totals)
{
    struct comm_times comms = {0};
    for (size_t i = 0; i < totals->comm_count; i++)
        add_comm_time(&comms, totals->comms[i].id, 0);
    for (size_t i = 0; i < totals->bin_count; i++) {
        struct pak_read_waits const *const waits = &totals->bins[i].waits;
        for (size_t k = 0; k < waits->count; k++)
            if (waits->items[k].kind == PAK_AWAITED_COMM)
                add_comm_time(&comms, waits->items[k].comm, waits->items[k].time);
    }
    return comms;
}

static void free_comm_times(struct comm_times *comms)
{
    pak_numbering_free(&comms->ids);
    free(comms->times);
}

static void add_member(struct pak_counterparts *counterparts, struct pak_key const *id,
                       char const *component, pak_ns_t time)
{
    size_t number = 0;
    if (pak_number(&counterparts->comm_ids, id, &number))
        counterparts->comms = pak_grow(counterparts->comms, number, sizeof *counterparts->comms);
    struct pak_comm_components *const comm = &counterparts->comms[number];
    for (size_t i = comm->count; i-- > 0;)
        if (comm->items[i].name == component) {
            comm->items[i].least = pak_min(comm->items[i].least, time);
            return;
        }
    *PAK_APPEND(comm->items, comm->count) = (struct comm_component){component, time};
}

static void add_process(void *context, struct pak_process const *process)
{
    struct pak_counterparts *const counterparts = context;
    pak_rank_components_add(&counterparts->ranks, process);
    for (size_t i = 0; i < process->pak_count; i++)
        pak_couplings_add(&counterparts->couplings, process->paks[i]);
    if (!process->preloaded)
        return;
    struct comm_times comms = comm_times_of(&process->preloaded->comments.totals);
    for (size_t i = 0; i < comms.ids.count; i++)
        add_member(counterparts, &comms.ids.keys[i], pak_naming_header(process)->component,
                   comms.times[i]);
    free_comm_times(&comms);
}

PAK_DEFINE_ORDER(by_arrival, comm_component, PAK_BY_FALLING(least) || PAK_BY_TEXT(name))

struct pak_counterparts pak_counterparts_survey(struct pak_run *run)
{
    struct pak_counterparts counterparts = {.pool = &run->pool};
    struct pak_snapshots snapshots;
    bool const was_muted = run->is_muted;
    run->is_muted = true;
    pak_processes_visit(&snapshots, run, PAK_READ_HISTORY | PAK_READ_TAIL, add_process,
                        &counterparts);
    run->is_muted = was_muted;
    pak_snapshots_free(&snapshots);
    pak_rank_components_seal(&counterparts.ranks);
    pak_couplings_seal(&counterparts.couplings);
    for (size_t i = 0; i < counterparts.comm_ids.count; i++)
        PAK_SORT(counterparts.comms[i].items, counterparts.comms[i].count, by_arrival);
    return counterparts;
}

void pak_counterparts_free(struct pak_counterparts *counterparts)
{
    for (size_t i = 0; i < counterparts->comm_ids.count; i++)
        free(counterparts->comms[i].items);
    free(counterparts->comms);
    pak_numbering_free(&counterparts->comm_ids);
    pak_couplings_free(&counterparts->couplings);
    pak_rank_components_free(&counterparts->ranks);
}

static void add_share(struct pak_wait_shares *shares, struct pak_partners const *partners,
                      double share)
{
    *PAK_APPEND(shares->items, shares->count) = (struct pak_wait_share){partners, share};
}

/* The history omits the event's own component, which the totals or the open row have. */
static struct pak_partners const *partners_of_field(struct pak_counterparts const *counterparts,
                                                    struct pak_snapshot const *snapshot,
                                                    struct pak_read_wait const *wait)
{
    struct pak_field_use use = {snapshot->component, wait->field, .type = wait->type,
                                .put_idx = wait->put_idx};
    for (size_t i = pak_use_count(snapshot); i-- > 0;) {
        struct pak_field_use const other = pak_use_at(snapshot, i);
        if (other.field == use.field && other.type == use.type && other.put_idx == use.put_idx)
            use.component = other.component;
    }
    return pak_partners_of_field(counterparts->pool, &counterparts->couplings, &use);
}

/* Components are blocks of ranks, so if any peer is of another, the lowest or the highest is. */
static void share_among_peers(struct pak_counterparts const *counterparts, char const *own,
                              struct pak_read_wait const *wait, struct pak_wait_shares *shares)
{
    char const *const ends[] = {pak_component_of_rank(&counterparts->ranks, wait->lowest, own),
                                pak_component_of_rank(&counterparts->ranks, wait->highest, own)};
    char const *names[PAK_COUNT_OF(ends)];
    size_t count = 0;
    bool has_other = false;
    for (size_t i = 0; i < PAK_COUNT_OF(ends); i++) {
        has_other |= ends[i] && ends[i] != own;
        if (ends[i] && ends[i] != own && ends[i][0])
            names[count++] = ends[i];
    }
    bool const is_in_doubt = wait->kind == PAK_AWAITED_ANY_OF_RANKS &&
                             (!ends[0] || !ends[1] || ends[0] == own || ends[1] == own);
    if (has_other && !is_in_doubt)
        add_share(shares, pak_partners_named(counterparts->pool, names, count), 1);
    else if (has_other || !ends[0] || !ends[1])
        add_share(shares, NULL, 1);
}

/* A component's rank that spent least time in the collectives was its last to arrive, and nobody
 * waited for that component afterwards. Components that are late by turns hide that, but then even
 * the last rank of the own component has waited for the others. */
static void share_among_members(struct pak_counterparts const *counterparts,
                                struct pak_comm_components const *comm, char const *own,
                                pak_ns_t time, struct pak_wait_shares *shares)
{
    char const **const others = pak_allocate(comm->count, sizeof *others);
    size_t count = 0;
    pak_ns_t given = 0;
    pak_ns_t at_least = 0;
    for (size_t i = 0; i < comm->count; i++) {
        struct comm_component const *const member = &comm->items[i];
        if (member->name == own) {
            at_least = pak_min(member->least, time);
            continue;
        }
        others[count++] = member->name;
        pak_ns_t const until = time - member->least;
        if (until > given)
            add_share(shares, pak_partners_named(counterparts->pool, &member->name, 1),
                      (double)(until - given) / (double)time);
        given = pak_max(given, until);
    }
    if (count > 0 && at_least > given)
        add_share(shares, pak_partners_named(counterparts->pool, others, count),
                  (double)(at_least - given) / (double)time);
    free(others);
}

/* Only on an intercommunicator is a wildcard sure not to wait for the rank's own group. */
static void share_among_senders(struct pak_counterparts const *counterparts,
                                struct pak_comm_components const *comm, char const *own,
                                struct pak_read_comm const *entry, struct pak_wait_shares *shares)
{
    if (comm->count == 2 && entry && entry->kind == PAK_COMM_INTER) {
        struct comm_component const *const other = &comm->items[comm->items[0].name == own];
        add_share(shares, pak_partners_named(counterparts->pool, &other->name, 1), 1);
    } else if (comm->count > 1) {
        add_share(shares, NULL, 1);
    }
}

static pak_ns_t time_in_comm(struct pak_read_totals const *totals, int64_t id)
{
    pak_ns_t time = 0;
    for (size_t i = 0; i < totals->bin_count; i++) {
        struct pak_read_waits const *const waits = &totals->bins[i].waits;
        for (size_t k = 0; k < waits->count; k++)
            if (waits->items[k].kind == PAK_AWAITED_COMM && waits->items[k].comm == id)
                pak_add_figure(&time, waits->items[k].time);
    }
    return time;
}

struct pak_wait_shares pak_counterparts_of(struct pak_counterparts const *counterparts,
                                           struct pak_process const *process,
                                           struct pak_snapshot const *snapshot,
                                           struct pak_read_wait const *wait)
{
    struct pak_wait_shares shares = {0};
    char const *const own = pak_naming_header(process)->component;
    size_t const comm =
        pak_awaited_has_comm(wait->kind)
            ? pak_number_of(&counterparts->comm_ids, &(struct pak_key){.numbers = {wait->comm}})
            : SIZE_MAX;
    if (wait->kind == PAK_AWAITED_FIELD)
        add_share(&shares, partners_of_field(counterparts, snapshot, wait), 1);
    else if (pak_awaited_has_ranks(wait->kind))
        share_among_peers(counterparts, own, wait, &shares);
    else if (comm < counterparts->comm_ids.count && pak_awaits_any(wait->kind))
        share_among_senders(counterparts, &counterparts->comms[comm], own,
                            pak_totals_comm(&snapshot->comments.totals, wait->comm), &shares);
    else if (comm < counterparts->comm_ids.count)
        share_among_members(counterparts, &counterparts->comms[comm], own,
                            time_in_comm(&snapshot->comments.totals, wait->comm), &shares);
    else
        add_share(&shares, NULL, 1);
    return shares;
}
