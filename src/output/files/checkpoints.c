#include "output/files/checkpoints.h"

#include "format/comment_parts.h"

enum { USUAL_LINE_BYTES = 70, USUAL_TOTAL_BYTES = 12 };

static void keep_if_large(struct pak_leading_totals *list, size_t room,
                          struct pak_running_total total)
{
    if (total.time < PAK_MILLISECOND)
        return;
    size_t place = list->count < room ? list->count++ : room;
    for (; place > 0 && list->items[place - 1].time < total.time; place--)
        if (place < room)
            list->items[place] = list->items[place - 1];
    if (place < room)
        list->items[place] = total;
}

/* The longest timer that repeats is most likely the time step, so it is always kept. */
static pak_ns_t take_timers(struct pak_leading_totals *list, struct pak_thread *thread,
                            uint64_t slope)
{
    pak_ticks_t const now = pak_clock_now();
    pak_ticks_t exchanges = PAK_GET(thread->timers.root.exchanges);
    pak_ns_t longest = 0;
    struct pak_running_total loop = {0};
    PAK_FOR_EACH_TIMER_NODE (node, &thread->timers) {
        struct pak_timer_figures const figures = pak_thread_timer_figures(thread, node, now, slope);
        struct pak_running_total const total = {node->index, (int64_t)figures.calls,
                                                figures.exclusive - pak_timer_waiting(&figures)};
        keep_if_large(list, PAK_LEADING_TIMERS, total);
        exchanges += PAK_GET(node->exchanges);
        if (figures.calls > 1 && figures.inclusive > longest) {
            longest = figures.inclusive;
            loop = total;
        }
    }
    if (longest > 0 && !pak_leading_total(list, loop.number))
        list->items[list->count++] = loop;
    return pak_clock_scale(exchanges, slope);
}

/* Returns the time between polls in which the thread only waited. */
static pak_ticks_t take_sites(struct pak_checkpoint *checkpoint, struct pak_site_table *sites,
                              uint64_t slope)
{
    pak_ticks_t idle = 0;
    PAK_FOR_EACH_SITE (site, sites) {
        struct pak_running_total total = {site->index, (int64_t)PAK_GET(site->calls),
                                          pak_clock_scale(PAK_GET(site->ticks), slope)};
        keep_if_large(&checkpoint->sites, PAK_LEADING_SITES, total);
        total.time = pak_clock_scale(PAK_GET(site->before), slope);
        keep_if_large(&checkpoint->before, PAK_LEADING_BEFORE, total);
        idle += PAK_GET(site->computes) ? 0 : PAK_GET(site->between_polls);
    }
    return idle;
}

static void take(struct pak_checkpoint *checkpoint, struct pak_recorder *recorder,
                 struct pak_thread *thread)
{
    uint64_t const slope = pak_clock_mean_slope();
    checkpoint->steps = (int64_t)pak_run_facts_steps(&recorder->facts).count;
    pak_ns_t const in_exchanges = take_timers(&checkpoint->timers, thread, slope);
    struct pak_mpi_totals *const mpi = PAK_ACQUIRE(thread->mpi);
    pak_ticks_t const in_mpi =
        mpi ? pak_thread_mpi_ticks(thread) + take_sites(checkpoint, &mpi->sites, slope) : 0;
    checkpoint->waited = pak_ns_max(pak_clock_scale(in_mpi, slope), in_exchanges);
}

bool pak_checkpoints_take(struct pak_checkpoints *checkpoints, struct pak_recorder *recorder,
                          pak_ns_t time, pak_ns_t interval)
{
    struct pak_checkpoint *const items = checkpoints->items;
    struct pak_thread *const thread = PAK_ACQUIRE(recorder->threads);
    pak_ns_t const last = checkpoints->count > 0 ? items[checkpoints->count - 1].time : 0;
    if (!thread || time - last + interval / 2 < pak_ns_max(checkpoints->spacing, interval))
        return false;
    bool const is_full = checkpoints->count == PAK_CHECKPOINTS;
    if (is_full) {
        checkpoints->count /= 2;
        for (size_t i = 1; i < (size_t)checkpoints->count; i++)
            items[i] = items[2 * i];
        checkpoints->spacing = (time - items[0].time) / checkpoints->count;
    }
    items[checkpoints->count] = (struct pak_checkpoint){.time = time};
    take(&items[checkpoints->count++], recorder, thread);
    return is_full;
}

static char *put_totals(char *out, char const *part, struct pak_leading_totals const *list)
{
    for (size_t i = 0; i < list->count; i++) {
        out = i > 0 ? pak_put_string(out, "+") : begin_part(out, part);
        out = pak_put_string(pak_put_optional(out, list->items[i].number), "/");
        out = pak_put_string(pak_put_optional(out, list->items[i].calls), "/");
        out = pak_put_optional(out, list->items[i].time / PAK_MILLISECOND);
    }
    return list->count > 0 ? pak_put_string(out, " ") : out;
}

int pak_checkpoints_write(struct pak_checkpoints const *checkpoints, int first, pak_ns_t time,
                          struct pak_stream *stream)
{
    int number = first;
    for (; number < checkpoints->count && checkpoints->items[number].time <= time; number++) {
        struct pak_checkpoint const *const checkpoint = &checkpoints->items[number];
        char *out = begin_parts(stream->at, "checkpoint", (uint64_t)number);
        out = time_part(out, "time", checkpoint->time);
        out = checkpoint->steps > 0 ? count_part(out, "steps", checkpoint->steps) : out;
        out = time_part(out, "waited", checkpoint->waited);
        out = put_totals(out, "timers", &checkpoint->timers);
        out = put_totals(out, "before", &checkpoint->before);
        pak_stream_advance(stream, end_parts(put_totals(out, "sites", &checkpoint->sites)));
    }
    return number;
}

uint64_t pak_checkpoints_bytes(struct pak_checkpoints const *checkpoints, int first)
{
    uint64_t bytes = 0;
    for (int i = first; i < checkpoints->count; i++) {
        struct pak_checkpoint const *const checkpoint = &checkpoints->items[i];
        bytes += USUAL_LINE_BYTES +
                 USUAL_TOTAL_BYTES * (checkpoint->timers.count + checkpoint->before.count +
                                      checkpoint->sites.count);
    }
    return bytes;
}
