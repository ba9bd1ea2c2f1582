#include "analysis/hang/calls.h"

#include "model/mpi_traits.h"

/* A polling thread may be kept from its core for this long. */
#define LONGEST_PREEMPTION (500 * PAK_MILLISECOND)

/* A thread that sleeps between polls has stopped only after this many of its usual pauses. */
enum { MISSED_POLLS = 3 };

bool hang_has_stopped_polling(struct pak_snapshot const *pak, struct pak_row const *row)
{
    if (row->type != PAK_EVENT_TYPE_MPI || row->polls <= 0)
        return false;
    pak_ns_t const polled = pak_bounded(pak_bounded(row->last_poll) - pak_bounded(row->tstart));
    pak_ns_t const pause = polled / pak_max(row->polls - 1, 1);
    pak_ns_t const age = hang_last_seen_alive(pak) - pak_bounded(row->last_poll);
    return age > pak_max(MISSED_POLLS * pause, pak_min(polled, LONGEST_PREEMPTION));
}

bool hang_call_waits(struct pak_snapshot const *pak, struct pak_row const *row)
{
    if (row->type != PAK_EVENT_TYPE_MPI)
        return false;
    if (row->role != PAK_ROLE_NONE)
        return !hang_has_stopped_polling(pak, row);
    /* An MPI_Sendrecv has no role if it sends to MPI_PROC_NULL. */
    struct pak_mpi_function const *const traits = pak_row_traits(row);
    return pak_call_is_sendrecv(row) || traits->kind == PAK_KIND_INIT ||
           traits->kind == PAK_KIND_FINALIZE || traits->kind == PAK_KIND_BUFFER_DETACH ||
           traits->created;
}

bool hang_call_awaits(struct pak_row const *call, struct pak_row const *request)
{
    return call->type == PAK_EVENT_TYPE_MPI && request->awaited_by >= 0 &&
           request->awaited_by == call->thread;
}

struct pak_read_thread const *hang_thread_totals(struct pak_snapshot const *pak, int64_t thread)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    for (size_t i = 0; i < totals->thread_count; i++)
        if (totals->threads[i].thread == thread)
            return &totals->threads[i];
    return NULL;
}

int64_t hang_tid_of(struct pak_snapshot const *pak, int64_t thread)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    struct pak_read_thread const *const own = hang_thread_totals(pak, thread);
    if (own)
        return own->tid;
    for (size_t i = 0; i < totals->stack_count; i++)
        if (totals->stacks[i].thread == thread)
            return totals->stacks[i].tid;
    return thread == 0 ? pak->comments.header.pid : PAK_NO_NUMBER;
}
