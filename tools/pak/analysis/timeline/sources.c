#include "analysis/timeline/sources.h"

#include "model/lost_rows.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

void timeline_expect_all(struct timeline_sources const *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        pak_events_expect(sources->selection->run, sources->items[i].snapshot);
}

void timeline_reread(struct pak_events *events, struct timeline_sources const *sources,
                     struct timeline_source const *source)
{
    pak_events_open(events, sources->selection->run, source->snapshot);
    events->reader.muted = true;
}

/* Counting back needs totals that were taken together with the last rows. */
static void choose_gap_free_ranges(struct timeline_source *source, struct pak_lost_rows lost,
                                   struct pak_events const *events, int64_t rows)
{
    struct pak_comments const *const comments = &source->snapshot->comments;
    bool const has_dropped = !lost.is_damaged && pak_has_dropped_rows(comments);
    bool const has_both_ends = events->has_reader && events->reader.comments.newest_rows > 0;
    bool const counts_back = has_dropped && lost.keeps_newest && rows == comments->totals.rows &&
                             comments->totals.untotalled <= 0 &&
                             (has_both_ends || pak_has_mode(source->snapshot, "at_finalize"));
    pak_ns_t const until = lost.is_damaged ? INT64_MIN : has_dropped ? lost.until : INT64_MAX;
    struct timeline_range const start = {INT64_MIN, until, .lacks_end = has_dropped};
    struct timeline_range const end = {lost.since, INT64_MAX, .lacks_start = true};
    source->gap_free[0] = counts_back && !has_both_ends ? end : start;
    source->gap_free[1] = counts_back ? end : start;
}

static void survey(struct timeline_sources *sources, struct timeline_source *source)
{
    struct timeline_selection const *const selection = sources->selection;
    struct pak_row_ids ids = {0};
    struct pak_events events;
    pak_events_open(&events, selection->run, source->snapshot);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        struct pak_row const *const row = &slice.row;
        pak_row_ids_add(&ids, &slice);
        if (!timeline_reaches_window(selection, row->tstart, slice.done))
            continue;
        if (row->tstart < sources->first)
            sources->first = pak_max(row->tstart, selection->from);
        sources->last = pak_max(sources->last, pak_min(slice.done, selection->to));
    }
    choose_gap_free_ranges(source, timeline_lost_rows(selection, &ids, &events), &events,
                           ids.finished_rows);
    pak_row_ids_free(&ids);
    pak_events_close(&events);
}

struct timeline_sources timeline_sources_list(struct timeline_selection const *selection)
{
    struct timeline_sources sources = {
        .selection = selection,
        .items = pak_allocate(selection->snapshots->count, sizeof *sources.items),
        .first = INT64_MAX,
        .last = INT64_MIN};
    for (size_t i = 0; i < selection->snapshots->process_count; i++) {
        struct pak_process const *const process = &selection->snapshots->processes[i];
        if (!timeline_selects(selection, process->rank))
            continue;
        for (size_t k = 0; k < process->pak_count; k++) {
            struct pak_snapshot const *const pak = process->paks[k];
            struct timeline_source *const source = &sources.items[sources.count++];
            *source = (struct timeline_source){
                pak, process->rank, pak == process->preloaded, sources.process_count,
                .pak = selection->run->parts[pak->files.part].number};
        }
        sources.process_count++;
    }
    return sources;
}

void timeline_sources_survey(struct timeline_sources *sources,
                             struct timeline_selection const *selection)
{
    *sources = timeline_sources_list(selection);
    timeline_expect_all(sources);
    for (size_t i = 0; i < sources->count; i++)
        survey(sources, &sources->items[i]);
    pak_run_end_walk(selection->run);
    sources->is_empty = sources->first > sources->last;
    if (sources->is_empty)
        sources->first = sources->last = pak_max(selection->from, pak_min(selection->to, 0));
    sources->shift = pak_max(-sources->first, 0);
}

static int order_rank(void const *source, void const *rank)
{
    return PAK_ORDER(((struct timeline_source const *)source)->rank, *(int64_t const *)rank);
}

struct timeline_source const *timeline_mpi_source(struct timeline_sources const *sources,
                                                  int64_t rank)
{
    size_t begin = PAK_COUNT_BEFORE(sources->items, sources->count, &rank, order_rank);
    for (; begin < sources->count && sources->items[begin].rank == rank; begin++)
        if (sources->items[begin].has_mpi_calls)
            return &sources->items[begin];
    return NULL;
}

char *timeline_process_name(struct timeline_source const *source)
{
    char const *const component = source->snapshot->comments.header.component;
    return pak_format("%s%srank %d", component, component[0] ? " " : "", source->rank);
}

/* A rank forgets a communicator some time after freeing it. */
static bool lacks_member(struct timeline_sources const *sources, struct pak_comm const *comm,
                         struct pak_rank_list const *list)
{
    for (size_t i = 0; i < list->range_count; i++)
        for (int64_t rank = list->ranges[i].first; rank <= list->ranges[i].last;
             rank += list->ranges[i].step) {
            struct timeline_source const *const source = timeline_mpi_source(sources, rank);
            if (source && !pak_comm_member(comm, source->snapshot))
                return true;
        }
    return false;
}

static bool has_known_members(struct timeline_sources const *sources, struct pak_comm const *comm)
{
    struct pak_read_comm const *const entry = comm->members->entry;
    bool const has_both_sides = comm->first_side > 0 && comm->members[comm->count - 1].side == 1;
    return (entry->kind == PAK_COMM_INTRA || (entry->kind == PAK_COMM_INTER && has_both_sides)) &&
           !lacks_member(sources, comm, &entry->members) &&
           !lacks_member(sources, comm, &entry->remote_members);
}

struct pak_comms timeline_comms(struct timeline_sources const *sources)
{
    struct pak_snapshot const **const paks =
        pak_allocate(sources->process_count, sizeof(struct pak_snapshot const *));
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].has_mpi_calls)
            paks[sources->items[i].process] = sources->items[i].snapshot;
    struct pak_comms comms = pak_comms_gather(paks, sources->process_count);
    free(paks);
    size_t kept = 0;
    for (size_t i = 0; i < comms.count; i++)
        if (has_known_members(sources, &comms.items[i]))
            comms.items[kept++] = comms.items[i];
    comms.count = kept;
    return comms;
}
