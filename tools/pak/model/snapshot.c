#include "model/snapshot.h"

#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <limits.h>
#include <stdlib.h>

enum { MAX_TRIES = 50, TRIES_UNCHANGED = 3, ROWS_AHEAD = 1024 };

/* A file older than this is not being written, even if the hosts' clocks differ a little. */
#define RECENTLY (10 * PAK_SECOND)

static bool is_rank_of(int64_t rank, int64_t size)
{
    return rank >= 0 && rank < size && size <= INT_MAX;
}

static bool has_sound_header(struct pak_reader *reader, int rank)
{
    struct pak_read_header const *const header = &reader->comments.header;
    char const *why = NULL;
    if (header->rank < 0 || header->world_rank < 0)
        why = "lacks the '# rank=' and '# world_rank=' lines; were the comments removed?";
    else if (header->rank != rank)
        why = "its '# rank=' line is not the rank in its name";
    else if (!is_rank_of(header->rank, header->size) ||
             !is_rank_of(header->world_rank, header->world_size) ||
             header->component_rank > INT_MAX || header->component_size > INT_MAX)
        why = "the ranks and sizes in its comments do not fit together";
    if (why)
        pak_reader_report(reader, PAK_DAMAGE, 0, "%s", why);
    return !why;
}

static bool open_reader(struct pak_reader *reader, struct pak_snapshot *snapshot,
                        struct pak_run *run, char const *name)
{
    bool const ok = pak_reader_open(reader, run->directory, name,
                                    pak_run_read_options(run, snapshot->wanted)) &&
                    has_sound_header(reader, snapshot->files.rank);
    if (reader->modified > snapshot->modified)
        snapshot->modified = reader->modified;
    return ok;
}

static void swap_totals(struct pak_comments *a, struct pak_comments *b)
{
    struct pak_read_totals const totals = a->totals;
    a->totals = b->totals;
    b->totals = totals;
}

PAK_DEFINE_ORDER(compare_open_rows, pak_row,
                 PAK_BY_ORDER(PAK_ORDER(pak_row_is_request(a), pak_row_is_request(b))) ||
                     PAK_BY(thread) || PAK_BY(id))

/* An open event has ended if its row is in the trace, or a later event started at depth 0. But a
 * request outlives the call that started it, and a MESSAGE row at depth 0 may belong to an open
 * call, so the second test applies to neither. */
static bool shows_end_of(struct pak_row const *finished, struct pak_row const *open)
{
    return finished->thread == open->thread &&
           (finished->id == open->id ||
            (finished->id > open->id && finished->depth == 0 && !pak_row_is_request(open) &&
             finished->type != PAK_EVENT_TYPE_MESSAGE));
}

static void note_times(struct pak_snapshot *snapshot, struct pak_row const *row)
{
    pak_ns_t const latest =
        pak_max(pak_max(row->tstart, row->tend), pak_max(row->completed, row->last_poll));
    snapshot->last_row_time = pak_max(snapshot->last_row_time, latest);
}

static void take_finished(struct pak_snapshot *snapshot, struct pak_row const *finished)
{
    note_times(snapshot, finished);
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->open_count; i++) {
        struct pak_row const *const open = &snapshot->open[i];
        if (!shows_end_of(finished, open))
            snapshot->open[kept++] = *open;
    }
    snapshot->open_count = kept;
}

static void take_last_rows(struct pak_snapshot *snapshot, struct pak_reader *reader)
{
    snapshot->recent = pak_allocate(PAK_RECENT_ROWS, sizeof *snapshot->recent);
    snapshot->recent_count = pak_reader_last_rows(reader, snapshot->recent, PAK_RECENT_ROWS);
    snapshot->recent_are_latest = snapshot->recent_count > 0;
    for (size_t i = 0; i < snapshot->recent_count; i++)
        take_finished(snapshot, &snapshot->recent[i]);
}

static void take_open_file(struct pak_snapshot *snapshot, struct pak_run *run,
                           struct pak_reader *reader, struct pak_checksums checksums)
{
    /* The lines of a half-written file are not worth a message each. */
    reader->muted = !checksums.rows_match && !reader->rewritten;
    for (struct pak_row row; pak_reader_next(reader, &row);) {
        pak_row_keep(&row, &run->pool);
        *PAK_APPEND(snapshot->open, snapshot->open_count) = row;
    }
    /* A spreadsheet breaks every checksum, so its file passes if nothing else is wrong. */
    bool const is_trusted = (reader->rewritten || reader->respelled) &&
                            reader->damaged_lines == 0 && reader->checksum_lines == 2;
    bool const was_muted = reader->muted;
    reader->muted = false;

    snapshot->readable = true;
    snapshot->comments.header = reader->comments.header;
    snapshot->open_unknown = !(checksums.rows_match || is_trusted) || reader->damaged_lines > 0;
    if (checksums.rows_match || is_trusted)
        snapshot->comments.status = reader->comments.status;
    snapshot->totals_unknown = !checksums.totals_match && !is_trusted;
    if (!snapshot->totals_unknown)
        swap_totals(&snapshot->comments, &reader->comments);
    else
        pak_reader_report(reader, PAK_DAMAGE, 0,
                          "%s do not match their checksum, as after a kill or an edit; skipped",
                          checksums.rows_match ? "the totals" : "the open events");
    reader->muted = was_muted;
    if (snapshot->open_unknown)
        snapshot->open_count = 0;
    PAK_SORT(snapshot->open, snapshot->open_count, compare_open_rows);
    if (snapshot->comments.status.last_rows[0] && (snapshot->wanted & PAK_READ_TAIL))
        take_last_rows(snapshot, reader);
}

static void read_open_file(struct pak_snapshot *snapshot, struct pak_run *run)
{
    uint64_t fingerprint = 0;
    for (int tries = 1, unchanged = 0;; tries++) {
        struct pak_reader reader;
        if (!open_reader(&reader, snapshot, run, snapshot->files.open)) {
            snapshot->open_unknown = !reader.vanished;
            pak_reader_close(&reader);
            return;
        }
        struct pak_checksums const checksums = pak_reader_verify(&reader);
        unchanged = checksums.fingerprint == fingerprint ? unchanged + 1 : 0;
        fingerprint = checksums.fingerprint;
        bool const is_final = checksums.is_whole || reader.rewritten || tries == MAX_TRIES ||
                              unchanged == TRIES_UNCHANGED;
        if (is_final)
            take_open_file(snapshot, run, &reader, checksums);
        pak_reader_close(&reader);
        if (is_final)
            return;
        if (unchanged > 0 && pak_ns_wall() - snapshot->modified < RECENTLY)
            pak_ns_sleep(PAK_MILLISECOND << unchanged);
    }
}

static void add_recent(struct pak_snapshot *snapshot, struct pak_row row, struct pak_pool *pool)
{
    if (snapshot->recent_count == PAK_RECENT_ROWS)
        memmove(snapshot->recent, snapshot->recent + 1, --snapshot->recent_count * sizeof row);
    if (!snapshot->recent)
        snapshot->recent = pak_reallocate(NULL, PAK_RECENT_ROWS, sizeof row);
    pak_row_keep(&row, pool);
    snapshot->recent[snapshot->recent_count++] = row;
}

static void take_trace_row(struct pak_snapshot *snapshot, struct pak_run *run,
                           struct pak_row const *row)
{
    if (row->id == 0 && pak_call_is(row, PAK_KIND_INIT))
        snapshot->init_row_end = row->tend;
    take_finished(snapshot, row);
    if (!snapshot->recent_are_latest)
        add_recent(snapshot, *row, &run->pool);
}

static void take_trailer(struct pak_snapshot *snapshot, struct pak_reader *reader)
{
    struct pak_comments *const ours = &snapshot->comments;
    struct pak_comments *const theirs = &reader->comments;
    if (!snapshot->readable)
        ours->header = theirs->header;
    snapshot->readable = true;
    ours->truncated = theirs->truncated;
    ours->newest_rows = theirs->newest_rows;

    bool const tells_more = theirs->status.updated > ours->status.updated &&
                            (theirs->status.progress != ours->status.progress ||
                             theirs->status.state != ours->status.state);
    /* How the process ended after pak_delete is added to the trace alone. */
    bool const has_finished = theirs->status.state == PAK_STATE_FINISHED;
    if (theirs->status.state >= 0 && (ours->status.state < 0 || tells_more || has_finished)) {
        /* The rank finished, so its open file is stale, as in a copy that was updated later. */
        if (has_finished && theirs->status.progress > ours->status.progress)
            snapshot->open_count = 0;
        ours->status = theirs->status;
    }
    /* Totals that are cut short would pass for a rank that never put a field. */
    if (theirs->totals.updated > ours->totals.updated && (!reader->torn || has_finished)) {
        swap_totals(ours, theirs);
        snapshot->totals_unknown &= theirs->status.progress != ours->status.progress;
    }
}

static void read_last_rows(struct pak_snapshot *snapshot, struct pak_run *run, size_t rows)
{
    struct pak_reader reader;
    if (open_reader(&reader, snapshot, run, snapshot->files.trace)) {
        bool const wants_recent = !snapshot->recent_are_latest;
        snapshot->recent_count = wants_recent ? 0 : snapshot->recent_count;
        reader.totals_known = snapshot->comments.totals.updated;
        struct pak_row row;
        if (reader.comments.header.preloaded > 0 && pak_reader_next(&reader, &row))
            take_trace_row(snapshot, run, &row);
        if (pak_reader_skip_to_last(&reader, rows) && wants_recent)
            snapshot->recent_count = 0;
        while (pak_reader_next(&reader, &row))
            take_trace_row(snapshot, run, &row);
        take_trailer(snapshot, &reader);
    }
    pak_reader_close(&reader);
}

/* A request's row is written long after its tend; if it lacks `completed`, at an unknown time. */
static bool may_be_newer(struct pak_row const *row, pak_ns_t time)
{
    return row->tend > time || row->completed > time ||
           (pak_row_is_request(row) && row->completed == PAK_NO_TIME);
}

static void read_tail(struct pak_snapshot *snapshot, struct pak_run *run)
{
    pak_ns_t const opened = snapshot->comments.status.updated;
    read_last_rows(snapshot, run, PAK_RECENT_ROWS);
    /* In live mode the trace can be many rows ahead of the open file. */
    if (snapshot->open_count > 0 && !snapshot->recent_are_latest &&
        snapshot->recent_count == PAK_RECENT_ROWS && may_be_newer(&snapshot->recent[0], opened))
        read_last_rows(snapshot, run, ROWS_AHEAD);
}

/* The name is pooled, since pak_run_refresh frees the run's own copy. */
static char *keep_name(struct pak_run *run, char const *name)
{
    return name ? (char *)pak_pool_text(&run->pool, name) : NULL;
}

void pak_snapshot_take(struct pak_snapshot *snapshot, struct pak_run *run,
                       struct pak_rank_files files, unsigned wanted)
{
    files.trace = keep_name(run, files.trace);
    files.open = keep_name(run, files.open);
    *snapshot = (struct pak_snapshot){.files = files,
                                      .wanted = wanted,
                                      .last_row_time = PAK_NO_TIME,
                                      .init_row_end = PAK_NO_TIME};
    pak_comments_init(&snapshot->comments, &run->pool);
    snapshot->comments.header.rank = files.rank;
    if (files.open)
        read_open_file(snapshot, run);
    if (files.trace &&
        ((wanted & PAK_READ_TAIL) || snapshot->comments.totals.updated == PAK_NO_TIME))
        read_tail(snapshot, run);
    for (size_t i = 0; i < snapshot->open_count; i++)
        note_times(snapshot, &snapshot->open[i]);
    while (snapshot->stack_count < snapshot->open_count &&
           !pak_row_is_request(&snapshot->open[snapshot->stack_count]))
        snapshot->stack_count++;
    pak_totals_trim(&snapshot->comments.totals);
}

void pak_snapshot_free(struct pak_snapshot *snapshot)
{
    pak_comments_free(&snapshot->comments);
    free(snapshot->open);
    free(snapshot->recent);
}
