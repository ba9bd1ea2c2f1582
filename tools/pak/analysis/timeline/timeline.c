#include "analysis/timeline/timeline.h"

#include "analysis/timeline/lanes.h"
#include "format/row.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* The links of the slices that start at one time on one thread, by id. */
struct nearby_links {
    struct export_link *items;
    size_t count;
};

static int order_slices(void const *left, void const *right)
{
    struct pak_row const *const a = &((struct export_slice const *)left)->row;
    struct pak_row const *const b = &((struct export_slice const *)right)->row;
    int order = PAK_ORDER(a->thread, b->thread);
    order = order ? order : PAK_ORDER(a->tstart, b->tstart);
    order = order ? order : PAK_ORDER(b->tend, a->tend);
    return order ? order : PAK_ORDER(a->id, b->id);
}

/* The lane goes by the uncut times, which are those that the slices are sorted by. */
static struct export_span place(struct export_sources const *sources, struct export_lanes *lanes,
                                pak_ns_t start, pak_ns_t end, bool may_nest)
{
    if (end < sources->first)
        return (struct export_span){0};
    return (struct export_span){.is_shown = true,
                                .is_cut = start < sources->first || end > sources->last,
                                .lane = may_nest ? export_lane_nesting(lanes, start, end)
                                                 : export_lane_alone(lanes, start, end),
                                .start = start < sources->first ? sources->first : start,
                                .end = end > sources->last ? sources->last : end};
}

static int order_link_to_row(struct export_link const *link, struct export_source const *source,
                             struct pak_row const *row)
{
    int order = PAK_ORDER(link->end.source, source);
    order = order ? order : PAK_ORDER(link->end.thread, row->thread);
    return order ? order : PAK_ORDER(link->end.start, row->tstart);
}

static int order_id(void const *link, void const *id)
{
    return PAK_ORDER(((struct export_link const *)link)->end.id, *(int64_t const *)id);
}

static void attach_links(struct export_placed *placed, struct export_source const *source,
                         struct nearby_links *nearby, struct pak_sorter *links)
{
    struct pak_row const *const row = &placed->slice.row;
    if (nearby->count > 0 && order_link_to_row(nearby->items, source, row) != 0)
        nearby->count = 0;
    for (struct export_link const *link;
         (link = pak_sorter_peek(links)) && order_link_to_row(link, source, row) <= 0;
         pak_sorter_pop(links))
        if (order_link_to_row(link, source, row) == 0)
            *PAK_APPEND(nearby->items, nearby->count) = *link;
    for (size_t i = PAK_COUNT_BEFORE(nearby->items, nearby->count, &row->id, order_id);
         i < nearby->count && nearby->items[i].end.id == row->id; i++)
        if (placed->link_count++ == 0)
            placed->links = &nearby->items[i];
}

static struct pak_sorter *read_slices(struct export_sources const *sources,
                                      struct export_source const *source)
{
    struct pak_sorter *const slices = pak_sorter_new(sizeof(struct export_slice), order_slices);
    struct export_reader reader;
    export_reader_open(&reader, sources, source);
    for (struct export_slice slice; export_reader_next(&reader, &slice);) {
        if (slice.row.tstart > sources->last || slice.done < sources->first)
            continue;
        pak_row_keep(&slice.row, &sources->export->run->pool);
        pak_sorter_add(slices, &slice);
    }
    export_reader_close(&reader);
    return slices;
}

void export_timeline_walk(struct export_links *links, struct export_source const *source,
                          export_visitor *visit, void *context)
{
    struct export_sources const *const sources = links->sources;
    struct pak_sorter *const slices = read_slices(sources, source);
    struct export_lanes lanes = {0};
    struct nearby_links nearby = {0};
    int64_t thread = 0;
    for (struct export_slice const *slice; (slice = pak_sorter_peek(slices));
         pak_sorter_pop(slices)) {
        struct pak_row const *const row = &slice->row;
        if (row->thread != thread) {
            export_lanes_clear(&lanes);
            thread = row->thread;
        }
        struct export_placed placed = {.slice = *slice};
        if (row->type != PAK_EVENT_TYPE_MESSAGE)
            placed.call = place(sources, &lanes, row->tstart, row->tend, true);
        if (row->type == PAK_EVENT_TYPE_MESSAGE || pak_row_is_request(row))
            placed.request = place(sources, &lanes, row->tstart, slice->done, false);
        attach_links(&placed, source, &nearby, links->sorter);
        visit(context, &placed);
    }
    export_lanes_clear(&lanes);
    free(nearby.items);
    pak_sorter_free(slices);
}

char *export_title(struct pak_row const *row)
{
    bool const shows_type = row->type < PAK_EVENT_TYPE_COUNT && row->type != PAK_EVENT_TYPE_REGION;
    return pak_format("%s%s%s", shows_type ? pak_event_type_name((int)row->type) : "",
                      shows_type && row->name.length > 0 ? " " : "", row->name.text);
}

char *export_track_name(struct export_source const *source, int64_t thread, size_t lane,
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
