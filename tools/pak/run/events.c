#include "run/events.h"

#include "format/read_memory.h"

#include <stdlib.h>

/* A check that is within its own error says nothing, and carried on it could do harm. */
static bool shows_drift(struct pak_read_clock_check const *check)
{
    return check->time > 0 && check->ahead != PAK_NO_TIME && check->uncertainty >= 0 &&
           (check->ahead > check->uncertainty || -check->ahead > check->uncertainty);
}

/* Such a check does say something if it shows that an earlier drift has been undone. */
static bool contradicts(struct pak_read_clock_check const *check,
                        struct pak_read_clock_check const *earlier)
{
    if (earlier->time == 0 || check->ahead == PAK_NO_TIME || check->uncertainty < 0)
        return false;
    __int128_t const miss = (__int128_t)earlier->ahead * check->time / earlier->time - check->ahead;
    return miss > check->uncertainty || -miss > check->uncertainty;
}

pak_ns_t pak_corrected_time(struct pak_comments const *comments, pak_ns_t time)
{
    struct pak_read_totals const *const totals = &comments->totals;
    struct pak_read_clock_check from = {0};
    struct pak_read_clock_check to = {0};
    for (size_t i = 0; i < totals->clock_check_count && (to.time == 0 || to.time < time); i++) {
        struct pak_read_clock_check const *const check = &totals->clock_checks[i];
        if (check->time <= to.time || !(shows_drift(check) || contradicts(check, &to)))
            continue;
        from = to;
        to = *check;
    }
    if (time == PAK_NO_TIME || to.time == 0)
        return time;
    /* Beyond the last check, the whole run gives a steadier slope than its last stretch. */
    if (time > to.time)
        from = (struct pak_read_clock_check){0};
    /* Unaligned clocks differ from the start, and one check cannot tell that from drift. */
    if (from.time == 0 && comments->header.clock_uncertainty == PAK_NO_TIME)
        return time - to.ahead;
    return time - from.ahead -
           (pak_ns_t)((__int128_t)(to.ahead - from.ahead) * (time - from.time) /
                      (to.time - from.time));
}

pak_ns_t pak_time_uncertainty(struct pak_comments const *comments)
{
    pak_ns_t bound = comments->header.clock_uncertainty;
    for (size_t i = 0; i < comments->totals.clock_check_count; i++) {
        struct pak_read_clock_check const *const check = &comments->totals.clock_checks[i];
        /* An ignored check may hide as much again as its own error. */
        pak_ns_t const error = shows_drift(check)
                                   ? check->uncertainty
                                   : 2 * (check->uncertainty > 0 ? check->uncertainty : 0);
        bound = error > bound ? error : bound;
    }
    return bound;
}

void pak_events_open(struct pak_events *events, struct pak_run *run,
                     struct pak_snapshot const *snapshot)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    *events = (struct pak_events){.snapshot = snapshot,
                                  .has_reader = snapshot->readable && snapshot->files.trace};
    if (snapshot->open_count > 0)
        events->has_ended = pak_allocate(snapshot->open_count, sizeof *events->has_ended);
    for (size_t i = 0; i < totals->clock_check_count; i++)
        events->drifts |= shows_drift(&totals->clock_checks[i]);
    events->is_reading = events->has_reader &&
                         pak_reader_open(&events->reader, run->directory, snapshot->files.trace,
                                         pak_run_read_options(run, PAK_READ_NO_LISTS));
}

static void correct(struct pak_comments const *comments, struct pak_row *row)
{
    row->tstart = pak_corrected_time(comments, row->tstart);
    row->tend = pak_corrected_time(comments, row->tend);
    row->completed = pak_corrected_time(comments, row->completed);
    row->last_poll = pak_corrected_time(comments, row->last_poll);
    if (row->tstart != PAK_NO_TIME && row->tend != PAK_NO_TIME)
        row->duration = row->tend - row->tstart;
}

static int order_starts(void const *left, void const *right)
{
    struct pak_row const *const a = left;
    struct pak_row const *const b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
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
    if (events->drifts)
        correct(&events->snapshot->comments, row);
    return true;
}

void pak_events_close(struct pak_events *events)
{
    if (events->has_reader)
        pak_reader_close(&events->reader);
    free(events->has_ended);
}
