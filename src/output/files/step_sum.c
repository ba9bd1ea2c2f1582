#include "output/files/step_sum.h"

#include "format/row.h"

#include <stdlib.h>

static bool reserve_timers(struct pak_step_sum *sum, size_t count)
{
    if (count <= sum->timer_capacity)
        return true;
    struct pak_timer_sum *const timers = realloc(sum->timers, count * sizeof *timers);
    if (!timers)
        return false;
    sum->timers = timers;
    sum->timer_capacity = count;
    return true;
}

static bool set_datetime(struct pak_step_sum *sum, char const *datetime)
{
    size_t const size = strlen(datetime) + 1;
    bool const fits = sum->datetime && strlen(sum->datetime) + 1 == size;
    char *const copy = fits ? sum->datetime : realloc(sum->datetime, size);
    if (copy)
        sum->datetime = memcpy(copy, datetime, size);
    return copy != NULL;
}

bool pak_step_sum_start(struct pak_step_sum *sum, struct pak_step_row const *step, size_t timers)
{
    sum->count = 1;
    sum->first = sum->last = step->step;
    sum->tstart = step->tstart;
    sum->tend = step->tend;
    sum->length = sum->longest = step->tend - step->tstart;
    sum->timer_count = 0;
    return set_datetime(sum, step->datetime) && reserve_timers(sum, timers);
}

static size_t count_timers_of_both(struct pak_step_sum const *a, struct pak_step_sum const *b)
{
    size_t count = a->timer_count;
    for (size_t i = 0, k = 0; k < b->timer_count; k++) {
        while (i < a->timer_count && a->timers[i].index < b->timers[k].index)
            i++;
        count += i == a->timer_count || a->timers[i].index != b->timers[k].index;
    }
    return count;
}

/* The lists are merged from their ends, so that no timer is overwritten before it has moved. */
static bool add_timers(struct pak_step_sum *sum, struct pak_step_sum const *later)
{
    size_t place = count_timers_of_both(sum, later);
    if (!reserve_timers(sum, place))
        return false;
    size_t left = sum->timer_count;
    sum->timer_count = place;
    for (size_t k = later->timer_count; k-- > 0;) {
        struct pak_timer_sum timer = later->timers[k];
        while (left > 0 && sum->timers[left - 1].index > timer.index)
            sum->timers[--place] = sum->timers[--left];
        if (left > 0 && sum->timers[left - 1].index == timer.index) {
            struct pak_timer_sum const *const earlier = &sum->timers[--left];
            timer.calls += earlier->calls;
            timer.inclusive += earlier->inclusive;
            timer.exclusive += earlier->exclusive;
        }
        sum->timers[--place] = timer;
    }
    return true;
}

bool pak_step_sum_add(struct pak_step_sum *sum, struct pak_step_sum const *later)
{
    if (!set_datetime(sum, later->datetime) || !add_timers(sum, later))
        return false;
    if (sum->count == 0) {
        sum->first = later->first;
        sum->tstart = later->tstart;
    }
    sum->count += later->count;
    sum->last = later->last;
    sum->tend = later->tend;
    sum->length += later->length;
    sum->longest = later->longest > sum->longest ? later->longest : sum->longest;
    return true;
}

void pak_step_sum_clear(struct pak_step_sum *sum)
{
    *sum = (struct pak_step_sum){
        .datetime = sum->datetime, .timers = sum->timers, .timer_capacity = sum->timer_capacity};
}

void pak_step_sum_destroy(struct pak_step_sum *sum)
{
    free(sum->datetime);
    free(sum->timers);
    *sum = (struct pak_step_sum){0};
}

bool pak_step_text_reserve(struct pak_step_text *text)
{
    if (text->capacity - text->length >= PAK_LINE_BYTES)
        return true;
    size_t const capacity = 2 * (text->length + PAK_LINE_BYTES);
    char *const bytes = realloc(text->bytes, capacity);
    if (!bytes)
        return false;
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

static bool add_row(struct pak_step_text *text, struct pak_step_row const *row)
{
    if (!pak_step_text_reserve(text))
        return false;
    text->length = (size_t)(pak_put_step_row(text->bytes + text->length, row) - text->bytes);
    return true;
}

bool pak_step_text_add(struct pak_step_text *text, struct pak_step_sum const *sum, bool is_merged)
{
    struct pak_step_row const own = {
        .step = sum->last,
        .datetime = sum->datetime,
        .tstart = sum->tstart,
        .tend = sum->tend,
        .inclusive = sum->length,
        .step_count = is_merged ? sum->count : 0,
        .first_step = sum->first,
        .longest_step = sum->longest,
    };
    for (size_t i = 0; i < sum->timer_count; i++) {
        struct pak_step_row row = own;
        row.timer = sum->timers[i].name;
        row.calls = sum->timers[i].calls;
        row.inclusive = sum->timers[i].inclusive;
        row.exclusive = sum->timers[i].exclusive;
        if (!add_row(text, &row))
            return false;
    }
    return add_row(text, &own);
}
