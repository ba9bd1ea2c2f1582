/* The history: the shape of a rank's whole run, in a fixed number of bins. When they are full they
 * are merged in pairs. It takes one caller at a time, and is async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_HISTORY_H
#define PAK_OUTPUT_FILES_HISTORY_H

#include "output/files/checkpoints.h"
#include "output/files/core_meter.h"
#include "output/files/wait_meter.h"

enum { PAK_HISTORY_BINS = 256 };

/* A bin starts where the one before it ends. */
struct pak_history_bin {
    pak_ns_t end;
    pak_ns_t mpi;
    pak_ns_t cpu;
    pak_ns_t queued;
    uint64_t memory; /* the most that was seen resident */
    uint64_t mapped; /* the part of that in files and shared memory */
    struct pak_waits waits;
};

struct pak_history {
    pak_ns_t origin;
    pak_ns_t interval;
    pak_ns_t width; /* of a full bin */
    uint64_t page_bytes;
    int world_rank;

    /* The last measurement, and the running totals then. */
    pak_ns_t measured;
    pak_ticks_t mpi_ticks;
    pak_ns_t cpu;

    int count;
    struct pak_history_bin bins[PAK_HISTORY_BINS];

    /* A file has the bins that were full at some time, and one more for all since then. So it can
     * cover the whole run without getting each bin as it fills. */
    int written;
    int unchanged; /* how many of those written have not been merged since */
    struct pak_history_bin rest;
    pak_ns_t rest_start;

    struct pak_checkpoints checkpoints;
    int checkpoints_written;

    struct pak_core_meter cores;
    struct pak_wait_meter meter;
};

/* `history` must be all zero. */
void pak_history_init(struct pak_history *history, pak_ns_t origin, pak_ns_t interval,
                      int world_rank);

void pak_history_measure(struct pak_history *history, struct pak_recorder *recorder);

/* Writes all bins but the last, and the checkpoints. */
void pak_history_write(struct pak_history *history, struct pak_stream *stream);

/* Whether all that has been written still holds, so that the next call may add to it. */
static inline bool pak_history_has_only_grown(struct pak_history const *history)
{
    return history->unchanged == history->written;
}

/* Whether the one bin for the time after those that were written spans a checkpoint or more. After
 * a merge there is news though the file has more bins. */
static inline bool pak_history_is_overdue(struct pak_history const *history)
{
    return (history->written < history->count - 1 || !pak_history_has_only_grown(history)) &&
           history->measured - history->rest_start > history->measured / PAK_CHECKPOINTS;
}

void pak_history_write_news(struct pak_history *history, struct pak_stream *stream);

/* Writes one bin for the time after those that were last written. */
void pak_history_write_rest(struct pak_history const *history, struct pak_stream *stream);

/* Returns about how many bytes pak_history_write would add or change. */
uint64_t pak_history_unwritten_bytes(struct pak_history const *history);

#endif
