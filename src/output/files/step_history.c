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

/* A packed bin is a struct pak_step_sum, then its timers, then its date. */
static size_t packed_size(struct pak_step_sum const *bin)
{
    size_t const size =
        sizeof *bin + bin->timer_count * sizeof *bin->timers + strlen(bin->datetime);
    return size - size % _Alignof(struct pak_step_sum) + _Alignof(struct pak_step_sum);
}

/* Returns a view of the bin at `*offset`, and moves that past it. */
static struct pak_step_sum unpack(struct pak_step_history const *history, size_t *offset)
{
    struct pak_step_sum *const packed = (void *)(history->packed + *offset);
    struct pak_step_sum bin = *packed;
    bin.timers = (void *)(packed + 1);
    bin.datetime = (char *)(bin.timers + bin.timer_count);
    *offset += packed_size(&bin);
    return bin;
}

static bool put_bin(struct pak_step_history *history, struct pak_step_sum const *bin,
                    struct pak_step_text *text)
{
    size_t const before = text->length;
    bool const ok = pak_step_text_add(text, bin, true);
    history->largest_bytes = larger(history->largest_bytes, text->length - before);
    return ok;
}

/* Moves the open bin to the end of the packed ones, where there must be room. */
static bool pack(struct pak_step_history *history)
{
    struct pak_step_sum *const bin = &history->open;
    char *const at = history->packed + history->packed_bytes;
    size_t const timer_bytes = bin->timer_count * sizeof *bin->timers;
    memcpy(at, bin, sizeof *bin);
    if (timer_bytes > 0)
        memcpy(at + sizeof *bin, bin->timers, timer_bytes);
    memcpy(at + sizeof *bin + timer_bytes, bin->datetime, strlen(bin->datetime) + 1);
    history->packed_bytes += packed_size(bin);

    history->scratch.length = 0;
    bool const ok = put_bin(history, bin, &history->scratch);
    history->full_bytes += history->scratch.length;
    pak_step_sum_clear(bin);
    return ok;
}

/* A sum is no larger than its parts, so it fits in their place. An odd last bin stays open. */
static bool merge_pairs(struct pak_step_history *history)
{
    size_t const end = history->packed_bytes;
    history->packed_bytes = history->full_bytes = 0;
    history->width *= 2;
    for (size_t offset = 0; offset < end;) {
        struct pak_step_sum const bin = unpack(history, &offset);
        if (!pak_step_sum_add(&history->open, &bin) ||
            (history->open.count == history->width && !pack(history)))
            return false;
    }
    return true;
}

/* The block is taken whole, so that steps allocate nothing; its pages stay untouched until used. A
 * packed bin takes at most three times its rows. */
static bool reserve(struct pak_step_history *history, uint64_t room)
{
    size_t const needed = history->packed_bytes + packed_size(&history->open);
    if (needed <= history->capacity)
        return true;
    size_t const capacity = larger(3 * room, 2 * needed);
    char *const packed = realloc(history->packed, capacity);
    if (!packed)
        return false;
    history->packed = packed;
    history->capacity = capacity;
    return true;
}

bool pak_step_history_add(struct pak_step_history *history, struct pak_step_sum const *step,
                          uint64_t allowed)
{
    history->width = larger(history->width, 1);
    bool ok = pak_step_sum_add(&history->open, step);
    if (!ok || history->open.count < history->width)
        return ok;
    ok = reserve(history, own_room(history, allowed)) && pack(history);
    while (ok && history->open.count == 0 &&
           history->full_bytes + history->largest_bytes > own_room(history, allowed))
        ok = merge_pairs(history);
    return ok;
}

bool pak_step_history_put(struct pak_step_history *history, struct pak_step_text *text)
{
    for (size_t offset = 0; offset < history->packed_bytes;) {
        struct pak_step_sum const bin = unpack(history, &offset);
        if (!put_bin(history, &bin, text))
            return false;
    }
    return history->open.count == 0 || put_bin(history, &history->open, text);
}

void pak_step_history_destroy(struct pak_step_history *history)
{
    pak_step_sum_destroy(&history->open);
    free(history->packed);
    free(history->scratch.bytes);
}
