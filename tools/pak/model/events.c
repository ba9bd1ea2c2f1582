#include "model/events.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

void pak_events_expect(struct pak_run *run, struct pak_snapshot const *snapshot)
{
    if (snapshot->readable)
        pak_run_expect_trace(run, snapshot->files.trace);
}

void pak_events_open(struct pak_events *events, struct pak_run *run,
                     struct pak_snapshot const *snapshot)
{
    *events = (struct pak_events){.snapshot = snapshot,
                                  .has_reader = snapshot->readable && snapshot->files.trace,
                                  .has_axis_times = pak_has_axis_times(snapshot)};
    pak_ns_t seen = snapshot->comments.status.updated;
    for (size_t i = 0; i < snapshot->open_count; i++)
        seen = pak_max(seen, pak_max(snapshot->open[i].tstart, snapshot->open[i].last_poll));
    events->last_seen = pak_axis_time(snapshot, seen);
    if (snapshot->open_count > 0)
        events->has_ended = pak_allocate(snapshot->open_count, sizeof *events->has_ended);
    events->is_reading = events->has_reader &&
                         pak_reader_open(&events->reader, run->directory, snapshot->files.trace,
                                         pak_run_read_options(run, PAK_READ_NO_LISTS));
}

PAK_DEFINE_ORDER(order_starts, pak_row, PAK_BY(thread) || PAK_BY(id))

/* A running job finishes events after the snapshot has seen them open. */
static void note_end(struct pak_events *events, struct pak_row const *row)
{
    struct pak_snapshot const *const snapshot = events->snapshot;
    struct pak_row const *open = PAK_FIND(snapshot->open, snapshot->stack_count, row, order_starts);
    if (!open)
        open = PAK_FIND(snapshot->open + snapshot->stack_count,
                        snapshot->open_count - snapshot->stack_count, row, order_starts);
    if (open)
        events->has_ended[open - snapshot->open] = true;
}

static bool next_open(struct pak_events *events, struct pak_row *row)
{
    while (events->has_ended && events->next_open < events->snapshot->open_count) {
        *row = events->snapshot->open[events->next_open];
        if (!events->has_ended[events->next_open++])
            return true;
    }
    return false;
}

static void move_to_axis(struct pak_snapshot const *snapshot, struct pak_row *row)
{
    row->tstart = pak_axis_time(snapshot, row->tstart);
    row->tend = pak_axis_time(snapshot, row->tend);
    row->completed = pak_axis_time(snapshot, row->completed);
    row->last_poll = pak_axis_time(snapshot, row->last_poll);
    if (row->tend != PAK_NO_TIME)
        row->duration = row->tend - row->tstart;
}

bool pak_events_next(struct pak_events *events, struct pak_slice *slice)
{
    struct pak_row *const row = &slice->row;
    events->is_reading = events->is_reading && pak_reader_next(&events->reader, row);
    if (!events->is_reading && !next_open(events, row))
        return false;
    if (events->is_reading && events->has_ended)
        note_end(events, row);
    if (!events->has_axis_times)
        move_to_axis(events->snapshot, row);

    bool const is_request = pak_row_is_request(row);
    slice->is_unfinished = row->tend == PAK_NO_TIME;
    /* The call that started a pending request has returned; a loop of polls may have ended. */
    if (slice->is_unfinished && !is_request)
        row->tend = row->last_poll != PAK_NO_TIME ? row->last_poll : events->last_seen;
    slice->done = row->tend = pak_max(row->tend, row->tstart);
    if (is_request)
        slice->done = pak_max(row->tend, slice->is_unfinished ? events->last_seen : row->completed);
    events->last_seen = pak_max(events->last_seen, slice->done);
    return true;
}

void pak_events_close(struct pak_events *events)
{
    if (events->has_reader)
        pak_reader_close(&events->reader);
    free(events->has_ended);
}
