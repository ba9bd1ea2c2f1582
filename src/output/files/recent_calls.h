/* A copy of what one thread has done since the last measurement, reduced to what can wait: its
 * exchanges, its MPI calls and the requests that these completed. Async-signal-safe.
 *
 *     since                  seen_from                           now
 *       | . . . unseen . . . . | finished, oldest first | open    |
 */
#ifndef PAK_OUTPUT_FILES_RECENT_CALLS_H
#define PAK_OUTPUT_FILES_RECENT_CALLS_H

#include "record/recorder.h"
#include "record/waits.h"

/* The first bounds the cost of a measurement. */
enum { PAK_RECENT_FINISHED = 2048, PAK_RECENT_OPEN = 32 };

struct pak_recent_call {
    pak_ns_t start, end;
    pak_ns_t completed; /* for a request that this thread awaited; else 0 */
    struct pak_awaited kind;
    struct pak_awaited on; /* what it waits on by itself or, if open, through its requests */
    uint64_t id;
    pak_ticks_t open_ticks; /* how long an open one has lasted */
    uint8_t polls;          /* 2 stands for more as well */
    bool is_request;        /* its row comes before that of the call that completed it */
    bool is_open;
    bool is_reported_late; /* by pak_trace, so no earlier measurement has seen it */
};

struct pak_recent_calls {
    pak_ns_t seen_from, now;
    size_t finished_count, open_count;
    struct pak_recent_call open[PAK_RECENT_OPEN]; /* outermost first */
    struct pak_recent_call finished[PAK_RECENT_FINISHED];
};

/* Goes on from where the last call for that thread ended. */
void pak_recent_calls_read(struct pak_recent_calls *calls, struct pak_recorder *recorder,
                           struct pak_thread *thread, int world_rank);

/* What a call waits on that needs both. Of different kinds a wildcard wins, or else `a`. */
struct pak_awaited pak_awaited_join(struct pak_awaited a, struct pak_awaited b);

#endif
