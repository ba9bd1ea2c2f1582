#include "output/files/step_history.h"

#include <stdlib.h>

enum {
    FEWEST_STEPS_IN_FILE = 16,
    /* This bounds the memory, and the time that writing the file anew takes. */
    MOST_BYTES = 2 << 20
};

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

uint64_t pak_step_history_room(struct pak_step_history const *history, uint64_t allowed,
                               uint64_t step_bytes)
{
    return larger(allowed, FEWEST_STEPS_IN_FILE * larger(history->largest_bytes, step_bytes));
}

static uint64_t own_room(struct pak_step_history const *history, uint64_t allowed)
{
    uint64_t const most = 2 * (uint64_t)MOST_BYTES;
    return pak_step_history_room(history, allowed < most ? allowed : most, 0) / 2;
}

/* Adds the bytes of a bin's rows to *bytes. */
static bool measure(struct pak_step_history *history, size_t bin, uint64_t *bytes)
{
    history->scratch.length = 0;
    if (!pak_step_text_add(&history->scratch, &history->bins[bin], true))
        return false;
    history->largest_bytes = larger(history->largest_bytes, history->scratch.length);
    *bytes += history->scratch.length;
    return true;
}

static bool merge_pairs(struct pak_step_history *history)
{
    struct pak_step_sum *const bins = history->bins;
    bool ok = true;
    for (size_t i = 0; i < history->count; i++)
        if (i % 2 == 0) {
            bins[i / 2] = bins[i];
        } else {
            ok = ok && pak_step_sum_add(&bins[i / 2], &bins[i]);
            pak_step_sum_destroy(&bins[i]);
        }
    history->count = (history->count + 1) / 2;
    history->width *= 2;
    history->full_bytes = 0;
    for (size_t i = 0; ok && i + 1 < history->count; i++)
        ok = measure(history, i, &history->full_bytes);
    return ok;
}

static bool begin_bin(struct pak_step_history *history)
{
    if (history->count == history->capacity) {
        size_t const capacity = 2 * history->capacity + FEWEST_STEPS_IN_FILE;
        struct pak_step_sum *const bins = realloc(history->bins, capacity * sizeof *bins);
        if (!bins)
            return false;
        history->bins = bins;
        history->capacity = capacity;
    }
    history->bins[history->count++] = (struct pak_step_sum){0};
    return true;
}

/* Sees to it that the last bin can take a step. */
static bool make_room(struct pak_step_history *history, uint64_t allowed)
{
    if (history->count == 0) {
        history->width = 1;
        return begin_bin(history);
    }
    while (history->bins[history->count - 1].count == history->width) {
        if (!measure(history, history->count - 1, &history->full_bytes))
            return false;
        bool const fits =
            history->full_bytes + history->largest_bytes <= own_room(history, allowed);
        if (!(fits ? begin_bin(history) : merge_pairs(history)))
            return false;
    }
    return true;
}

bool pak_step_history_add(struct pak_step_history *history, struct pak_step_sum const *step,
                          uint64_t allowed)
{
    return make_room(history, allowed) &&
           pak_step_sum_add(&history->bins[history->count - 1], step);
}

bool pak_step_history_put(struct pak_step_history *history, struct pak_step_text *text)
{
    for (size_t i = 0; i < history->count; i++) {
        size_t const before = text->length;
        if (!pak_step_text_add(text, &history->bins[i], true))
            return false;
        history->largest_bytes = larger(history->largest_bytes, text->length - before);
    }
    return true;
}

void pak_step_history_destroy(struct pak_step_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        pak_step_sum_destroy(&history->bins[i]);
    free(history->bins);
    free(history->scratch.bytes);
}
