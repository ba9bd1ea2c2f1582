/* What one snapshot says about a rank's threads and their MPI calls. */
#ifndef PAK_ANALYSIS_HANG_CALLS_H
#define PAK_ANALYSIS_HANG_CALLS_H

#include "model/snapshot.h"
#include "util/numbers.h"

/* The time is on the pak's own clock. Writes after a rank's end do not count as being alive. */
static inline pak_ns_t hang_last_seen_alive(struct pak_snapshot const *pak)
{
    struct pak_read_status const *const status = &pak->comments.status;
    return pak_bounded(status->ended != PAK_NO_TIME ? status->ended : status->updated);
}

/* NULL unless the pak has had several threads, or this one misuses a request. */
struct pak_read_thread const *hang_thread_totals(struct pak_snapshot const *pak, int64_t thread);

/* The kernel's id of the thread of a row. */
int64_t hang_tid_of(struct pak_snapshot const *pak, int64_t thread);

/* Whether an open row is a loop of polls that the thread has left for other work. */
bool hang_has_stopped_polling(struct pak_snapshot const *pak, struct pak_row const *row);

/* Whether an open call cannot return without other ranks. */
bool hang_call_waits(struct pak_snapshot const *pak, struct pak_row const *row);

/* Whether the open `call` is waiting for that request. */
bool hang_call_awaits(struct pak_row const *call, struct pak_row const *request);

#endif
