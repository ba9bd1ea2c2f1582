#include "output/files/open_file.h"

#include "base/hash.h"
#include "format/changes.h"
#include "format/comment_parts.h"
#include "format/number.h"
#include "output/files/newest.h"

/* The status and its checksum at their longest. */
enum { STATUS_BYTES = 416, SPARE_BYTES = 256 };

/* Past this, the sites wait until they can pay for writing the totals whole. */
enum { MOST_BURIED_BYTES = 12 * 1024 };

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

static void put_sites(struct pak_open_file *open, struct pak_totals const *totals,
                      enum pak_site_selection selection)
{
    pak_site_lines_write(totals->recorder, selection, &open->stream);
    open->sites_updated = totals->counts.updated;
}

/* Ends the log here. */
static void put_other_totals(struct pak_open_file *open, struct pak_totals const *totals)
{
    struct pak_stream *const stream = &open->stream;
    open->log_end = pak_stream_position(stream);
    if (totals->recorder->mpi)
        pak_stream_advance(stream, time_line(stream->at, "sites_updated", open->sites_updated));
    pak_totals_write(totals, stream);
}

static void begin_log(struct pak_open_file *open, struct pak_totals const *totals)
{
    pak_history_write(totals->history, &open->stream);
    open->last_sites_begin = pak_stream_position(&open->stream);
    open->buried_bytes = 0;
}

/* The stream must stand at the end of the first section. */
static int write_totals(struct pak_open_file *open, struct pak_totals const *totals)
{
    struct pak_stream *const stream = &open->stream;
    pak_stream_take_checksum(stream);
    put_sites(open, totals, PAK_SITES_AS_BASE);
    open->log_begin = pak_stream_position(stream);
    begin_log(open, totals);
    put_other_totals(open, totals);
    return close_with_checksum(open);
}

int pak_open_file_end_update(struct pak_open_file *open, struct pak_status const *status,
                             struct pak_totals const *totals)
{
    struct pak_stream *const stream = &open->stream;
    bool const grows = pak_open_file_needs_totals(open);
    if (grows) {
        uint64_t const position = pak_stream_position(stream);
        open->rows.end = position + (position - open->rows_begin) / 2 + STATUS_BYTES + SPARE_BYTES;
    }
    pak_stream_advance(stream, pak_put_status(stream->at, status));
    put_checksum(stream, PAK_CHECKSUM_KEY);
    if (totals)
        fill_section(stream, &open->rows);
    else
        blank_out_old_text(stream, &open->rows);
    /* Rows that grow destroy the old totals, so the new ones come in the same write. Only the news
     * of a rank's end does not wait for them. */
    bool const is_one_write = totals && grows && status->state == PAK_STATE_RUNNING;
    int const error = is_one_write ? 0 : pak_stream_close(stream);
    return error || !totals ? error : write_totals(open, totals);
}

/* Goes on as if the log had just been written up to that position. The checksum goes by words, so
 * the stream starts at one. */
static struct pak_stream *resume_at(struct pak_open_file *open, uint64_t position)
{
    char const *const disk = open->mirror.bytes;
    size_t const loose = (position - open->rows.end) % sizeof open->stream.checksum;
    struct pak_stream *const stream = start_at(open, position - loose);
    stream->checksum = pak_hash_bytes(0, disk + open->rows.end, stream->offset - open->rows.end);
    pak_stream_advance(stream, pak_put_bytes(stream->at, disk + stream->offset, loose));
    return stream;
}

/* Compares the stream's unwritten totals with those on the disk. Returns the end of the changes in
 * the scratch buffer, or NULL if they are not worth it. */
static char *find_changes(struct pak_open_file *open)
{
    struct pak_stream const *const stream = &open->stream;
    if (stream->offset > open->log_end)
        return NULL;
    size_t const half = (open->totals_end - open->log_end) / 2;
    size_t const room = half < PAK_LINE_BYTES / 2 ? half : PAK_LINE_BYTES / 2;
    char const *const disk = open->mirror.bytes;
    return pak_put_changes(
        open->scratch, open->scratch + room, disk + open->rows.end,
        (struct pak_lines){disk + open->log_end, disk + open->totals_end},
        (struct pak_lines){stream->buffer + (open->log_end - stream->offset), stream->at});
}

static int write_changes(struct pak_open_file *open, struct pak_totals const *totals)
{
    struct pak_stream *stream = resume_at(open, open->log_end);
    put_other_totals(open, totals);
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

static int extend_log(struct pak_open_file *open, struct pak_totals const *totals, bool with_bins,
                      bool with_sites)
{
    struct pak_stream *const stream =
        resume_at(open, with_sites ? open->last_sites_begin : open->log_end);
    if (!with_sites)
        open->buried_bytes += open->log_end - open->last_sites_begin;
    if (with_bins)
        pak_history_write_news(totals->history, stream);
    open->last_sites_begin = pak_stream_position(stream);
    if (with_sites)
        put_sites(open, totals, PAK_SITES_CHANGED);
    put_other_totals(open, totals);
    return close_with_checksum(open);
}

static int rewrite_log(struct pak_open_file *open, struct pak_totals const *totals)
{
    resume_at(open, open->log_begin);
    begin_log(open, totals);
    put_sites(open, totals, PAK_SITES_CHANGED);
    put_other_totals(open, totals);
    return close_with_checksum(open);
}

struct amendment {
    enum { ONLY_CHANGES, ADD_BINS, ADD_SITES, ADD_BOTH, REWRITE_LOG, REWRITE_ALL } extent;
    int64_t cost_of_sites;
};

static struct amendment choose(struct pak_open_file const *open, struct pak_history const *history,
                               struct pak_site_survey const *sites, struct pak_credit const *credit)
{
    if (open->totals_end > open->mirror.known)
        return (struct amendment){REWRITE_ALL, 0};
    int64_t const bins = (int64_t)pak_history_unwritten_bytes(history);
    int64_t const others = (int64_t)(open->totals.used - open->log_end);
    int64_t const for_bins = (credit->general > 0 ? credit->general : 0) + credit->history;
    bool const affords_bins = bins > 0 && bins + others <= for_bins;
    /* A log that is written anew gets shorter, and blanks must then cover its old sites. */
    int64_t const buried = (int64_t)open->buried_bytes;
    bool const can_add_bins = pak_history_has_only_grown(history);
    /* Sites that have come to rest, as those of the start-up do, are better taken out of the log.
     */
    bool const is_cluttered =
        buried > MOST_BURIED_BYTES || sites->changed_bytes > 2 * sites->active_bytes + others;
    if (affords_bins && !can_add_bins)
        return is_cluttered && 2 * sites->changed_bytes > sites->bytes
                   ? (struct amendment){REWRITE_ALL,
                                        sites->bytes + buried +
                                            (int64_t)(open->log_end - open->last_sites_begin)}
                   : (struct amendment){REWRITE_LOG, sites->changed_bytes + buried};
    struct amendment const no_sites = {affords_bins ? ADD_BINS : ONLY_CHANGES, 0};
    if (sites->active_bytes == 0)
        return no_sites;

    /* Whatever is added to the log moves the other totals, for which one account has to pay. */
    int64_t const moving = affords_bins ? 0 : others;
    int64_t const whole = sites->bytes + (int64_t)(open->log_end - open->log_begin) + moving;
    int64_t const changed = sites->changed_bytes + moving;
    bool const is_worth_whole = is_cluttered || whole <= 2 * changed;
    if (is_worth_whole && whole <= credit->sites + credit->reserve && bins <= for_bins)
        return (struct amendment){REWRITE_ALL, whole};
    if (is_cluttered || changed > credit->sites)
        return no_sites;
    return (struct amendment){can_add_bins && bins <= for_bins ? ADD_BOTH : ADD_SITES, changed};
}

static int amend(struct pak_open_file *open, struct pak_totals const *totals,
                 struct amendment const *chosen)
{
    switch (chosen->extent) {
    case ONLY_CHANGES:
        return write_changes(open, totals);
    case REWRITE_LOG:
        return rewrite_log(open, totals);
    case REWRITE_ALL:
        start_at(open, open->rows.end);
        return write_totals(open, totals);
    default:
        return extend_log(open, totals, chosen->extent != ADD_SITES, chosen->extent != ADD_BINS);
    }
}

static void charge(struct pak_credit *credit, struct amendment const *chosen, int64_t written)
{
    int64_t const for_sites = chosen->cost_of_sites < written ? chosen->cost_of_sites : written;
    int64_t const reserve = chosen->extent == REWRITE_ALL ? credit->reserve : 0;
    int64_t const from_reserve = for_sites < reserve ? for_sites : reserve;
    credit->reserve -= from_reserve;
    credit->sites -= for_sites - from_reserve;
    credit->general -= written - for_sites;
}

int pak_open_file_amend_totals(struct pak_open_file *open, struct pak_totals const *totals,
                               struct pak_credit *credit)
{
    struct pak_site_survey const sites =
        pak_site_lines_write(totals->recorder, PAK_SITES_NONE, NULL);
    if (sites.active_bytes == 0)
        open->sites_updated = totals->counts.updated;
    credit->reserve += 2 * (sites.bytes - credit->known_site_bytes);
    credit->known_site_bytes = sites.bytes;
    struct amendment const chosen = choose(open, totals->history, &sites, credit);
    open->mirror.written = 0;
    int const error = amend(open, totals, &chosen);
    charge(credit, &chosen, (int64_t)open->mirror.written);
    if (!pak_history_is_overdue(totals->history)) {
        credit->general += credit->history;
        credit->history = 0;
    }
    return error;
}
