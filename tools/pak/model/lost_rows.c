#include "model/lost_rows.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

struct pak_id_range {
    int64_t thread;
    int64_t first, last;
    pak_ns_t first_start, last_start;
    int64_t least_depth; /* of its finished rows; INT64_MAX if it has none */
};

PAK_DEFINE_ORDER(order_ranges, pak_id_range, PAK_BY(thread) || PAK_BY(first))

/* False if there is a gap between the two. */
PAK_INLINE bool join(struct pak_id_range *range, struct pak_id_range const *other)
{
    if (range->thread != other->thread || other->first - 1 > range->last ||
        range->first - 1 > other->last)
        return false;
    if (other->first < range->first) {
        range->first = other->first;
        range->first_start = other->first_start;
    }
    if (other->last > range->last) {
        range->last = other->last;
        range->last_start = other->last_start;
    }
    range->least_depth = pak_min(range->least_depth, other->least_depth);
    return true;
}

static void merge(struct pak_row_ids *ids)
{
    PAK_SORT(ids->ranges, ids->count, order_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (kept == 0 || !join(&ids->ranges[kept - 1], &ids->ranges[i]))
            ids->ranges[kept++] = ids->ranges[i];
    ids->count = ids->merged_count = kept;
}

/* Nested events join the last range at once. Other ranges are merged when their count doubles. */
void pak_row_ids_add(struct pak_row_ids *ids, struct pak_slice const *slice)
{
    enum { FEWEST_TO_SORT = 64 };
    struct pak_row const *const row = &slice->row;
    struct pak_id_range const own = {row->thread, row->id,
                                     row->id,     row->tstart,
                                     row->tstart, slice->is_unfinished ? INT64_MAX : row->depth};
    ids->finished_rows += !slice->is_unfinished;
    if (!slice->is_unfinished)
        ids->last_finished = pak_max(ids->last_finished, slice->done);
    struct pak_id_range *const last = ids->count > 0 ? &ids->ranges[ids->count - 1] : NULL;
    if (last && last->last == row->id - 1 && join(last, &own))
        return;
    if (!last || !join(last, &own))
        *PAK_APPEND(ids->ranges, ids->count) = own;
    else if (ids->count > 1 && join(&ids->ranges[ids->count - 2], last))
        ids->count--;
    if (ids->count > 2 * ids->merged_count + FEWEST_TO_SORT)
        merge(ids);
}

void pak_row_ids_free(struct pak_row_ids *ids)
{
    free(ids->ranges);
    *ids = (struct pak_row_ids){0};
}

static int64_t count_missing(struct pak_id_range const *ranges, size_t count)
{
    int64_t missing = ranges[count - 1].last;
    for (size_t i = 0; i < count; i++)
        missing -= ranges[i].last - ranges[i].first + (i > 0);
    return missing;
}

/* The events that enclosed the trace's last row have no rows, but do no harm. They are told from
 * lost ones by the depth of all finished rows after them. */
static void find_gaps(struct pak_lost_rows *lost, struct pak_id_range const *ranges, size_t count)
{
    int64_t missing = count_missing(ranges, count);
    int64_t depth = INT64_MAX;
    for (size_t i = count; missing > 0 && i-- > 0;) {
        depth = pak_min(depth, ranges[i].least_depth);
        lost->since = pak_max(lost->since, ranges[i].first_start);
        if (missing > depth || ranges[i].least_depth == INT64_MAX)
            lost->until = pak_min(lost->until, i > 0 ? ranges[i - 1].last_start : INT64_MIN);
        missing -= i > 0 ? ranges[i].first - ranges[i - 1].last - 1 : 0;
    }
}

void pak_stretch_cover(struct pak_stretch *stretch, struct pak_stretch other)
{
    if (stretch->exists && other.exists)
        other = (struct pak_stretch){pak_min(stretch->from, other.from),
                                     pak_max(stretch->to, other.to), true};
    if (other.exists)
        *stretch = other;
}

static struct pak_stretch stretch_of(struct pak_lost_rows const *lost,
                                     struct pak_row_ids const *ids, struct pak_events const *events)
{
    pak_ns_t last_start = 0;
    for (size_t i = 0; i < ids->count; i++)
        last_start = pak_max(last_start, ids->ranges[i].last_start);
    pak_ns_t const from = pak_clamp(lost->until, 0, last_start);
    bool const resumes = lost->keeps_newest && lost->since != INT64_MIN;
    return (struct pak_stretch){from, pak_max(from, resumes ? lost->since : events->last_seen),
                                lost->count > 0};
}

struct pak_lost_rows pak_lost_rows_find(struct pak_row_ids *ids, struct pak_events const *events,
                                        int64_t thread)
{
    struct pak_snapshot const *const snapshot = events->snapshot;
    struct pak_comments const *const comments = &snapshot->comments;
    int64_t const unread = pak_max(comments->totals.rows - ids->finished_rows, 0);
    struct pak_lost_rows lost = {unread, .until = INT64_MAX, .since = INT64_MIN};
    pak_add_figure(&lost.count, comments->status.dropped);
    lost.is_damaged = unread > 0 || snapshot->open_unknown || events->reader.damaged_lines > 0;

    merge(ids);
    int64_t in_gaps = 0;
    for (size_t first = 0, end = 0; first < ids->count; first = end) {
        while (end < ids->count && ids->ranges[end].thread == ids->ranges[first].thread)
            end++;
        pak_add_figure(&in_gaps, count_missing(&ids->ranges[first], end - first));
        if (thread == PAK_NO_NUMBER || thread == ids->ranges[first].thread)
            find_gaps(&lost, &ids->ranges[first], end - first);
    }

    /* A running job may have reached its limit since the snapshot. */
    bool const is_truncated = pak_ends_early(comments) ||
                              (events->has_reader && pak_ends_early(&events->reader.comments));
    /* A ring loses its oldest rows. But a stalled disk loses the newest, which leaves no gap. */
    bool const gaps_hold_all = in_gaps > 0 && in_gaps >= comments->status.dropped;
    /* Newest rows that were replaced after the totals were taken may be just as many as before. */
    bool const outdates_totals =
        events->has_reader && events->reader.comments.newest_rows > 0 &&
        ids->last_finished > pak_axis_time(snapshot, pak_max(comments->totals.updated, 0));
    lost.count = outdates_totals ? pak_max(lost.count, in_gaps) : lost.count;
    lost.keeps_newest = !is_truncated && !outdates_totals && comments->status.write_error <= 0 &&
                        unread == 0 && (gaps_hold_all || pak_has_mode(snapshot, "at_finalize"));
    lost.only_totals = stretch_of(&lost, ids, events);
    return lost;
}

char const *pak_why_rows_are_lost(struct pak_snapshot const *snapshot)
{
    struct pak_comments const *const comments = &snapshot->comments;
    if (comments->status.write_error > 0)
        return "a write failed, as on a full disk";
    if (pak_has_mode(snapshot, "flight"))
        return "the mode flight keeps only the start-up and the newest events; live keeps all";
    if (comments->truncated[0])
        return "the trace reached its size limit; raise YAC_PAK_TRACE_MAX_BYTES";
    if (comments->status.dropped <= 0)
        return "the trace is damaged or cut short";
    return pak_has_mode(snapshot, "at_finalize")
               ? "the mode at_finalize keeps only what fits the ring; live keeps all"
               : "events came faster than they could be written; raise YAC_PAK_TRACE_CAPACITY";
}

bool pak_has_dropped_rows(struct pak_comments const *comments)
{
    return comments->status.dropped > 0 || comments->status.write_error > 0 ||
           pak_ends_early(comments);
}
