/* The part of a run that is to be exported. */
#ifndef PAK_ANALYSIS_TIMELINE_SELECTION_H
#define PAK_ANALYSIS_TIMELINE_SELECTION_H

#include "model/lost_rows.h"
#include "model/processes.h"

struct timeline_selection {
    struct pak_run *run;
    struct pak_snapshots *snapshots; /* of all ranks; whoever takes them chooses their details */
    struct pak_rank_list ranks;      /* world ranks; no ranges means all */
    pak_ns_t from, to;               /* INT64_MIN and INT64_MAX if not given */
    struct pak_stretch *only_totals; /* whoever reads the rows widens it; may be NULL */
};

static inline bool timeline_selects(struct timeline_selection const *selection, int64_t rank)
{
    return selection->ranks.range_count == 0 || pak_rank_list_find(&selection->ranks, rank) >= 0;
}

static inline bool timeline_has_window(struct timeline_selection const *selection)
{
    return selection->from != INT64_MIN || selection->to != INT64_MAX;
}

static inline bool timeline_reaches_window(struct timeline_selection const *selection,
                                           pak_ns_t start, pak_ns_t end)
{
    return start <= selection->to && end >= selection->from;
}

/* Call it after a snapshot's last event. */
static inline struct pak_lost_rows timeline_lost_rows(struct timeline_selection const *selection,
                                                      struct pak_row_ids *ids,
                                                      struct pak_events const *events)
{
    struct pak_lost_rows const lost = pak_lost_rows_find(ids, events, PAK_NO_NUMBER);
    if (selection->only_totals)
        pak_stretch_cover(selection->only_totals, lost.only_totals);
    return lost;
}

#endif
