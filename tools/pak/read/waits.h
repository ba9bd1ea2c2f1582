/* The waits of one bin of a history; record/waits.h has the kinds. */
#ifndef PAK_READ_WAITS_H
#define PAK_READ_WAITS_H

#include "format/wait_text.h"
#include "read/row.h"

/* Members that do not apply are 0. */
struct pak_read_wait {
    pak_ns_t time;
    union {
        int64_t comm;
        char const *field; /* pooled */
        struct {
            int32_t lowest, highest;
        };
    };
    int16_t put_idx; /* negative if not given */
    uint8_t type;
    uint8_t kind; /* an enum pak_awaited_kind, but never PAK_AWAITED_NOTHING */
};

/* The list is not pooled, since no two are alike and the pool would keep those of all ranks. */
struct pak_read_waits {
    size_t count;
    pak_ns_t rest; /* also those of an unknown kind, and those that find no room */
    struct pak_read_wait items[PAK_WAITS_WRITTEN];
};

#endif
