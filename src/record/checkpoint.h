/* A thread's largest running totals at one time. The library writes these, and the tool reads them.
 */
#ifndef PAK_RECORD_CHECKPOINT_H
#define PAK_RECORD_CHECKPOINT_H

#include "base/nanoseconds.h"

#include <stddef.h>

/* Each list has up to so many, the largest first. One more timer may follow. */
enum { PAK_LEADING_TIMERS = 4, PAK_LEADING_BEFORE = 3, PAK_LEADING_SITES = 2 };
enum { PAK_LEADING_TOTALS = PAK_LEADING_TIMERS + 1 };

struct pak_running_total {
    int64_t number; /* of the call path or the site */
    int64_t calls;
    pak_ns_t time;
};

struct pak_leading_totals {
    size_t count;
    struct pak_running_total items[PAK_LEADING_TOTALS];
};

/* NULL if that one is not among them. */
static inline struct pak_running_total const *
pak_leading_total(struct pak_leading_totals const *list, int64_t number)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].number == number)
            return &list->items[i];
    return NULL;
}

struct pak_checkpoint {
    int64_t number; /* in its file */
    pak_ns_t time;
    int64_t steps;
    pak_ns_t waited;                  /* in MPI, or in exchanges */
    struct pak_leading_totals timers; /* their own work */
    struct pak_leading_totals before; /* the work that leads up to a site */
    struct pak_leading_totals sites;  /* the time in its calls */
};

#endif
