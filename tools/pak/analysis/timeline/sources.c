#include "analysis/timeline/sources.h"

#include "read/row.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"

#include <stdlib.h>

static pak_ns_t moved(pak_ns_t time, pak_ns_t offset)
{
    return time == PAK_NO_TIME ? time : time + offset;
}

void export_reader_open(struct export_reader *reader, struct export_sources const *sources,
                        struct export_source const *source)
{
    struct pak_snapshot const *const snapshot = source->snapshot;
    pak_ns_t last_seen = snapshot->comments.status.updated;
    for (size_t i = 0; i < snapshot->open_count; i++)
        last_seen =
            pak_max(last_seen, pak_max(snapshot->open[i].tstart, snapshot->open[i].last_poll));
    reader->offset = source->offset;
    reader->last_seen = moved(pak_corrected_time(snapshot, last_seen), source->offset);
    pak_events_open(&reader->events, sources->export->run, snapshot);
    reader->events.reader.muted = true;
}

bool export_reader_next(struct export_reader *reader, struct export_slice *slice)
{
    struct pak_row *const row = &slice->row;
    if (!pak_events_next(&reader->events, row))
        return false;
    row->tstart = moved(row->tstart, reader->offset);
    row->tend = moved(row->tend, reader->offset);
    row->completed = moved(row->completed, reader->offset);
    row->last_poll = moved(row->last_poll, reader->offset);

    bool const is_request = pak_row_is_request(row);
    slice->is_unfinished = row->tend == PAK_NO_TIME;
    /* The call that started a pending request has returned; a loop of polls may have ended. */
    if (slice->is_unfinished && !is_request)
        row->tend = row->last_poll != PAK_NO_TIME ? row->last_poll : reader->last_seen;
    row->tend = pak_max(row->tend, row->tstart);
    slice->done = row->tend;
    if (is_request)
        slice->done = pak_max(row->tend, slice->is_unfinished ? reader->last_seen : row->completed);
    reader->last_seen = pak_max(reader->last_seen, slice->done);
    return true;
}

void export_reader_close(struct export_reader *reader)
{
    pak_events_close(&reader->events);
}

static void survey(struct export_sources *sources, struct export_source *source)
{
    struct pak_export const *const export = sources->export;
    struct export_roll roll = export_roll_new(source->snapshot);
    struct export_reader reader;
    export_reader_open(&reader, sources, source);
    reader.events.reader.muted = false;
    for (struct export_slice slice; export_reader_next(&reader, &slice);) {
        struct pak_row const *const row = &slice.row;
        export_roll_add(&roll, row, slice.is_unfinished);
        if (row->tstart > export->to || slice.done < export->from)
            continue;
        if (row->tstart < sources->first)
            sources->first = pak_max(row->tstart, export->from);
        sources->last = pak_max(sources->last, slice.done < export->to ? slice.done : export->to);
    }
    source->whole = export_roll_finish(&roll, reader.events.reader.damaged_lines > 0);
    export_reader_close(&reader);
}

static int order_sources(void const *left, void const *right)
{
    struct export_source const *const a = left;
    struct export_source const *const b = right;
    return a->rank != b->rank ? PAK_ORDER(a->rank, b->rank) : PAK_ORDER(a->pak, b->pak);
}

static void select_sources(struct export_sources *sources)
{
    struct pak_export const *const export = sources->export;
    for (size_t i = 0; i < export->snapshots->count; i++) {
        struct pak_snapshot const *const snapshot = &export->snapshots->ranks[i];
        struct pak_read_header const *const header = &snapshot->comments.header;
        if (pak_export_has_rank(export, snapshot))
            sources->items[sources->count++] =
                (struct export_source){.snapshot = snapshot,
                                       .rank = (int)header->world_rank,
                                       .pak = export->run->parts[snapshot->files.part].number,
                                       .offset = export_offset(snapshot, sources->origin)};
    }
    PAK_SORT(sources->items, sources->count, order_sources);
}

bool export_sources_survey(struct export_sources *sources, struct pak_export const *export)
{
    if (!pak_snapshots_take(export->snapshots, export->run, PAK_READ_EVENTS) ||
        !export_has_any_rank(export))
        return false;
    *sources = (struct export_sources){
        .export = export,
        .items = pak_allocate(export->snapshots->count, sizeof *sources->items),
        .origin = export_origin(export),
        .first = INT64_MAX,
        .last = INT64_MIN};
    select_sources(sources);
    for (size_t i = 0; i < sources->count; i++) {
        struct export_source *const source = &sources->items[i];
        sources->process_count += i == 0 || source->rank != source[-1].rank;
        source->process = sources->process_count - 1;
        survey(sources, source);
    }
    if (sources->first > sources->last) {
        pak_message("no event lies within the selection; the export is empty");
        sources->first = sources->last = pak_max(export->from, export->to < 0 ? export->to : 0);
    }
    sources->shift = sources->first < 0 ? -sources->first : 0;
    return true;
}

void export_sources_free(struct export_sources *sources)
{
    free(sources->items);
}

static int order_rank(void const *source, void const *rank)
{
    return PAK_ORDER(((struct export_source const *)source)->rank, *(int64_t const *)rank);
}

struct export_source const *export_mpi_source(struct export_sources const *sources, int64_t rank)
{
    size_t begin = PAK_COUNT_BEFORE(sources->items, sources->count, &rank, order_rank);
    for (; begin < sources->count && sources->items[begin].rank == rank; begin++)
        if (sources->items[begin].snapshot->comments.header.preloaded == 1)
            return &sources->items[begin];
    return NULL;
}

char *export_process_name(struct export_source const *source)
{
    char const *const component = source->snapshot->comments.header.component;
    return pak_format("%s%srank %d", component, component[0] ? " " : "", source->rank);
}
