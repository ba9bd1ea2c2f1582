#include "output/files/step_meter.h"

#include <stdlib.h>

static bool cover_timers(struct pak_step_meter *meter, int count)
{
    if (count <= meter->timer_capacity)
        return true;
    struct pak_timer_sample *const totals = calloc(2 * (size_t)count, sizeof *totals);
    struct pak_timer_sample *const scratch = calloc(2 * (size_t)count, sizeof *scratch);
    if (!totals || !scratch) {
        free(totals);
        free(scratch);
        return false;
    }
    for (int i = 0; i < meter->timer_capacity; i++)
        totals[i] = meter->totals[i];
    free(meter->totals);
    free(meter->scratch);
    meter->totals = totals;
    meter->scratch = scratch;
    meter->timer_capacity = 2 * count;
    return true;
}

static void add_up_timers(struct pak_recorder *recorder, struct pak_timer_sample *sums, int count,
                          pak_ticks_t now)
{
    for (int i = 0; i < count; i++)
        sums[i] = (struct pak_timer_sample){0};
    PAK_FOR_EACH_THREAD (thread, recorder) {
        PAK_FOR_EACH_TIMER_NODE (node, &thread->timers) {
            if (node->timer >= count)
                continue;
            struct pak_timer_sample const sample =
                pak_timer_tree_sample(&thread->timers, node, now);
            sums[node->timer].calls += sample.calls;
            sums[node->timer].inclusive += node->is_recursive ? 0 : sample.inclusive;
            sums[node->timer].exclusive += sample.exclusive;
            sums[node->timer].added = pak_ns_sum(sums[node->timer].added, sample.added);
        }
    }
}

/* A racing sample may fall short. The total then stays, and the next step gets the rest. */
static uint64_t advance(uint64_t *total, uint64_t sample)
{
    uint64_t const gain = sample > *total ? sample - *total : 0;
    *total += gain;
    return gain;
}

bool pak_step_meter_read(struct pak_step_meter *meter, struct pak_recorder *recorder,
                         struct pak_step_row step, struct pak_step_sum *result)
{
    int const count = PAK_ACQUIRE(recorder->names.timer_count);
    step.tstart = meter->last_end ? meter->last_end : step.tstart;
    if (!cover_timers(meter, count) ||
        (result && !pak_step_sum_start(result, &step, (size_t)count)))
        return false;
    add_up_timers(recorder, meter->scratch, count, step.ticks);
    meter->last_end = step.tend;

    uint64_t const slope = pak_clock_mean_slope();
    for (int timer = 0; timer < count; timer++) {
        struct pak_timer_sample *const total = &meter->totals[timer];
        struct pak_timer_sample const *const sample = &meter->scratch[timer];
        pak_ns_t const added = sample->added - total->added;
        total->added = sample->added;
        struct pak_timer_sum const gain = {
            .index = timer,
            .name = recorder->names.timers[timer],
            .calls = advance(&total->calls, sample->calls),
            .inclusive = pak_ns_sum(
                added, pak_clock_scale(advance(&total->inclusive, sample->inclusive), slope)),
            .exclusive = pak_ns_sum(
                added, pak_clock_scale(advance(&total->exclusive, sample->exclusive), slope)),
        };
        if (result && (gain.calls > 0 || gain.inclusive > 0))
            result->timers[result->timer_count++] = gain;
    }
    return true;
}

void pak_step_meter_destroy(struct pak_step_meter *meter)
{
    free(meter->totals);
    free(meter->scratch);
}
