#include "analysis/hang/waits.h"

#include "analysis/hang/threads.h"
#include "util/memory.h"
#include "util/sort.h"

#include <pak.h>
#include <stdlib.h>

enum { STUCK_FACTOR = 10 };

pak_ns_t hang_limit(struct hang_limits limits, pak_ns_t suggested)
{
    if (limits.after >= 0)
        return limits.after;
    return pak_min(pak_max(suggested, PAK_SECOND), limits.at_most);
}

/* FINALIZE is left out, since a component that is done early waits there by design. */
bool hang_is_collective_setup(int64_t type)
{
    return type == PAK_EVENT_TYPE_DEF_COMP || type == PAK_EVENT_TYPE_SYNC_DEF ||
           type == PAK_EVENT_TYPE_ENDDEF;
}

bool hang_event_waits(struct pak_row const *row)
{
    if (row->type == PAK_EVENT_TYPE_GET || row->type == PAK_EVENT_TYPE_WAIT ||
        row->type == PAK_EVENT_TYPE_PUT)
        return pak_row_moves_data(row);
    return hang_is_collective_setup(row->type);
}

static struct hang_wait wait_in(struct hang_job const *job, size_t index,
                                struct pak_snapshot const *pak, struct pak_row const *row)
{
    struct hang_rank const *const rank = &job->ranks[index];
    return (struct hang_wait){
        .rank = index,
        .pak = pak,
        .row = row,
        .tid =
            row == rank->own_call ? pak->comments.totals.group.tid : hang_tid_of(pak, row->thread),
        .component = pak_component_of(pak, row->component.text),
        .lasted = pak_max(0, rank->known_until - hang_time(pak, row->tstart)),
    };
}

/* A traced coupler's call waits only where MPI does: it may also remap, or read a file. */
static bool event_waits_at(struct pak_snapshot const *pak, size_t index)
{
    struct pak_row const *const row = &pak->open[index];
    if (!pak_has_coupler(pak))
        return hang_event_waits(row);
    if (row->type == PAK_EVENT_TYPE_REGION || row->type >= PAK_EVENT_TYPE_COUNT)
        return false;
    for (size_t i = index + 1; i < pak->stack_count && pak->open[i].thread == row->thread; i++)
        if (hang_call_waits(pak, &pak->open[i]))
            return true;
    return false;
}

/* Adds each thread's innermost wait in the coupler, and its innermost wait in MPI. */
static void add_waits_of(struct hang_waits *waits, struct hang_job const *job, size_t index,
                         struct pak_snapshot const *pak)
{
    struct hang_rank const *const rank = &job->ranks[index];
    struct hang_wait *wait = NULL;
    for (size_t i = 0; i < pak->stack_count; i++) {
        struct pak_row const *const row = &pak->open[i];
        bool const is_call = pak == rank->preloaded && hang_call_waits(pak, row);
        if (!is_call && !event_waits_at(pak, i))
            continue;
        bool const is_nested = wait && wait->row->thread == row->thread;
        bool const was_call = is_nested && pak_row_is_mpi(wait->row);
        bool const is_enclosed = is_nested && is_call && (!was_call || wait->is_enclosed);
        if (!is_nested || is_call != was_call)
            wait = PAK_APPEND(waits->items, waits->count);
        *wait = wait_in(job, index, pak, row);
        wait->is_enclosed = is_enclosed;
    }
}

/* Waits of one component, type and field or function are comparable, on whichever rank. */
struct history {
    char const *name;
    char const *component;
    int64_t type;
    pak_ns_t longest;
};

PAK_DEFINE_ORDER(order_histories, history,
                 PAK_BY(type) || PAK_BY_TEXT(name) || PAK_BY_TEXT(component))

static struct history history_of(struct hang_wait const *wait)
{
    return (struct history){wait->row->name.text, wait->component, wait->row->type, 0};
}

static void learn(struct history *histories, size_t count, struct history past)
{
    struct history *const found = PAK_FIND(histories, count, &past, order_histories);
    if (found)
        found->longest = pak_max(found->longest, pak_bounded(past.longest));
}

static void learn_from(struct history *histories, size_t count, struct pak_snapshot const *pak)
{
    for (size_t i = 0; i < pak->comments.totals.field_count; i++) {
        struct pak_read_field const *const field = &pak->comments.totals.fields[i];
        learn(histories, count,
              (struct history){field->name, pak_component_of(pak, field->component), field->type,
                               field->longest});
    }
    for (size_t i = 0; i < pak->comments.totals.function_count; i++) {
        struct pak_read_function const *const function = &pak->comments.totals.functions[i];
        learn(histories, count,
              (struct history){function->name, pak_component_of(pak, ""), PAK_EVENT_TYPE_MPI,
                               function->longest});
    }
}

static void find_longest(struct hang_waits *waits, struct hang_job const *job)
{
    struct history *const histories = pak_allocate(waits->count, sizeof *histories);
    for (size_t i = 0; i < waits->count; i++)
        histories[i] = history_of(&waits->items[i]);
    size_t const count = PAK_SORT_UNIQUE(histories, waits->count, order_histories);

    for (size_t i = 0; i < job->rank_count; i++)
        for (size_t pak = 0; pak < job->ranks[i].pak_count; pak++)
            learn_from(histories, count, job->ranks[i].paks[pak]);
    for (size_t i = 0; i < waits->count; i++) {
        struct history const key = history_of(&waits->items[i]);
        struct history const *const found = PAK_FIND(histories, count, &key, order_histories);
        waits->items[i].longest = found ? found->longest : 0;
    }
    free(histories);
}

/* A put may be slow without waiting for anybody, as when it writes a file. */
static bool surely_waits(struct hang_job const *job, struct hang_wait const *wait)
{
    if (wait->row->type != PAK_EVENT_TYPE_PUT)
        return true;
    struct hang_threads const *const threads = hang_threads_of(job, &job->ranks[wait->rank]);
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].read->tid == wait->tid)
            return hang_thread_is_within(&threads->items[i], PAK_CODE_MPI) ||
                   hang_thread_pauses(&threads->items[i]);
    return false;
}

static pak_ns_t threshold_of(struct hang_job const *job, struct hang_wait const *wait,
                             struct hang_limits limits)
{
    /* A job that ended there has never advanced, however soon that was. */
    if (pak_call_is(wait->row, PAK_KIND_INIT) && job->liveness == HANG_ENDED)
        return 0;
    bool const needs_history = !limits.seeks_proof || !surely_waits(job, wait);
    return hang_limit(limits, needs_history ? STUCK_FACTOR * wait->longest : 0);
}

static enum hang_misuse misuse_of(struct hang_waits const *waits, struct hang_wait const *wait)
{
    struct pak_row const *const row = wait->row;
    struct pak_read_thread const *const thread =
        row->role >= PAK_ROLE_WAIT_ALL && row->role <= PAK_ROLE_WAIT_UNKNOWN
            ? hang_thread_totals(wait->pak, row->thread)
            : NULL;
    for (int misuse = 0; thread && misuse < PAK_MISUSE_COUNT; misuse++)
        if (strcmp(thread->misuse, pak_misuse_names[misuse]) == 0)
            return (enum hang_misuse)misuse;
    if (row->role != PAK_ROLE_COLLECTIVE || row->comm < 0)
        return HANG_NO_MISUSE;
    for (size_t i = waits->first[wait->rank]; i < waits->first[wait->rank + 1]; i++) {
        struct pak_row const *const other = waits->items[i].row;
        if (other != row && other->role == PAK_ROLE_COLLECTIVE && other->comm == row->comm)
            return HANG_TWO_COLLECTIVES;
    }
    return HANG_NO_MISUSE;
}

struct hang_waits hang_waits_find(struct hang_job const *job, struct hang_limits limits)
{
    struct hang_waits waits = {.first = pak_allocate(job->rank_count + 1, sizeof(size_t))};
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        if (hang_rank_is_under_way(rank))
            for (size_t pak = 0; pak < rank->pak_count; pak++)
                if (rank->paks[pak]->comments.status.state != PAK_STATE_FINISHED)
                    add_waits_of(&waits, job, i, rank->paks[pak]);
        if (hang_rank_is_under_way(rank) && rank->own_call)
            *PAK_APPEND(waits.items, waits.count) =
                wait_in(job, i, rank->own_call_pak, rank->own_call);
        waits.first[i + 1] = waits.count;
    }
    find_longest(&waits, job);
    for (size_t i = 0; i < waits.count; i++) {
        struct hang_wait *const wait = &waits.items[i];
        bool const is_couplers = hang_wait_is_couplers(wait);
        /* One field's history says more than that of all calls of the function. */
        if (is_couplers ? hang_wait_serves_exchange(wait) : wait->is_enclosed)
            wait->longest = wait[-1].longest;
        wait->threshold = threshold_of(job, wait, limits);
        wait->misuse = misuse_of(&waits, wait);
        wait->is_stuck = wait->lasted >= wait->threshold;
        if (is_couplers) {
            wait[-1].threshold = wait->threshold;
            wait[-1].is_stuck = wait->is_stuck;
        }
    }
    return waits;
}

void hang_wait_depends_on(struct hang_wait *wait, struct hang_operation operation)
{
    *PAK_APPEND(wait->operations, wait->operation_count) = operation;
    bool const is_known = hang_obstacle_is_known(operation.obstacle);
    wait->cause =
        (struct hang_cause){.kind = is_known ? HANG_CALL_NEEDS_RANKS : HANG_CALL_IS_UNEXPLAINED,
                            .node = operation.node};
}

void hang_waits_free(struct hang_waits *waits)
{
    for (size_t i = 0; i < waits->count; i++)
        free(waits->items[i].operations);
    free(waits->first);
    free(waits->items);
}

bool hang_is_held_up(struct hang_job const *job, struct hang_waits const *waits, size_t rank)
{
    pak_ns_t const quiet = job->ranks[rank].known_until - job->ranks[rank].last_activity;
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++) {
        struct hang_wait const *const wait = &waits->items[i];
        if (wait->is_stuck && (hang_wait_is_on_main_thread(wait) || quiet >= wait->threshold))
            return true;
    }
    return false;
}

bool hang_is_gone(struct hang_job const *job, struct hang_waits const *waits, size_t rank)
{
    return job->ranks[rank].fate == HANG_VANISHED && !hang_is_held_up(job, waits, rank);
}

bool hang_is_in_finalize(struct hang_waits const *waits, size_t rank)
{
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        if (hang_wait_is_finalize(&waits->items[i]))
            return true;
    return false;
}

struct pak_row const *hang_waiting_call(struct hang_waits const *waits, size_t rank)
{
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        if (pak_row_is_mpi(waits->items[i].row))
            return waits->items[i].row;
    return NULL;
}
