#include "analysis/timeline/timeline.h"

#include "analysis/timeline/lanes.h"
#include "format/row.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

/* The links of the slices that start at one time on one thread, by id. */
struct nearby_links {
    struct timeline_link *items;
    size_t count;
};

PAK_DEFINE_ORDER(order_slices, pak_slice,
                 PAK_BY(row.thread) || PAK_BY(row.tstart) || PAK_BY_FALLING(row.tend) ||
                     PAK_BY(row.id))

/* Lanes are chosen by the uncut times, since the slices are sorted by those. */
static struct timeline_span place(struct timeline_sources const *sources,
                                  struct timeline_lanes *lanes, pak_ns_t start, pak_ns_t end,
                                  bool may_nest)
{
    if (end < sources->first)
        return (struct timeline_span){0};
    return (struct timeline_span){.is_shown = true,
                                  .is_cut = start < sources->first || end > sources->last,
                                  .lane = may_nest ? timeline_lane_nesting(lanes, start, end)
                                                   : timeline_lane_alone(lanes, start, end),
                                  .start = pak_max(start, sources->first),
                                  .end = pak_min(end, sources->last)};
}

static int order_link_to_row(struct timeline_link const *link, struct timeline_source const *source,
                             struct pak_row const *row)
{
    int order = PAK_ORDER(link->end.source, source);
    order = order ? order : PAK_ORDER(link->end.thread, row->thread);
    return order ? order : PAK_ORDER(link->end.start, row->tstart);
}

static int order_id(void const *link, void const *id)
{
    return PAK_ORDER(((struct timeline_link const *)link)->end.id, *(int64_t const *)id);
}

static void attach_links(struct timeline_placed *placed, struct timeline_source const *source,
                         struct nearby_links *nearby, struct pak_sorter *links)
{
    struct pak_row const *const row = &placed->slice.row;
    if (nearby->count > 0 && order_link_to_row(nearby->items, source, row) != 0)
        nearby->count = 0;
    for (struct timeline_link const *link;
         (link = pak_sorter_peek(links)) && order_link_to_row(link, source, row) <= 0;
         pak_sorter_pop(links))
        if (order_link_to_row(link, source, row) == 0)
            *PAK_APPEND(nearby->items, nearby->count) = *link;
    for (size_t i = PAK_COUNT_BEFORE(nearby->items, nearby->count, &row->id, order_id);
         i < nearby->count && nearby->items[i].end.id == row->id; i++)
        if (placed->link_count++ == 0)
            placed->links = &nearby->items[i];
}

static struct pak_sorter *read_slices(struct timeline_sources const *sources,
                                      struct timeline_source const *source)
{
    struct pak_sorter *const slices = pak_sorter_new(sizeof(struct pak_slice), order_slices);
    struct pak_events events;
    timeline_reread(&events, sources, source);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        if (slice.row.tstart > sources->last || slice.done < sources->first)
            continue;
        pak_row_keep(&slice.row, &sources->selection->run->pool);
        pak_sorter_add(slices, &slice);
    }
    pak_events_close(&events);
    return slices;
}

void timeline_walk(struct timeline_links *links, struct timeline_source const *source,
                   timeline_visitor *visit, void *context)
{
    struct timeline_sources const *const sources = links->sources;
    struct pak_sorter *const slices = read_slices(sources, source);
    struct timeline_lanes lanes = {0};
    struct nearby_links nearby = {0};
    int64_t thread = 0;
    for (struct pak_slice const *slice; (slice = pak_sorter_peek(slices)); pak_sorter_pop(slices)) {
        struct pak_row const *const row = &slice->row;
        if (row->thread != thread) {
            timeline_lanes_clear(&lanes);
            thread = row->thread;
        }
        struct timeline_placed placed = {.slice = *slice};
        if (row->type != PAK_EVENT_TYPE_MESSAGE)
            placed.call = place(sources, &lanes, row->tstart, row->tend, true);
        if (row->type == PAK_EVENT_TYPE_MESSAGE || pak_row_is_request(row))
            placed.request = place(sources, &lanes, row->tstart, slice->done, false);
        attach_links(&placed, source, &nearby, links->sorter);
        visit(context, &placed);
    }
    timeline_lanes_clear(&lanes);
    free(nearby.items);
    pak_sorter_free(slices);
}

char *timeline_title(struct pak_row const *row)
{
    bool const shows_type = row->type < PAK_EVENT_TYPE_COUNT && row->type != PAK_EVENT_TYPE_REGION;
    return pak_format("%s%s%s", shows_type ? pak_event_type_name((int)row->type) : "",
                      shows_type && row->name.length > 0 ? " " : "", row->name.text);
}

char *timeline_track_name(struct timeline_source const *source, int64_t thread, size_t lane,
                          bool of_requests)
{
    char pak[32] = "";
    char kind[48] = "";
    if (source->pak > 1)
        snprintf(pak, sizeof pak, "pak-%d ", source->pak);
    if (of_requests)
        snprintf(kind, sizeof kind, " requests %zu", lane + 1);
    else if (lane > 0)
        snprintf(kind, sizeof kind, " crossed %zu", lane);
    return pak_format("%sthread %" PRId64 "%s", pak, thread, kind);
}
