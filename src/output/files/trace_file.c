#include "output/files/trace_file.h"

#include "format/number.h"
#include "output/files/newest.h"

#include <errno.h>
#include <stdlib.h>

/* With these, the steps and the totals, a flight rank stays below 2 MB. */
enum { MAX_START_BYTES = 384 * 1024, MAX_NEWEST_BYTES = 768 * 1024 };

void pak_trace_file_init(struct pak_trace_file *trace, uint64_t max_bytes, bool keeps_start)
{
    uint64_t const limit = max_bytes ? max_bytes : UINT64_MAX;
    trace->file.fd = -1;
    trace->newest_room = limit / 2 < MAX_NEWEST_BYTES ? limit / 2 : MAX_NEWEST_BYTES;
    trace->append_limit = limit - trace->newest_room;
    if (keeps_start && trace->append_limit > MAX_START_BYTES)
        trace->append_limit = MAX_START_BYTES;
}

/* The next write cuts them off. */
static void give_up_newest(struct pak_trace_file *trace)
{
    trace->has_trailer |= trace->newest_bytes > 0;
    trace->newest_bytes = 0;
    PAK_PUBLISH(trace->newest_rows, 0);
}

static int copy_rows(struct pak_trace_file *trace, struct pak_name const *component,
                     struct pak_stream *copy)
{
    char *const rows = malloc(PAK_TRACE_CHUNK);
    if (!rows)
        return ENOMEM;
    int error = 0;
    for (uint64_t offset = trace->rows_begin; offset < trace->rows_end && !error;) {
        uint64_t const left = trace->rows_end - offset;
        size_t const got = left < PAK_TRACE_CHUNK ? left : PAK_TRACE_CHUNK;
        size_t used = 0;
        error = pak_file_read(&trace->file, rows, got, offset);
        for (size_t length; !error && (length = pak_row_length(rows + used, got - used));
             used += length)
            pak_stream_advance(copy, pak_put_renamed_row(copy->at, rows + used, length, component));
        if (!error)
            error = used == 0 ? EIO : copy->error;
        offset += used;
    }
    free(rows);
    return error;
}

/* The new header has another length, so the rows move to a new file. The old one stays
 * whole until that is complete. */
static int rewrite_with_rows(struct pak_trace_file *trace, struct pak_header const *header)
{
    struct pak_file draft;
    int error = pak_file_create_draft(&draft, trace->file.path);
    if (error)
        return error;

    struct pak_stream copy = pak_stream_open(&draft, trace->buffer, 0);
    pak_stream_advance(&copy, pak_put_header(copy.at, header));
    uint64_t const rows_begin = pak_stream_position(&copy);
    error = copy_rows(trace, header->component.name, &copy);
    error = error ? error : pak_stream_close(&copy);
    error = error ? error : pak_file_confirm(&draft);
    error = error ? error : pak_file_rename(&draft, trace->file.path);
    if (error) {
        pak_file_remove(&draft);
        return error;
    }
    pak_file_close(&trace->file);
    trace->file = draft;
    trace->rows_begin = rows_begin;
    trace->rows_end = pak_stream_position(&copy);
    give_up_newest(trace);
    trace->has_trailer = false;
    return 0;
}

static int write_header_alone(struct pak_trace_file *trace, struct pak_header const *header)
{
    uint64_t const old_end = trace->rows_end;
    uint64_t end = 0;
    size_t const length = (size_t)(pak_put_header(trace->buffer, header) - trace->buffer);
    int const error = pak_file_write(&trace->file, trace->buffer, length, &end);
    trace->rows_begin = trace->rows_end = end;
    give_up_newest(trace);
    bool const has_leftovers = end < old_end || trace->has_trailer;
    trace->has_trailer = false;
    return error || !has_leftovers ? error : pak_file_cut(&trace->file, end);
}

int pak_trace_file_set_header(struct pak_trace_file *trace, char const *path,
                              struct pak_header const *header, struct pak_recorder *recorder)
{
    int error = 0;
    bool const is_new = trace->file.fd < 0;
    if (is_new) {
        trace->rows_begin = trace->rows_end = 0;
        PAK_SET(trace->rows, 0);
        PAK_SET(trace->is_full, false);
        trace->was_full = false;
        /* An earlier file may have been removed, with rows that the rings still hold. */
        PAK_FOR_EACH_THREAD (thread, recorder)
            PAK_PUBLISH(thread->progress.consumed, thread->progress.staged = 0);
        error = pak_file_create_draft(&trace->file, path);
    }
    if (!error)
        error = trace->rows_end == trace->rows_begin ? write_header_alone(trace, header)
                                                     : rewrite_with_rows(trace, header);
    error = error ? error : pak_file_rename(&trace->file, path);
    if (error && is_new)
        pak_file_remove(&trace->file);
    return error;
}

/* `rows` goes first, so that a racing reader never takes written rows for dropped. */
static void commit(struct pak_trace_file *trace, struct pak_recorder *recorder)
{
    atomic_signal_fence(memory_order_seq_cst);
    PAK_SET(trace->is_committing, true);
    atomic_signal_fence(memory_order_seq_cst);
    trace->rows_end = trace->staged_end;
    trace->was_full = PAK_GET(trace->is_full);
    PAK_PUBLISH(trace->rows, trace->staged_rows);
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (PAK_GET(thread->progress.consumed) != thread->progress.staged)
            PAK_PUBLISH(thread->progress.consumed, thread->progress.staged);
    PAK_PUBLISH(trace->is_committing, false);
    pak_write_progress_announce(&trace->write_progress);
}

/* A write that was not committed is cut off and made again; a commit is carried through. */
void pak_trace_file_recover(struct pak_trace_file *trace, struct pak_recorder *recorder)
{
    if (PAK_GET(trace->is_committing))
        commit(trace, recorder);
    PAK_FOR_EACH_THREAD (thread, recorder)
        thread->progress.staged = PAK_GET(thread->progress.consumed);
    PAK_SET(trace->is_full, trace->was_full);
    give_up_newest(trace);
    trace->has_trailer = true;
}

/* Cuts off the part of a row that a failed write may have left. */
static void keep_whole_rows(struct pak_trace_file *trace)
{
    size_t const arrived = trace->staged_end - trace->rows_end;
    size_t kept = 0;
    trace->staged_rows = PAK_GET(trace->rows);
    for (size_t length; (length = pak_row_length(trace->buffer + kept, arrived - kept));
         kept += length)
        trace->staged_rows++;
    trace->staged_end = trace->rows_end + kept;
    pak_file_cut(&trace->file, trace->staged_end);
}

static int write_staged(struct pak_trace_file *trace, struct pak_recorder *recorder,
                        char const *end)
{
    size_t const length = (size_t)(end - trace->buffer);
    int error = 0;
    if (length > 0 && trace->has_trailer) {
        error = pak_file_cut(&trace->file, trace->rows_end);
        trace->has_trailer = false;
    }
    trace->staged_end = trace->rows_end;
    error = error ? error : pak_file_write(&trace->file, trace->buffer, length, &trace->staged_end);
    if (error)
        keep_whole_rows(trace);
    commit(trace, recorder);
    return error;
}

/* Formats events until they run out or a chunk is ready, and returns the new end. */
static char *stage_rows(struct pak_trace_file *trace, char *at, struct pak_ring_cursor *cursor,
                        struct pak_row_context const *context)
{
    uint64_t const limit = trace->append_limit;
    uint64_t const room = limit > trace->rows_end ? limit - trace->rows_end : 0;
    struct pak_recent_time recent = {0};
    struct pak_event const *event = NULL;
    while (at < trace->buffer + PAK_TRACE_CHUNK && (event = pak_ring_read(cursor))) {
        char *const end = pak_put_next_row(at, context, &recent, event);
        if ((uint64_t)(end - trace->buffer) > room) {
            PAK_SET(trace->is_full, true);
            cursor->position--;
            break;
        }
        at = end;
        trace->staged_rows++;
    }
    return at;
}

PAK_INLINE int append_rows(struct pak_trace_file *trace, struct pak_recorder *recorder,
                           struct pak_row_context const *context)
{
    char *at = trace->buffer;
    bool has_news = false;
    trace->staged_rows = PAK_GET(trace->rows);
    PAK_FOR_EACH_THREAD (thread, recorder) {
        struct pak_ring *const ring = &thread->ring;
        if (thread->progress.staged == PAK_ACQUIRE(ring->head) || PAK_GET(trace->is_full))
            continue;
        has_news = true;
        struct pak_ring_cursor cursor;
        pak_ring_read_from(&cursor, ring, thread->progress.staged);
        if (ring->kept > 0 && cursor.end > ring->kept)
            cursor.end = ring->kept;
        for (;;) {
            at = stage_rows(trace, at, &cursor, context);
            thread->progress.staged = cursor.position;
            if (at < trace->buffer + PAK_TRACE_CHUNK)
                break;
            int const error = write_staged(trace, recorder, at);
            if (error)
                return error;
            at = trace->buffer;
        }
    }
    return has_news ? write_staged(trace, recorder, at) : 0;
}

bool pak_trace_file_is_behind(struct pak_trace_file *trace, struct pak_recorder *recorder)
{
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (thread->ring.kept > 0 && PAK_ACQUIRE(thread->ring.head) > thread->ring.kept)
            return true;
    return PAK_GET(trace->is_full);
}

/* Cuts first: the tail of old text behind the new would be read as the latest. */
static struct pak_stream open_end(struct pak_trace_file *trace)
{
    uint64_t const end = trace->rows_end + trace->newest_bytes;
    struct pak_stream stream = pak_stream_open(&trace->file, trace->buffer, end);
    stream.error = trace->has_trailer ? pak_file_cut(&trace->file, end) : 0;
    trace->has_trailer = true;
    return stream;
}

static int close_end(struct pak_trace_file *trace, struct pak_stream *stream)
{
    int const error = pak_stream_close(stream);
    if (error)
        pak_file_cut(&trace->file, trace->rows_end + trace->newest_bytes);
    return error;
}

static int add_newest(struct pak_trace_file *trace, struct pak_recorder *recorder,
                      struct pak_row_context const *context)
{
    trace->finished_at_newest = pak_recorder_count(recorder).finished;
    struct pak_stream stream = open_end(trace);
    uint64_t const rows = pak_newest_write_rows(recorder, context, trace->newest_room, &stream);
    pak_stream_advance(&stream, pak_put_newest_count(stream.at, rows, PAK_GET(trace->is_full)));
    int const error = close_end(trace, &stream);
    if (error)
        return error;
    trace->newest_bytes = pak_stream_position(&stream) - trace->rows_end;
    trace->has_trailer = false;
    PAK_PUBLISH(trace->newest_rows, rows);
    return 0;
}

int pak_trace_file_append(struct pak_trace_file *trace, struct pak_recorder *recorder,
                          struct pak_row_context const *context)
{
    if (trace->newest_bytes > 0)
        return 0;
    int const error = append_rows(trace, recorder, context);
    /* The newest rows bring the line that says that the file is full. */
    return error || !PAK_GET(trace->is_full) ? error : add_newest(trace, recorder, context);
}

int pak_trace_file_write_newest(struct pak_trace_file *trace, struct pak_recorder *recorder,
                                struct pak_row_context const *context)
{
    if (trace->newest_bytes > 0 &&
        trace->finished_at_newest == pak_recorder_count(recorder).finished)
        return 0;
    give_up_newest(trace);
    int const error = append_rows(trace, recorder, context);
    return error || !pak_trace_file_is_behind(trace, recorder)
               ? error
               : add_newest(trace, recorder, context);
}

int pak_trace_file_write_trailer(struct pak_trace_file *trace, struct pak_status const *status,
                                 struct pak_totals const *totals)
{
    struct pak_stream stream = open_end(trace);
    pak_stream_advance(&stream, pak_put_status(stream.at, status));
    pak_site_lines_write(totals->recorder, PAK_SITES_ALL, &stream);
    pak_history_write(totals->history, &stream);
    pak_totals_write(totals, &stream);
    return close_end(trace, &stream);
}
