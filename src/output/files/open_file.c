#include "output/files/open_file.h"

#include "format/number.h"

/* The status and its checksum at their longest. */
enum { STATUS_BYTES = 416, SPARE_BYTES = 256 };

int pak_open_file_create_draft(struct pak_open_file *open, char const *path)
{
    open->rows = open->totals = (struct pak_section){0, 0};
    return pak_file_create_draft(&open->file, path);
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
                                struct pak_row_context const *context)
{
    struct pak_stream *const stream = &open->stream;
    *stream = pak_stream_open(&open->file, open->buffer, header ? 0 : open->rows_begin);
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

static void put_totals(struct pak_open_file *open, struct pak_totals const *totals)
{
    struct pak_stream *const stream = &open->stream;
    pak_stream_take_checksum(stream);
    pak_totals_write(totals, stream);
    put_checksum(stream, PAK_TOTALS_CHECKSUM_KEY);
    uint64_t const position = pak_stream_position(stream);
    if (position < open->totals.end && open->totals.used < open->totals.end) {
        blank_out_old_text(stream, &open->totals);
        return;
    }
    open->totals.end = position < open->totals.end ? open->totals.end : position + 1;
    fill_section(stream, &open->totals);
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
    if (totals) {
        fill_section(stream, &open->rows);
        put_totals(open, totals);
    } else {
        blank_out_old_text(stream, &open->rows);
    }
    return pak_stream_close(stream);
}
