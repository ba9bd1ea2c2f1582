#include "record/waits.h"

static void add_to_rest(struct pak_waits *waits, struct pak_wait wait)
{
    if (wait.on.kind != PAK_AWAITED_ANSWERER)
        waits->rest += wait.time;
}

void pak_waits_add(struct pak_waits *waits, struct pak_awaited on, pak_ns_t time)
{
    if (time <= 0 || on.kind == PAK_AWAITED_NOTHING)
        return;
    struct pak_wait *shortest = waits->items;
    for (struct pak_wait *wait = waits->items; wait < waits->items + waits->count; wait++) {
        if (pak_awaited_equals(wait->on, on)) {
            wait->time += time;
            return;
        }
        shortest = wait->time < shortest->time ? wait : shortest;
    }
    struct pak_wait const added = {on, time};
    if (waits->count < PAK_WAITS_KEPT) {
        waits->items[waits->count++] = added;
    } else if (shortest->time < time) {
        add_to_rest(waits, *shortest);
        *shortest = added;
    } else {
        add_to_rest(waits, added);
    }
}

void pak_waits_add_all(struct pak_waits *waits, struct pak_waits const *more)
{
    waits->rest += more->rest;
    for (size_t i = 0; i < more->count; i++)
        pak_waits_add(waits, more->items[i].on, more->items[i].time);
}

void pak_waits_trim(struct pak_waits *waits, size_t count, pak_ns_t shortest)
{
    /* This is an insertion sort, since qsort may allocate. */
    for (size_t i = 1; i < waits->count; i++) {
        struct pak_wait const wait = waits->items[i];
        size_t place = i;
        for (; place > 0 && waits->items[place - 1].time < wait.time; place--)
            waits->items[place] = waits->items[place - 1];
        waits->items[place] = wait;
    }
    while (waits->count > count ||
           (waits->count > 0 && waits->items[waits->count - 1].time < shortest))
        add_to_rest(waits, waits->items[--waits->count]);
}
