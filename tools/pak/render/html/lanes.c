#include "render/html/lanes.h"

#include "analysis/timeline/nest.h"
#include "format/row.h"
#include "model/mpi_traits.h"
#include "render/html/packed.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sorter.h"

#include <stdlib.h>

enum { MOST_KINDS = TIMELINE_KINDS - 64 }; /* the rest is for the kinds without a name */
enum { SHARE_STEPS = 500 };

/* The first two kinds are no events, and have types of their own. */
enum { IDLE, DROPPED, FIRST_TYPE };

struct html_lanes {
    struct pak_run *run;
    struct html_window extent;
    bool has_events;
    cJSON *list;

    struct pak_numbering kinds; /* by name, component, type and whether it is unfinished */
    int rest_of[TIMELINE_KINDS];
    struct pak_numbering dates;
    struct timeline_cells cells;
};

struct event {
    pak_ns_t start, end;
    int64_t id, bytes;
    int32_t peer, date, depth;
    int16_t kind;
    int8_t thread;
    bool is_region;
};

PAK_DEFINE_ORDER(by_start, event,
                 PAK_BY(thread) || PAK_BY(start) || PAK_BY_FALLING(end) || PAK_BY(id))

bool html_is_shown(struct pak_slice const *slice, struct html_window window)
{
    struct pak_row const *const row = &slice->row;
    return row->type != PAK_EVENT_TYPE_MESSAGE && row->type != PAK_EVENT_TYPE_STEP &&
           !(slice->is_unfinished && pak_row_is_request(row)) && row->tend >= window.from &&
           row->tstart <= window.to;
}

/* The kind for all of a type's events that go without their names. */
static int nameless_kind(struct html_lanes *lanes, struct pak_key key)
{
    key.texts[0] = NULL;
    size_t number = pak_number_of(&lanes->kinds, &key);
    if (number == lanes->kinds.count && number >= MOST_KINDS)
        key.texts[1] = NULL;
    pak_number(&lanes->kinds, &key, &number);
    return lanes->rest_of[number] = (int)number;
}

static int kind_of(struct html_lanes *lanes, struct pak_snapshot const *snapshot,
                   struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    struct pak_pool *const pool = &lanes->run->pool;
    struct pak_key key = {{pak_pool_text(pool, row->name.text),
                           pak_component_of(snapshot, pak_pool_text(pool, row->component.text))},
                          {FIRST_TYPE + row->type, slice->is_unfinished}};
    size_t number = pak_number_of(&lanes->kinds, &key);
    if (number < lanes->kinds.count)
        return (int)number;
    int const rest = nameless_kind(lanes, key);
    if (lanes->kinds.count >= MOST_KINDS)
        return rest;
    pak_number(&lanes->kinds, &key, &number);
    lanes->rest_of[number] = rest;
    return (int)number;
}

static struct event event_of(struct html_lanes *lanes, struct pak_snapshot const *snapshot,
                             struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    size_t date = 0;
    if (lanes->has_events)
        pak_number(
            &lanes->dates,
            &(struct pak_key){.texts = {pak_pool_text(&lanes->run->pool, row->datetime.text)}},
            &date);
    return (struct event){.start = row->tstart,
                          .end = row->tend,
                          .id = row->id,
                          .bytes = row->bytes,
                          .peer = (int32_t)pak_clamp(row->peer, PAK_NO_NUMBER, INT32_MAX),
                          .date = (int32_t)date,
                          .depth = (int32_t)pak_clamp(row->depth, 0, INT32_MAX),
                          .kind = (int16_t)kind_of(lanes, snapshot, slice),
                          .thread = (int8_t)row->thread,
                          .is_region = row->type == PAK_EVENT_TYPE_REGION};
}

/* Where rows were dropped, a region that encloses events, or reaches in from outside, may have lost
 * some within it. So its own time there is unknown. It is marked by this bit. */
enum { LACKS_CONTENTS = TIMELINE_KINDS };

static int item_of(struct event const *event, struct pak_stretch dropped)
{
    bool const is_within = event->start >= dropped.from && event->end < dropped.to;
    return event->kind | (event->is_region && !is_within ? LACKS_CONTENTS : 0);
}

static void fill_until(struct html_lanes *lanes, struct timeline_nest *nest, pak_ns_t until,
                       struct pak_stretch dropped)
{
    until = pak_clamp(until, lanes->extent.from, lanes->extent.to);
    for (struct timeline_stretch stretch; timeline_nest_next(nest, until, &stretch);) {
        int const item = stretch.item == TIMELINE_NO_ITEM ? IDLE | LACKS_CONTENTS : stretch.item;
        bool const is_cut = dropped.exists && (item & LACKS_CONTENTS) &&
                            dropped.from < stretch.end && dropped.to > stretch.start;
        pak_ns_t const edges[] = {
            stretch.start, is_cut ? pak_max(dropped.from, stretch.start) : stretch.end,
            is_cut ? pak_min(dropped.to, stretch.end) : stretch.end, stretch.end};
        for (size_t i = 0; i + 1 < PAK_COUNT_OF(edges); i++)
            if (edges[i] < edges[i + 1])
                timeline_cells_add(&lanes->cells, i == 1 ? DROPPED : item & ~LACKS_CONTENTS,
                                   edges[i + 1] - edges[i]);
    }
}

/* Each is its length and its number of parts, and then each part's kind and, but for the last, the
 * share of the cell that is used up with it. */
static void add_cells(cJSON *lane, struct timeline_cells *cells)
{
    struct pak_text_stream stream;
    pak_text_begin(&stream);
    timeline_cells_finish(cells);
    struct timeline_part const *part = cells->parts;
    for (size_t i = 0; i < cells->count; i++) {
        struct timeline_cell const cell = cells->cells[i];
        HTML_PACK(&stream, cell.length, (int64_t)cell.part_count);
        pak_ns_t used = 0;
        for (size_t k = 0; k < cell.part_count; k++, part++) {
            used += part->time;
            HTML_PACK(&stream, part->kind);
            if (k + 1 < cell.part_count)
                HTML_PACK(&stream, llround(SHARE_STEPS * (double)used / (double)cell.length));
        }
    }
    html_add_packed(lane, "cells", &stream);
    timeline_cells_clear(cells);
}

/* Takes the thread's events from the sorter. Starts and ids are packed as differences. */
static void fill_lane(struct html_lanes *lanes, cJSON *lane, struct pak_sorter *events, int thread,
                      struct pak_stretch dropped)
{
    struct timeline_nest nest = {.now = lanes->extent.from};
    struct pak_text_stream stream;
    pak_text_begin(&stream);
    struct event last = {0};
    for (struct event const *event; (event = pak_sorter_peek(events)) && event->thread == thread;
         pak_sorter_pop(events)) {
        if (last.is_region && event->start < last.end)
            nest.open[nest.depth - 1].item |= LACKS_CONTENTS;
        fill_until(lanes, &nest, event->start, dropped);
        timeline_nest_push(&nest, event->end, item_of(event, dropped));
        if (lanes->has_events)
            HTML_PACK(&stream, event->kind, event->start - last.start, event->end - event->start,
                      event->id - last.id, event->depth, event->date, event->peer, event->bytes);
        last = *event;
    }
    fill_until(lanes, &nest, lanes->extent.to, dropped);
    html_add_packed(lane, "events", &stream);
    add_cells(lane, &lanes->cells);
    free(nest.open);
}

void html_lanes_add(struct html_lanes *lanes, struct pak_snapshot const *snapshot, size_t file,
                    uint32_t threads)
{
    struct pak_sorter *const sorted = pak_sorter_new(sizeof(struct event), by_start);
    struct pak_row_ids ids = {0};
    struct pak_events events;
    pak_events_open(&events, lanes->run, snapshot);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        pak_row_ids_add(&ids, &slice);
        if (html_is_shown(&slice, lanes->extent) && slice.row.thread < HTML_THREADS &&
            threads >> slice.row.thread & 1) {
            struct event const event = event_of(lanes, snapshot, &slice);
            pak_sorter_add(sorted, &event);
        }
    }
    for (int thread = 0; thread < HTML_THREADS; thread++) {
        if (!(threads >> thread & 1))
            continue;
        struct pak_stretch const dropped = pak_lost_rows_find(&ids, &events, thread).only_totals;
        cJSON *const lane = json_add_object(lanes->list, NULL);
        json_add_count(lane, "rank", snapshot->comments.header.world_rank);
        json_add_count(lane, "pak", lanes->run->parts[snapshot->files.part].number);
        json_add_count(lane, "thread", thread);
        json_add_count(lane, "file", (int64_t)file);
        json_add_text(lane, "component", snapshot->component);
        json_add_text(lane, "host", snapshot->comments.header.host);
        json_add_text(lane, "why_dropped", dropped.exists ? pak_why_rows_are_lost(snapshot) : NULL);
        fill_lane(lanes, lane, sorted, thread, dropped);
    }
    pak_events_close(&events);
    pak_row_ids_free(&ids);
    pak_sorter_free(sorted);
}

struct html_lanes *html_lanes_new(struct pak_run *run, struct html_window extent, size_t most_parts)
{
    struct html_lanes *const lanes = pak_allocate(1, sizeof *lanes);
    lanes->run = run;
    lanes->extent = extent;
    lanes->has_events = most_parts == 0;
    lanes->list = pak_checked(cJSON_CreateArray());
    lanes->cells.most_parts = most_parts ? most_parts : INT32_MAX;
    lanes->cells.rest_of = lanes->rest_of;
    nameless_kind(lanes, (struct pak_key){.numbers = {IDLE}});
    nameless_kind(lanes, (struct pak_key){.numbers = {DROPPED}});
    return lanes;
}

static char const *family_of(int type, char const *name)
{
    if (type == PAK_EVENT_TYPE_REGION)
        return "region";
    if (type == PAK_EVENT_TYPE_MPI)
        return !name || pak_call_lies_within_run(name) ? "mpi" : "setup";
    return pak_event_type_is_setup(type) ? "setup" : "exchange";
}

static void add_kind(cJSON *list, struct pak_key const *key)
{
    int const type = (int)key->numbers[0] - FIRST_TYPE;
    cJSON *const kind = json_add_object(list, NULL);
    json_add_text(kind, "family",
                  type >= 0                 ? family_of(type, key->texts[0])
                  : key->numbers[0] == IDLE ? "idle"
                                            : "dropped");
    json_add_text(kind, "type", type >= 0 ? pak_event_type_name(type) : "");
    json_add_text(kind, "name", key->texts[0]);
    json_add_text(kind, "component", key->texts[1]);
    json_add_flag(kind, "open", key->numbers[1]);
}

void html_lanes_finish(struct html_lanes *lanes, cJSON *timeline)
{
    json_add(timeline, "lanes", lanes->list);
    json_add_flag(timeline, "has_events", lanes->has_events);
    json_add_count(timeline, "share_steps", SHARE_STEPS);
    cJSON *const kinds = json_add_array(timeline, "kinds");
    for (size_t i = 0; i < lanes->kinds.count; i++)
        add_kind(kinds, &lanes->kinds.keys[i]);
    cJSON *const dates = json_add_array(timeline, "dates");
    for (size_t i = 0; i < lanes->dates.count; i++)
        json_add_text(dates, NULL, lanes->dates.keys[i].texts[0]);
    pak_numbering_free(&lanes->kinds);
    pak_numbering_free(&lanes->dates);
    timeline_cells_free(&lanes->cells);
    free(lanes);
}
