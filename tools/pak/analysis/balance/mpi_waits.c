/* A call waits for another component until that has done its part: until the message is there, or
 * its last rank has entered the collective. Where a call needs several, each moment goes to the one
 * that is the next to be done. */
#include "analysis/balance/mpi_waits.h"

#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

/* Another component's part in an operation, whose call may be yet to be read. */
struct mpi_blocker {
    char const *component;
    pak_ns_t until;
    bool is_send;
};

/* What the next call of one thread waits for. */
struct mpi_thread_blockers {
    struct mpi_blocker *items;
    size_t count;
    bool lacks_any; /* another rank has dropped the row that would tell */
};

struct mpi_stretch {
    pak_ns_t start, end;
    uint32_t item;
    bool is_nested;
};

struct mpi_open_call {
    struct pak_row row; /* without its texts */
    size_t function;
};

/* What the rows show of one function. */
struct mpi_function_rows {
    pak_ns_t time;
    int64_t polls;
    bool computes_between_polls;
};

static struct mpi_thread_blockers *blockers_of(struct mpi_waits *waits, int64_t thread)
{
    size_t number = 0;
    if (pak_number(&waits->thread_keys, &(struct pak_key){.numbers = {thread}}, &number))
        waits->threads = pak_grow(waits->threads, number, sizeof *waits->threads);
    return &waits->threads[number];
}

static void add_blocker(struct mpi_waits *waits, int64_t thread, struct mpi_blocker blocker)
{
    waits->is_estimate |= !blocker.component;
    if (!blocker.component || blocker.component == waits->own)
        return;
    waits->is_coupled = true;
    if (thread < 0)
        return;
    struct mpi_thread_blockers *const blockers = blockers_of(waits, thread);
    *PAK_APPEND(blockers->items, blockers->count) = blocker;
    blockers->lacks_any |= blocker.until == PAK_NO_TIME && waits->others->has_dropped_rows;
}

/* A collective's other members wait for its root, if it has one, and the root for them all. */
static void add_blockers(struct mpi_waits *waits, struct pak_slice const *slice, int64_t thread)
{
    struct pak_row const *const row = &slice->row;
    if (row->role == PAK_ROLE_NONE)
        return;
    if (row->peer >= 0 && row->peer != waits->rank) {
        char const *const peer =
            pak_component_of_rank(&waits->others->ranks, row->peer, waits->own);
        add_blocker(waits, thread, (struct mpi_blocker){peer, slice->done, pak_row_sends(row)});
        return;
    }
    if (!pak_row_is_collective(row))
        return;
    waits->is_estimate |= waits->others->has_dropped_rows;
    struct summary_comm_arrivals const comm = summary_arrivals_on(waits->others, row->comm);
    for (size_t i = 0; i < comm.count; i++) {
        pak_ns_t const arrival = summary_arrival(&comm.components[i], row->seq);
        /* In a call that never ended, those without a row have yet to come. */
        pak_ns_t const until = slice->is_unfinished && arrival == PAK_NO_TIME
                                   ? slice->done
                                   : pak_min(arrival, slice->done);
        add_blocker(waits, thread,
                    (struct mpi_blocker){comm.components[i].component, until, false});
    }
}

static size_t number_function(struct mpi_waits *waits, struct pak_row const *row)
{
    struct pak_key const key = {
        .texts = {pak_pool_keep(waits->pool, row->name.text, row->name.length)}};
    size_t number = 0;
    if (pak_number(&waits->function_keys, &key, &number))
        waits->functions = pak_grow(waits->functions, number, sizeof *waits->functions);
    return number;
}

static void add_stretch(struct mpi_waits *waits, struct mpi_stretch stretch, size_t function,
                        char const *component)
{
    size_t item = 0;
    if (pak_number(&waits->item_keys, &(struct pak_key){{component}, {(int64_t)function}}, &item))
        *PAK_APPEND(waits->items, waits->count) = (struct mpi_wait){
            pak_partners_named(waits->pool, &component, component[0] != '\0'), function, 0};
    stretch.item = (uint32_t)item;
    *PAK_APPEND(waits->stretches, waits->stretch_count) = stretch;
}

PAK_DEFINE_ORDER(by_end, mpi_blocker, PAK_BY(until) || PAK_BY(is_send) || PAK_BY_TEXT(component))

/* Divides a call among the blockers of its thread, whose rows come before its own. Returns false
 * if they are not all known. */
static bool divide_call(struct mpi_waits *waits, struct pak_row const *call, size_t function)
{
    struct mpi_thread_blockers *const blockers = blockers_of(waits, call->thread);
    bool const is_known = !blockers->lacks_any;
    PAK_SORT(blockers->items, blockers->count, by_end);
    pak_ns_t start = call->tstart;
    for (size_t i = 0; is_known && i < blockers->count; i++) {
        pak_ns_t const end = pak_min(blockers->items[i].until, call->tend);
        if (end <= start)
            continue;
        add_stretch(waits, (struct mpi_stretch){start, end, 0, call->depth > 0}, function,
                    blockers->items[i].component);
        start = end;
    }
    waits->lacks_calls |= !is_known;
    blockers->count = 0;
    blockers->lacks_any = false;
    return is_known;
}

/* The library ends a loop of polls in which it finds the thread computing. Only then does another
 * loop follow one that has completed nothing. */
static void note_polls(struct mpi_waits *waits, struct pak_row const *call, size_t function)
{
    if (call->polls > 0 && waits->loop_is_cut && waits->loop_thread == call->thread)
        waits->functions[waits->loop_function].computes_between_polls = true;
    waits->loop_is_cut = call->polls > 1 && !waits->has_completed && !pak_row_receives(call) &&
                         call->role != PAK_ROLE_SYNC && call->role != PAK_ROLE_WAIT_UNKNOWN;
    waits->loop_thread = call->thread;
    waits->loop_function = function;
    waits->has_completed = false;
}

void mpi_waits_add_row(struct mpi_waits *waits, struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    if (pak_row_is_request(row)) {
        add_blockers(waits, slice, row->awaited_by);
        waits->has_completed = true;
        return;
    }
    if (row->type != PAK_EVENT_TYPE_MPI)
        return;
    size_t const function = number_function(waits, row);
    add_blockers(waits, slice, row->thread);
    note_polls(waits, row, function);
    /* The requests of an open call come after it. */
    if (slice->is_unfinished) {
        *PAK_APPEND(waits->open_calls, waits->open_call_count) =
            (struct mpi_open_call){*row, function};
        return;
    }
    if (!divide_call(waits, row, function))
        return; /* It counts like a dropped call. */
    pak_add_figure(&waits->functions[function].time, row->tend - row->tstart);
    pak_add_figure(&waits->functions[function].polls, row->polls);
}

PAK_DEFINE_ORDER(by_start, mpi_stretch, PAK_BY(start) || PAK_BY(end))

/* Gives each stretch the moments that no exchange and no earlier stretch has. */
static void add_up(struct mpi_waits *waits, struct summary_call const *exchanges, size_t count,
                   bool skips_nested)
{
    PAK_SORT(waits->stretches, waits->stretch_count, by_start);
    pak_ns_t covered = INT64_MIN;
    size_t next = 0;
    for (size_t i = 0; i < waits->stretch_count; i++) {
        struct mpi_stretch const *const stretch = &waits->stretches[i];
        if (stretch->is_nested && skips_nested)
            continue;
        covered = pak_max(covered, stretch->start);
        pak_ns_t time = 0;
        for (; next < count && exchanges[next].start < stretch->end; next++) {
            if (exchanges[next].is_local)
                continue;
            time += pak_max(exchanges[next].start - covered, 0);
            covered = pak_max(covered, exchanges[next].end);
        }
        waits->items[stretch->item].seconds +=
            pak_seconds(time + pak_max(stretch->end - covered, 0));
        covered = pak_max(covered, stretch->end);
    }
}

/* Returns how many times its rows' figure a function has in the totals. */
static double totals_to_rows(struct mpi_waits const *waits, struct pak_read_totals const *totals,
                             size_t function)
{
    struct mpi_function_rows const *const rows = &waits->functions[function];
    int64_t const in_rows = rows->polls > 0 ? rows->polls : rows->time;
    int64_t in_totals = 0;
    for (size_t i = 0; i < totals->function_count; i++)
        if (totals->functions[i].name == waits->function_keys.keys[function].texts[0])
            pak_add_figure(&in_totals, rows->polls > 0 ? totals->functions[i].calls
                                                       : totals->functions[i].seconds);
    return in_rows > 0 && in_totals > in_rows ? (double)in_totals / (double)in_rows : 1;
}

/* A function's dropped calls are taken to be like its others. But where there are exchanges, whose
 * totals are exact, any such call and any nested one may have been within one of them. */
void mpi_waits_finish(struct mpi_waits *waits, struct pak_snapshot const *preloaded,
                      struct summary_call const *exchanges, size_t exchange_count)
{
    for (size_t i = 0; i < waits->open_call_count; i++)
        divide_call(waits, &waits->open_calls[i].row, waits->open_calls[i].function);
    struct pak_comments const *const comments = &preloaded->comments;
    bool const has_dropped = pak_has_dropped_rows(comments);
    bool const has_exchanges = comments->totals.field_count > 0 || exchange_count > 0;
    waits->is_estimate |= has_dropped;
    waits->lacks_calls |= has_dropped;
    add_up(waits, exchanges, exchange_count, has_dropped && has_exchanges);
    for (size_t i = 0; i < waits->count; i++) {
        struct mpi_wait *const item = &waits->items[i];
        if (waits->functions[item->function].computes_between_polls)
            item->seconds = 0;
        else if ((has_dropped || waits->others->has_dropped_rows) && !has_exchanges)
            item->seconds *= totals_to_rows(waits, &comments->totals, item->function);
    }
}

void mpi_waits_free(struct mpi_waits *waits)
{
    for (size_t i = 0; i < waits->thread_keys.count; i++)
        free(waits->threads[i].items);
    pak_numbering_free(&waits->thread_keys);
    pak_numbering_free(&waits->item_keys);
    pak_numbering_free(&waits->function_keys);
    free(waits->items);
    free(waits->functions);
    free(waits->threads);
    free(waits->stretches);
    free(waits->open_calls);
}
