#include "model/events.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

void pak_events_open(struct pak_events *events, struct pak_run *run,
                     struct pak_snapshot const *snapshot)
{
    *events = (struct pak_events){.snapshot = snapshot,
                                  .has_reader = snapshot->readable && snapshot->files.trace};
    if (snapshot->open_count > 0)
        events->has_ended = pak_allocate(snapshot->open_count, sizeof *events->has_ended);
    events->is_reading = events->has_reader &&
                         pak_reader_open(&events->reader, run->directory, snapshot->files.trace,
                                         pak_run_read_options(run, PAK_READ_NO_LISTS));
}

static void correct(struct pak_snapshot const *snapshot, struct pak_row *row)
{
    row->tstart = pak_corrected_time(snapshot, row->tstart);
    row->tend = pak_corrected_time(snapshot, row->tend);
    row->completed = pak_corrected_time(snapshot, row->completed);
    row->last_poll = pak_corrected_time(snapshot, row->last_poll);
    if (row->tstart != PAK_NO_TIME && row->tend != PAK_NO_TIME)
        row->duration = row->tend - row->tstart;
}

static int order_starts(void const *left, void const *right)
{
    struct pak_row const *const a = left;
    struct pak_row const *const b = right;
    return a->thread != b->thread ? PAK_ORDER(a->thread, b->thread) : PAK_ORDER(a->id, b->id);
}

/* A running job finishes events after the snapshot has seen them open. */
static void note_end(struct pak_events *events, struct pak_row const *row)
{
    struct pak_snapshot const *const snapshot = events->snapshot;
    struct pak_row const *open =
        bsearch(row, snapshot->open, snapshot->stack_count, sizeof *row, order_starts);
    if (!open)
        open = bsearch(row, snapshot->open + snapshot->stack_count,
                       snapshot->open_count - snapshot->stack_count, sizeof *row, order_starts);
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

bool pak_events_next(struct pak_events *events, struct pak_row *row)
{
    events->is_reading = events->is_reading && pak_reader_next(&events->reader, row);
    if (!events->is_reading && !next_open(events, row))
        return false;
    if (events->is_reading && events->has_ended)
        note_end(events, row);
    if (pak_corrects_times(events->snapshot))
        correct(events->snapshot, row);
    return true;
}

void pak_events_close(struct pak_events *events)
{
    if (events->has_reader)
        pak_reader_close(&events->reader);
    free(events->has_ended);
}
