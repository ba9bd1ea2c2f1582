/* Each thread's ranges that a handler has open. pak's timers and events may end in any order, and
 * a handler's ranges nest. So those within the one that ends are ended too, and begun again:
 *
 *     timers   [ a      ]          ranges   [ a      ]
 *                   [ b      ]                   [ b ][ b ]
 *
 * These calls leave errno alone. */
#ifndef PAK_HANDLERS_RANGES_H
#define PAK_HANDLERS_RANGES_H

#include "handlers/handler.h"

#include <stdbool.h>
#include <stdint.h>

struct pak_range_key {
    uint64_t pak; /* its serial */
    bool is_timer;
    int number; /* a timer's index or an event's handle */
};

/* The title is "TYPE name", or with an empty type just the name. Returns 0 or a PAK_ERR_ value. */
int pak_range_begin(struct pak_handler const *handler, struct pak_range_key key, char const *type,
                    char const *name);

/* Ends the thread's latest range with that key. Returns false if there is none. */
bool pak_range_end(struct pak_range_key key);

/* Ends what the thread has left open of one pak. */
void pak_ranges_end_all(uint64_t pak);

#endif
