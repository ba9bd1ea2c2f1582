#include "output/files/newest.h"

#include "format/comment_parts.h"
#include "format/comments.h"

static bool has_unwritten(struct pak_thread *thread)
{
    return PAK_ACQUIRE(thread->ring.head) > PAK_GET(thread->progress.consumed);
}

static uint64_t count_fitting(struct pak_thread *thread, struct pak_row_context const *context,
                              uint64_t room, char *scratch)
{
    uint64_t const head = PAK_ACQUIRE(thread->ring.head);
    uint64_t const unwritten = head - PAK_GET(thread->progress.consumed);
    struct pak_event event;
    uint64_t count = 0;
    for (; count < unwritten && pak_ring_copy(&thread->ring, head - 1 - count, &event); count++) {
        size_t const length = (size_t)(pak_put_finished_row(scratch, context, &event) - scratch);
        if (length > room)
            break;
        room -= length;
    }
    return count;
}

/* The head is read again after the count, as a busy thread may have gone round its ring. */
static uint64_t write_thread(struct pak_thread *thread, struct pak_row_context const *context,
                             uint64_t room, struct pak_stream *stream)
{
    uint64_t const count = count_fitting(thread, context, room, stream->at);
    struct pak_ring_cursor cursor;
    pak_ring_read_from(&cursor, &thread->ring, 0);
    cursor.position = cursor.end - count;

    struct pak_recent_time recent = {0};
    uint64_t rows = 0;
    for (struct pak_event const *event; (event = pak_ring_read(&cursor)); rows++) {
        char *const end = pak_put_next_row(stream->at, context, &recent, event);
        if ((size_t)(end - stream->at) > room)
            break;
        room -= (size_t)(end - stream->at);
        pak_stream_advance(stream, end);
    }
    return rows;
}

uint64_t pak_newest_write_rows(struct pak_recorder *recorder, struct pak_row_context const *context,
                               uint64_t room, struct pak_stream *stream)
{
    uint64_t const end = pak_stream_position(stream) + room;
    uint64_t sharers = 0;
    uint64_t rows = 0;
    PAK_FOR_EACH_THREAD (thread, recorder)
        sharers += has_unwritten(thread);
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (sharers > 0 && has_unwritten(thread))
            rows += write_thread(thread, context, (end - pak_stream_position(stream)) / sharers--,
                                 stream);
    return rows;
}

/* A request's row has the end of the call that started it, but is made when it completes. */
static pak_ns_t finished_at(struct pak_event const *event)
{
    struct pak_event_core const *const core = &event->core;
    if (core->flags & PAK_EVENT_IN_NS)
        return (pak_ns_t)core->end;
    bool const is_late = (core->flags & PAK_EVENT_HAS_MPI) && event->mpi.later > core->end;
    return pak_clock_to_ns(is_late ? event->mpi.later : core->end);
}

/* The latest events so far, the very latest first. */
struct last_events {
    struct pak_event events[PAK_MAX_LAST_ROWS];
    size_t count;
    size_t wanted;
};

/* Each event goes behind the thread's later ones, whatever the times say. */
static void offer_thread(struct last_events *last, struct pak_ring *ring)
{
    uint64_t position = PAK_ACQUIRE(ring->head);
    struct pak_event event;
    for (size_t at = 0; position > 0 && pak_ring_copy(ring, --position, &event); at++) {
        while (at < last->count && finished_at(&last->events[at]) >= finished_at(&event))
            at++;
        if (at == last->wanted)
            return;
        last->count += last->count < last->wanted;
        memmove(&last->events[at + 1], &last->events[at], (last->count - 1 - at) * sizeof event);
        last->events[at] = event;
    }
}

/* A whole row might be too long for a line once it is escaped, so it goes cell by cell. */
static void write_as_value(char *row, char const *end, struct pak_stream *stream)
{
    char const *cell = row;
    for (char *at = row; at < end; at++) {
        *at = pak_swap_comma(*at);
        if (*at != '|' && at + 1 < end)
            continue;
        pak_stream_advance(stream, pak_put_value(stream->at, cell, (size_t)(at + 1 - cell)));
        cell = at + 1;
    }
}

void pak_newest_write_last(struct pak_recorder *recorder, struct pak_row_context const *context,
                           size_t count, char *scratch, struct pak_stream *stream)
{
    struct last_events last = {.wanted = count};
    PAK_FOR_EACH_THREAD (thread, recorder)
        offer_thread(&last, &thread->ring);
    pak_stream_advance(stream, put_key(stream->at, PAK_LAST_ROWS_KEY));
    while (last.count > 0)
        write_as_value(scratch, pak_put_finished_row(scratch, context, &last.events[--last.count]),
                       stream);
    pak_stream_advance(stream, end_line(stream->at));
}
