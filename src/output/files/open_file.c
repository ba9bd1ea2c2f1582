#include "output/files/open_file.h"

#include "format/changes.h"
#include "format/number.h"
#include "output/files/newest.h"

/* The status and its checksum at their longest. */
enum { STATUS_BYTES = 416, SPARE_BYTES = 256 };

int pak_open_file_create_draft(struct pak_open_file *open, char const *path)
{
    open->rows = open->totals = (struct pak_section){0, 0};
    open->mirror.known = 0;
    return pak_file_create_draft(&open->file, path);
}

static struct pak_stream *start_at(struct pak_open_file *open, uint64_t offset)
{
    open->stream = pak_stream_open(&open->file, open->buffer, offset);
    open->stream.mirror = &open->mirror;
    return &open->stream;
}

static void put_rows(struct pak_open_file *open, struct pak_open_events *events,
                     struct pak_row_context const *context)
{
    size_t const count = pak_open_events_list(events, open->entries);
    for (size_t i = 0; i < count; i++) {
        struct pak_event event;
        if (!pak_open_entry_read(&open->entries[i], &event))
            continue;
        pak_stream_advance(&open->stream, pak_put_open_row(open->stream.at, context, &event));
        open->open_count++;
    }
}

void pak_open_file_begin_update(struct pak_open_file *open, struct pak_header const *header,
                                struct pak_recorder *recorder,
                                struct pak_row_context const *context, size_t last_rows)
{
    struct pak_stream *const stream = start_at(open, header ? 0 : open->rows_begin);
    if (header) {
        pak_stream_advance(stream, pak_put_header(stream->at, header));
        open->rows_begin = pak_stream_position(stream);
        pak_stream_take_checksum(stream);
    }

    open->open_count = 0;
    PAK_FOR_EACH_THREAD (thread, recorder)
        put_rows(open, &thread->open, context);
    if (recorder->mpi)
        put_rows(open, &recorder->mpi->requests, context);
    if (last_rows > 0)
        pak_newest_write_last(recorder, context, last_rows, open->scratch, stream);
}

bool pak_open_file_needs_totals(struct pak_open_file const *open)
{
    return pak_stream_position(&open->stream) + STATUS_BYTES >= open->rows.end;
}

static void put_checksum(struct pak_stream *stream, char const *key)
{
    uint64_t const checksum = pak_stream_take_checksum(stream);
    pak_stream_advance(stream, pak_put_checksum(stream->at, key, checksum));
}

static void blank_out_old_text(struct pak_stream *stream, struct pak_section *section)
{
    uint64_t const old_used = section->used;
    section->used = pak_stream_position(stream);
    pak_stream_pad(stream, old_used);
}

static void fill_section(struct pak_stream *stream, struct pak_section *section)
{
    section->used = pak_stream_position(stream);
    pak_stream_pad(stream, section->end - 1);
    pak_stream_advance(stream, pak_put_string(stream->at, "\n"));
}

static int close_totals(struct pak_open_file *open)
{
    struct pak_stream *const stream = &open->stream;
    uint64_t const position = pak_stream_position(stream);
    if (position < open->totals.end && open->totals.used < open->totals.end) {
        blank_out_old_text(stream, &open->totals);
    } else {
        open->totals.end = position < open->totals.end ? open->totals.end : position + 1;
        fill_section(stream, &open->totals);
    }
    return pak_stream_close(stream);
}

static int close_with_checksum(struct pak_open_file *open)
{
    open->totals_end = pak_stream_position(&open->stream);
    put_checksum(&open->stream, PAK_TOTALS_CHECKSUM_KEY);
    open->checksum_end = pak_stream_position(&open->stream);
    return close_totals(open);
}

static int write_totals(struct pak_open_file *open, struct pak_totals const *totals)
{
    struct pak_stream *const stream = start_at(open, open->rows.end);
    pak_history_write(totals->history, stream);
    open->history_end = pak_stream_position(stream);
    pak_totals_write(totals, stream);
    return close_with_checksum(open);
}

int pak_open_file_end_update(struct pak_open_file *open, struct pak_status const *status,
                             struct pak_totals const *totals)
{
    struct pak_stream *const stream = &open->stream;
    if (pak_open_file_needs_totals(open)) {
        uint64_t const position = pak_stream_position(stream);
        open->rows.end = position + (position - open->rows_begin) / 2 + STATUS_BYTES + SPARE_BYTES;
    }
    pak_stream_advance(stream, pak_put_status(stream->at, status));
    put_checksum(stream, PAK_CHECKSUM_KEY);
    if (totals)
        fill_section(stream, &open->rows);
    else
        blank_out_old_text(stream, &open->rows);
    int const error = pak_stream_close(stream);
    return error || !totals ? error : write_totals(open, totals);
}

/* Compares the stream's unwritten totals with those on the disk. Returns the end of the changes in
 * the scratch buffer, or NULL if they are not worth it. */
static char *find_changes(struct pak_open_file *open)
{
    struct pak_stream const *const stream = &open->stream;
    if (stream->offset != open->rows.end)
        return NULL;
    size_t const half = (open->totals_end - open->history_end) / 2;
    size_t const room = half < PAK_LINE_BYTES / 2 ? half : PAK_LINE_BYTES / 2;
    char const *const disk = open->mirror.bytes;
    return pak_put_changes(open->scratch, open->scratch + room,
                           (struct pak_lines){disk + open->rows.end, disk + open->totals_end},
                           (struct pak_lines){stream->buffer, stream->at});
}

int pak_open_file_amend_totals(struct pak_open_file *open, struct pak_totals const *totals,
                               int64_t spare_bytes)
{
    uint64_t const history_bytes = open->history_end - open->rows.end;
    uint64_t const news = pak_history_unwritten_bytes(totals->history);
    bool const affords_history =
        news > 0 && (int64_t)(news + open->totals.used - open->history_end) <= spare_bytes;
    if (affords_history || open->totals_end > open->mirror.known ||
        history_bytes >= PAK_STREAM_CHUNK)
        return write_totals(open, totals);

    struct pak_stream *stream = start_at(open, open->rows.end);
    pak_stream_advance(
        stream, pak_put_bytes(stream->at, open->mirror.bytes + open->rows.end, history_bytes));
    pak_totals_write(totals, stream);
    char const *const changes_end = find_changes(open);
    if (!changes_end)
        return close_with_checksum(open);

    uint64_t const checksum = pak_stream_take_checksum(stream);
    stream = start_at(open, open->checksum_end);
    char *const out =
        pak_put_checksum(pak_put_string(stream->at, "\n"), PAK_TOTALS_CHANGES_KEY, checksum);
    pak_stream_advance(stream,
                       pak_put_bytes(out, open->scratch, (size_t)(changes_end - open->scratch)));
    return close_totals(open);
}
