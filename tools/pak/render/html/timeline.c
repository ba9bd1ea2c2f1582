/* The traces are read twice: first to learn how much there is, and then to fill the lanes. */
#include "render/html/data.h"
#include "render/html/lanes.h"
#include "render/html/marks.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"
#include "util/text.h"

#include <stdlib.h>

/* These bound the page's size, whatever the run's. */
enum { MOST_EVENTS = 100000, MOST_PARTS = 2000000, MOST_LANE_PARTS = 50000, MOST_LANES = 4096 };

struct survey {
    struct html_source const *source;
    struct pak_stretch whole; /* of the run's rows, kept or dropped */
    pak_ns_t last_change;     /* the latest start or stop in the window */
    size_t event_count;
    size_t lane_count;
    size_t hidden_events;    /* on threads past HTML_THREADS */
    char const *why_dropped; /* if a rank lacks its rows throughout the window */
    bool has_rows;           /* some other rank has events there */

    struct html_named_ranks named;
    struct pak_numbering components;
    cJSON *dates; /* of each component's first rank */
    struct html_marks marks;
    char *latest_date;
};

static void name_rank(struct html_named_ranks *named, int64_t rank)
{
    if (named->count < PAK_COUNT_OF(named->ranks))
        named->ranks[named->count++] = (int)rank;
}

/* A field may lag behind the others, so only a later date is news. */
static void note_date(struct survey *survey, struct pak_row const *row)
{
    if (row->datetime.length == 0 ||
        (survey->latest_date && strverscmp(row->datetime.text, survey->latest_date) <= 0))
        return;
    free(survey->latest_date);
    survey->latest_date = pak_format("%s", row->datetime.text);
    html_marks_add(&survey->marks, survey->source,
                   (struct html_mark){row->tstart, row->tstart, PAK_NO_NUMBER, PAK_NO_NUMBER,
                                      row->datetime.text});
}

static void finish_dates(struct survey *survey, char const *component)
{
    cJSON *const object = json_add_object(survey->dates, NULL);
    json_add_text(object, "component", component);
    html_marks_finish(&survey->marks, object);
    free(survey->latest_date);
    survey->latest_date = NULL;
}

/* Returns the bit of its thread if it is shown. */
static uint32_t survey_row(struct survey *survey, struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    pak_stretch_cover(&survey->whole, (struct pak_stretch){row->tstart, row->tend, true});
    if (!html_is_shown(slice, survey->source->window))
        return 0;
    if (row->thread >= HTML_THREADS) {
        survey->hidden_events++;
        return 0;
    }
    survey->event_count++;
    survey->last_change =
        pak_max(survey->last_change, slice->is_unfinished ? row->tstart : row->tend);
    return UINT32_C(1) << row->thread;
}

/* Returns whether the gap spans the window. */
static bool survey_gap(struct survey *survey, struct pak_snapshot const *snapshot,
                       struct pak_stretch gap)
{
    struct html_window const window = survey->source->window;
    if (!gap.exists)
        return false;
    pak_stretch_cover(&survey->whole, gap);
    if (pak_has_closed(snapshot))
        survey->last_change = pak_max(survey->last_change, pak_min(gap.to, window.to));
    return gap.from <= window.from && gap.to >= window.to;
}

/* Returns a bit for each thread that has events. */
static uint32_t survey_rank(struct survey *survey, struct pak_snapshot const *snapshot)
{
    size_t number = 0;
    bool const is_first = pak_number(&survey->components,
                                     &(struct pak_key){.texts = {snapshot->component},
                                                       .numbers = {(int64_t)snapshot->files.part}},
                                     &number);
    uint32_t threads = 0;
    struct pak_row_ids ids = {0};
    struct pak_events events;
    pak_events_open(&events, survey->source->run, snapshot);
    for (struct pak_slice slice; pak_events_next(&events, &slice);) {
        pak_row_ids_add(&ids, &slice);
        threads |= survey_row(survey, &slice);
        if (is_first)
            note_date(survey, &slice.row);
    }
    if (survey_gap(survey, snapshot, pak_lost_rows_find(&ids, &events, PAK_NO_NUMBER).only_totals))
        survey->why_dropped = pak_why_rows_are_lost(snapshot);
    else if (threads)
        survey->has_rows = true;
    pak_events_close(&events);
    pak_row_ids_free(&ids);
    if (is_first) {
        finish_dates(survey, snapshot->component);
        name_rank(&survey->named, snapshot->comments.header.world_rank);
    }
    return threads ? threads : 1; /* a rank without events still gets its empty lane */
}

/* Why a window that the user gave shows nothing, or NULL. */
static char const *lack_in_window(struct survey const *survey)
{
    if (survey->why_dropped && !survey->has_rows)
        return pak_phrase("the rows between --from and --to were dropped: %s", survey->why_dropped);
    if (survey->event_count > 0 || !html_is_given(survey->source->window))
        return NULL;
    if (!survey->whole.exists)
        return "the run has no events, so --from and --to select none";
    return pak_phrase("no event lies between --from and --to; the run's events are from %.3f s to "
                      "%.3f s",
                      pak_seconds(survey->whole.from), pak_seconds(survey->whole.to));
}

static struct html_window extent_of(struct survey const *survey)
{
    struct html_window const window = survey->source->window;
    pak_ns_t const from = pak_max(survey->whole.from, window.from);
    pak_ns_t const to = pak_min(survey->whole.to, window.to);
    return survey->whole.exists && from <= to ? (struct html_window){from, pak_max(to, from + 1)}
                                              : (struct html_window){0, 0};
}

static void name_ranks_of_findings(struct html_named_ranks *named,
                                   struct pak_summary const *summary)
{
    for (size_t i = 0; i < summary->finding_count; i++) {
        struct summary_finding const *const finding = &summary->findings[i];
        if (finding->cause)
            name_rank(named, finding->cause->ranks[0]);
        else if (finding->place.times.count > 0)
            name_rank(named, finding->place.times.max_rank);
    }
}

static bool is_named(struct html_named_ranks const *named, struct pak_snapshot const *snapshot)
{
    for (size_t i = 0; i < named->count; i++)
        if (named->ranks[i] == snapshot->comments.header.world_rank)
            return true;
    return false;
}

static void add_lanes(cJSON *object, struct survey const *survey, uint32_t *threads)
{
    struct pak_run *const run = survey->source->run;
    struct pak_snapshots const *const snapshots = survey->source->snapshots;
    struct html_window const extent = extent_of(survey);
    size_t const stride = survey->lane_count ? (survey->lane_count - 1) / MOST_LANES + 1 : 1;
    int64_t shown = 0;
    for (size_t i = 0; i < snapshots->count; i++) {
        if (extent.from == extent.to ||
            (i % stride != 0 && !is_named(&survey->named, &snapshots->ranks[i])))
            threads[i] = 0;
        if (threads[i])
            pak_events_expect(run, &snapshots->ranks[i]);
        shown += __builtin_popcount(threads[i]);
    }
    struct html_lanes *const lanes =
        html_lanes_new(run, extent,
                       survey->event_count <= MOST_EVENTS
                           ? 0
                           : (size_t)pak_clamp(MOST_PARTS / pak_max(shown, 1), 1, MOST_LANE_PARTS));
    for (size_t i = 0; i < snapshots->count; i++)
        if (threads[i])
            html_lanes_add(lanes, &snapshots->ranks[i], i, threads[i]);
    pak_run_end_walk(run);
    html_lanes_finish(lanes, object);
    json_add_number(object, "begin", (double)extent.from);
    json_add_number(object, "end", (double)extent.to);
    json_add_count(object, "stride", (int64_t)stride);
}

void html_add_timeline(cJSON *document, struct html_source const *source,
                       struct html_named_ranks culprits)
{
    struct pak_snapshots const *const snapshots = source->snapshots;
    cJSON *const object = json_add_object(document, "timeline");
    struct survey survey = {source, .named = culprits,
                            .dates = json_add_array(object, "model_dates")};
    name_ranks_of_findings(&survey.named, source->summary);
    uint32_t *const threads = pak_allocate(snapshots->count, sizeof *threads);
    for (size_t i = 0; i < snapshots->count; i++)
        pak_events_expect(source->run, &snapshots->ranks[i]);
    for (size_t i = 0; i < snapshots->count; i++)
        if (snapshots->ranks[i].readable) {
            threads[i] = survey_rank(&survey, &snapshots->ranks[i]);
            survey.lane_count += (size_t)__builtin_popcount(threads[i]);
        }
    pak_run_end_walk(source->run);

    char const *const lack = lack_in_window(&survey);
    if (lack)
        pak_message("%s", lack);
    json_add_text(object, "lack", lack);
    json_add_number(object, "last_change", (double)survey.last_change);
    json_add_count(object, "event_count", (int64_t)survey.event_count);
    json_add_count(object, "hidden_events", (int64_t)survey.hidden_events);
    add_lanes(object, &survey, threads);
    if (survey.event_count > 0 && survey.event_count <= MOST_EVENTS)
        html_add_links(object, source, MOST_EVENTS);
    pak_numbering_free(&survey.components);
    free(threads);
}
