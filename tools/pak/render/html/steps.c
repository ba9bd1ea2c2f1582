/* Time per step. A first reading chooses the timers to show, and a second fills the bars.
 * Whenever the bars run out, neighbours are merged, so any run fits. */
#include "model/steps.h"
#include "render/html/data.h"
#include "render/html/marks.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

enum { MOST_BARS = 256, TIMERS_SHOWN = 7 };

struct bar {
    int64_t first;
    int64_t last;
    int64_t count;
    char *date; /* of its first row */
    pak_ns_t start, end;
    double seconds;
    double longest;
    double exclusive[TIMERS_SHOWN];
};

struct chart {
    struct bar bars[MOST_BARS];
    size_t bar_count;
    int64_t steps_per_bar;
    char const *timers[TIMERS_SHOWN]; /* pooled */
    size_t timer_count;
};

static void merge_neighbours(struct chart *chart)
{
    for (size_t i = 0; i < MOST_BARS / 2; i++) {
        struct bar merged = chart->bars[2 * i];
        struct bar const *const next = &chart->bars[2 * i + 1];
        merged.last = next->last;
        merged.end = next->end;
        merged.count += next->count;
        merged.seconds += next->seconds;
        merged.longest = next->longest > merged.longest ? next->longest : merged.longest;
        for (size_t k = 0; k < chart->timer_count; k++)
            merged.exclusive[k] += next->exclusive[k];
        free(next->date);
        chart->bars[i] = merged;
    }
    chart->bar_count = MOST_BARS / 2;
    chart->steps_per_bar = 2 * pak_bounded(chart->steps_per_bar);
}

/* Chooses the timers with the most exclusive time. */
static void choose_timers(struct chart *chart, struct pak_step_reader *reader)
{
    struct pak_numbering names = {0};
    double *totals = NULL;
    size_t count = 0;
    for (struct pak_step step; pak_step_reader_next(reader, &step);)
        for (size_t i = 0; i < step.timer_count; i++) {
            size_t k = 0;
            pak_number(&names, &(struct pak_key){.texts = {step.timers[i].name}}, &k);
            if (k >= count)
                (void)PAK_APPEND(totals, count);
            totals[k] += pak_seconds(pak_max(step.timers[i].exclusive, 0));
        }
    while (chart->timer_count < TIMERS_SHOWN && chart->timer_count < count) {
        size_t best = 0;
        for (size_t k = 1; k < count; k++)
            best = totals[k] > totals[best] ? k : best;
        chart->timers[chart->timer_count++] = names.keys[best].texts[0];
        totals[best] = -1;
    }
    free(totals);
    pak_numbering_free(&names);
}

static void add_step(struct chart *chart, struct pak_step const *step)
{
    if (chart->bar_count == 0 || chart->bars[chart->bar_count - 1].count >= chart->steps_per_bar) {
        if (chart->bar_count == MOST_BARS)
            merge_neighbours(chart);
        chart->bars[chart->bar_count++] = (struct bar){
            .first = step->first, .start = step->tstart, .date = pak_format("%s", step->datetime)};
    }
    struct bar *const bar = &chart->bars[chart->bar_count - 1];
    double const longest = pak_seconds(step->longest);
    bar->last = step->number;
    bar->end = step->tend;
    bar->count += step->count;
    bar->seconds += pak_seconds(step->length);
    bar->longest = longest > bar->longest ? longest : bar->longest;
    for (size_t i = 0; i < step->timer_count; i++)
        for (size_t k = 0; k < chart->timer_count; k++)
            if (chart->timers[k] == step->timers[i].name)
                bar->exclusive[k] += pak_seconds(pak_max(step->timers[i].exclusive, 0));
}

static void add_bars(cJSON *object, struct chart const *chart)
{
    cJSON *const timers = json_add_array(object, "timers");
    for (size_t k = 0; k < chart->timer_count; k++)
        json_add_text(timers, NULL, chart->timers[k]);

    cJSON *const bars = json_add_array(object, "bars");
    for (size_t i = 0; i < chart->bar_count; i++) {
        struct bar const *const bar = &chart->bars[i];
        double const count = (double)bar->count;
        cJSON *const item = json_add_object(bars, NULL);
        json_add_count(item, "first", bar->first);
        json_add_count(item, "last", bar->last);
        json_add_text(item, "date", bar->date);
        json_add_number(item, "from", (double)bar->start);
        json_add_number(item, "to", (double)bar->end);
        json_add_number(item, "mean", bar->seconds / count);
        json_add_number(item, "longest", bar->longest);
        cJSON *const parts = json_add_array(item, "exclusive");
        for (size_t k = 0; k < chart->timer_count; k++)
            json_add_number(parts, NULL, bar->exclusive[k] / count);
    }
}

static void add_chart(cJSON *list, struct chart *chart, struct pak_step_reader *reader,
                      struct html_source const *page)
{
    struct pak_step_source const *const source = pak_step_reader_source(reader);
    pak_step_reader_align(reader, page->run, page->snapshots);
    struct html_marks marks = {0};
    for (struct pak_step step; pak_step_reader_next(reader, &step);) {
        add_step(chart, &step);
        html_marks_add(
            &marks, page,
            (struct html_mark){step.tstart, step.tend, step.first, step.number, step.datetime});
    }
    if (chart->bar_count > 0) {
        cJSON *const object = json_add_object(list, NULL);
        json_add_text(object, "component", source->component);
        json_add_count(object, "rank", source->world_rank);
        json_add_count(object, "steps_per_bar", chart->steps_per_bar);
        json_add_flag(object, "merged", pak_steps_are_merged(source));
        add_bars(object, chart);
        html_marks_finish(&marks, object);
    }
    for (size_t i = 0; i < chart->bar_count; i++)
        free(chart->bars[i].date);
}

void html_add_steps(cJSON *document, struct html_source const *source)
{
    struct pak_run *const run = source->run;
    cJSON *const list = json_add_array(document, "steps");
    struct pak_step_files files = pak_step_files_find(run);
    for (size_t i = 0; i < files.count; i++) {
        struct chart *const chart = pak_allocate(1, sizeof *chart);
        struct pak_step_reader *reader = pak_step_reader_open(run, files.names[i]);
        if (reader) {
            choose_timers(chart, reader);
            /* No bar can be narrower than the merged steps, and all are to be alike. */
            chart->steps_per_bar = pak_max(pak_step_reader_source(reader)->most_merged, 1);
            pak_step_reader_close(reader);
            reader = pak_step_reader_open(run, files.names[i]);
        }
        if (reader)
            add_chart(list, chart, reader, source);
        pak_step_reader_close(reader);
        free(chart);
    }
    pak_step_files_free(&files);
}
