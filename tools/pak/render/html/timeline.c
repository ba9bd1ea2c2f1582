/* The traces are read twice: first to learn how much there is, then to fill a lane for each
 * thread with its events or, if they are too many, with a strip of cells. */
#include "format/row.h"
#include "render/html/data.h"
#include "render/html/strip.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

/* These bound the page's size, whatever the run's. */
enum {
    MOST_EVENTS = 100000,
    MOST_CELLS = 1500000,
    MOST_LANE_CELLS = 8192,
    MOST_LANES = 4096,
    MOST_THREADS = 32,
    MOST_KINDS = HTML_STRIP_KINDS - 64 /* the rest is for "(further names)" */
};

struct timeline {
    struct pak_run *run;
    struct html_window window;

    pak_ns_t begin;
    pak_ns_t end;
    pak_ns_t last_change; /* the latest start or stop */
    size_t event_count;
    size_t lane_count;
    size_t hidden_events; /* on threads past MOST_THREADS */
    size_t cell_count;    /* of a lane; 0 if the events are kept */

    struct pak_numbering kinds; /* by name, component and type */
    struct pak_numbering dates;
};

struct lane {
    cJSON *object;
    cJSON *events;
    struct html_strip strip;
};

/* False for a row that takes no time of its own, or lies outside the window. */
static bool is_shown(struct timeline const *timeline, struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    return row->type != PAK_EVENT_TYPE_MESSAGE && row->type != PAK_EVENT_TYPE_STEP &&
           !(slice->is_unfinished && pak_row_is_request(row)) &&
           row->tend >= timeline->window.from && row->tstart <= timeline->window.to;
}

/* Returns a bit for each thread that has events. */
static uint32_t survey_rank(struct timeline *timeline, struct pak_snapshot const *snapshot)
{
    uint32_t threads = 0;
    struct pak_events events;
    pak_events_open(&events, timeline->run, snapshot);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        struct pak_row const *const row = &slice.row;
        if (!is_shown(timeline, &slice))
            continue;
        if (row->thread >= MOST_THREADS) {
            timeline->hidden_events++;
            continue;
        }
        threads |= UINT32_C(1) << row->thread;
        timeline->event_count++;
        timeline->begin = pak_min(timeline->begin, row->tstart);
        timeline->end = pak_max(timeline->end, row->tend);
        timeline->last_change =
            pak_max(timeline->last_change, slice.is_unfinished ? row->tstart : row->tend);
    }
    pak_events_close(&events);
    return threads ? threads : 1; /* a rank without events still gets its empty lane */
}

static void settle_extent(struct timeline *timeline)
{
    if (timeline->event_count == 0)
        timeline->begin = timeline->end = timeline->last_change = 0;
    timeline->begin = pak_max(timeline->begin, timeline->window.from);
    timeline->end = pak_min(timeline->end, timeline->window.to);
    timeline->end = pak_max(timeline->end, timeline->begin + 1);
    if (timeline->event_count > MOST_EVENTS) {
        size_t const lanes = (size_t)pak_clamp((int64_t)timeline->lane_count, 1, MOST_LANES);
        timeline->cell_count = (size_t)pak_clamp((int64_t)(MOST_CELLS / lanes), 1, MOST_LANE_CELLS);
        /* A long hang at the end is cut short, so that it leaves cells for what led to it. */
        pak_ns_t const active = timeline->last_change - timeline->begin;
        if (active > 0 && (timeline->end - timeline->begin) / 2 > active)
            timeline->end = timeline->begin + 2 * active;
    }
}

static struct lane open_lane(cJSON *lanes, struct timeline const *timeline,
                             struct pak_snapshot const *snapshot, int thread)
{
    struct pak_read_header const *const header = &snapshot->comments.header;
    struct lane lane = {.object = json_add_object(lanes, NULL)};
    json_add_count(lane.object, "rank", header->world_rank);
    json_add_count(lane.object, "thread", thread);
    json_add_text(lane.object, "component", header->component);
    json_add_text(lane.object, "host", header->host);
    lane.events = json_add_array(lane.object, "events");
    if (timeline->cell_count)
        lane.strip = html_strip_new(timeline->begin, timeline->end, timeline->cell_count);
    return lane;
}

static void close_lane(struct lane *lane)
{
    char *const cells = html_strip_encode(&lane->strip);
    json_add(lane->object, "cells", cJSON_CreateString(cells));
    free(cells);
    html_strip_free(&lane->strip);
}

/* Past the limit, new names share one number for each type. */
static size_t number_within(struct pak_pool *pool, struct pak_numbering *numbering, size_t limit,
                            int64_t type, char const *name, char const *component)
{
    struct pak_key key = {{pak_pool_text(pool, name), pak_pool_text(pool, component)}, {type}};
    size_t number = pak_number_of(numbering, &key);
    if (number < numbering->count)
        return number;
    if (numbering->count >= limit)
        key.texts[0] = key.texts[1] = pak_pool_text(pool, "(further names)");
    pak_number(numbering, &key, &number);
    return number;
}

static void add_event(struct timeline *timeline, struct lane *lane, struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    struct pak_pool *const pool = &timeline->run->pool;
    size_t const kind = number_within(pool, &timeline->kinds, MOST_KINDS, row->type, row->name.text,
                                      row->component.text);
    if (timeline->cell_count) {
        html_strip_paint(&lane->strip, row->tstart, row->tend, kind,
                         row->type == PAK_EVENT_TYPE_REGION);
        return;
    }
    size_t const date =
        number_within(pool, &timeline->dates, MOST_EVENTS, 0, row->datetime.text, "");
    char *const text =
        pak_format("[%zu,%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%zu,%" PRId64 ",%" PRId64 "]", kind,
                   row->tstart, row->tend - row->tstart, row->depth, slice->is_unfinished, date,
                   row->peer, row->bytes);
    json_add(lane->events, NULL, cJSON_CreateRaw(text));
    free(text);
}

static void add_rank(cJSON *list, struct timeline *timeline, struct pak_snapshot const *snapshot,
                     uint32_t threads)
{
    struct lane lanes[MOST_THREADS] = {0};
    for (int thread = 0; thread < MOST_THREADS; thread++)
        if (threads >> thread & 1)
            lanes[thread] = open_lane(list, timeline, snapshot, thread);

    struct pak_events events;
    /* Open events come outermost first, so they are added afterwards, in reverse. */
    struct pak_slice *open = NULL;
    size_t open_count = 0;
    pak_events_open(&events, timeline->run, snapshot);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        struct pak_row const *const row = &slice.row;
        if (!is_shown(timeline, &slice) || row->thread >= MOST_THREADS ||
            !(threads >> row->thread & 1) || row->tstart > timeline->end)
            continue;
        if (slice.is_unfinished) {
            pak_row_keep(&slice.row, &timeline->run->pool);
            *PAK_APPEND(open, open_count) = slice;
        } else {
            add_event(timeline, &lanes[row->thread], &slice);
        }
    }
    pak_events_close(&events);
    while (open_count-- > 0)
        add_event(timeline, &lanes[open[open_count].row.thread], &open[open_count]);
    free(open);

    for (int thread = 0; thread < MOST_THREADS; thread++)
        if (threads >> thread & 1)
            close_lane(&lanes[thread]);
}

static void add_names(cJSON *object, struct timeline const *timeline)
{
    cJSON *const kinds = json_add_array(object, "kinds");
    for (size_t i = 0; i < timeline->kinds.count; i++) {
        struct pak_key const *const key = &timeline->kinds.keys[i];
        cJSON *const kind = json_add_object(kinds, NULL);
        json_add_text(kind, "type", pak_event_type_name((int)key->numbers[0]));
        json_add_text(kind, "name", key->texts[0]);
        json_add_text(kind, "component", key->texts[1]);
    }
    cJSON *const dates = json_add_array(object, "dates");
    for (size_t i = 0; i < timeline->dates.count; i++)
        json_add_text(dates, NULL, timeline->dates.keys[i].texts[0]);
}

static void add_extent(cJSON *object, struct timeline const *timeline, size_t stride)
{
    json_add_number(object, "begin", (double)timeline->begin);
    json_add_number(object, "end", (double)timeline->end);
    json_add_number(object, "last_change", (double)timeline->last_change);
    json_add_count(object, "event_count", (int64_t)timeline->event_count);
    json_add_count(object, "hidden_events", (int64_t)timeline->hidden_events);
    json_add_count(object, "cell_count", (int64_t)timeline->cell_count);
    json_add_count(object, "cell_samples", HTML_CELL_SAMPLES);
    json_add_count(object, "stride", (int64_t)stride);
}

static bool is_culprit(struct html_culprits const *culprits, struct pak_snapshot const *snapshot)
{
    for (size_t i = 0; i < culprits->count; i++)
        if (culprits->ranks[i] == snapshot->comments.header.world_rank)
            return true;
    return false;
}

void html_add_timeline(cJSON *document, struct pak_run *run, struct pak_snapshots const *snapshots,
                       struct html_window window, struct html_culprits const *culprits)
{
    struct timeline timeline = {.run = run,
                                .window = window,
                                .begin = INT64_MAX,
                                .end = INT64_MIN,
                                .last_change = INT64_MIN};
    uint32_t *const threads = pak_allocate(snapshots->count, sizeof *threads);
    for (size_t i = 0; i < snapshots->count; i++)
        pak_events_expect(run, &snapshots->ranks[i]);
    for (size_t i = 0; i < snapshots->count; i++)
        if (snapshots->ranks[i].readable) {
            threads[i] = survey_rank(&timeline, &snapshots->ranks[i]);
            timeline.lane_count += (size_t)__builtin_popcount(threads[i]);
        }
    pak_run_end_walk(run);
    settle_extent(&timeline);

    size_t const stride = timeline.lane_count ? (timeline.lane_count - 1) / MOST_LANES + 1 : 1;
    cJSON *const object = json_add_object(document, "timeline");
    cJSON *const lanes = json_add_array(object, "lanes");
    for (size_t i = 0; i < snapshots->count; i++) {
        if (i % stride == 0 || is_culprit(culprits, &snapshots->ranks[i]))
            pak_events_expect(run, &snapshots->ranks[i]);
        else
            threads[i] = 0;
    }
    for (size_t i = 0; i < snapshots->count; i++)
        if (threads[i])
            add_rank(lanes, &timeline, &snapshots->ranks[i], threads[i]);
    pak_run_end_walk(run);
    add_extent(object, &timeline, stride);
    add_names(object, &timeline);

    pak_numbering_free(&timeline.kinds);
    pak_numbering_free(&timeline.dates);
    free(threads);
}
