/* Seconds of waiting, by what was waited on. A rank does not know the components of other ranks,
 * so it names fields, ranks and communicators, and the tool names the component. A list keeps its
 * longest waits, and the others as one sum. All of it is async-signal-safe. */
#ifndef PAK_RECORD_WAITS_H
#define PAK_RECORD_WAITS_H

#include "base/nanoseconds.h"
#include "record/names.h"

enum pak_awaited_kind {
    PAK_AWAITED_NOTHING,
    PAK_AWAITED_FIELD,
    PAK_AWAITED_RANKS,
    PAK_AWAITED_COMM,
    /* These two are open calls, for which it is not yet known who will end them. */
    PAK_AWAITED_ANY_OF_RANKS,
    PAK_AWAITED_ANY_OF_COMM,
    PAK_AWAITED_ANSWERER, /* no further waiting: the ranks that ended so much of those */
    PAK_AWAITED_KIND_COUNT
};

static inline bool pak_awaits_any(int kind)
{
    return kind == PAK_AWAITED_ANY_OF_RANKS || kind == PAK_AWAITED_ANY_OF_COMM;
}

static inline bool pak_awaited_has_comm(int kind)
{
    return kind == PAK_AWAITED_COMM || kind == PAK_AWAITED_ANY_OF_COMM;
}

static inline bool pak_awaited_has_ranks(int kind)
{
    return kind == PAK_AWAITED_RANKS || kind == PAK_AWAITED_ANY_OF_RANKS ||
           kind == PAK_AWAITED_ANSWERER;
}

/* Members that do not apply are 0. */
struct pak_awaited {
    union {
        int64_t comm;
        struct pak_name const *name;
        struct {
            int32_t lowest, highest; /* world ranks */
        };
    };
    int16_t put_idx; /* negative if not given */
    uint8_t type;    /* of the field's event */
    uint8_t kind;
};

static inline bool pak_awaited_equals(struct pak_awaited a, struct pak_awaited b)
{
    return a.comm == b.comm && a.kind == b.kind && a.type == b.type && a.put_idx == b.put_idx;
}

struct pak_wait {
    struct pak_awaited on;
    pak_ns_t time;
};

enum { PAK_WAITS_KEPT = 16 };

/* A zeroed struct is empty. */
struct pak_waits {
    size_t count;
    pak_ns_t rest;
    struct pak_wait items[PAK_WAITS_KEPT];
};

void pak_waits_add(struct pak_waits *waits, struct pak_awaited on, pak_ns_t time);
void pak_waits_add_all(struct pak_waits *waits, struct pak_waits const *more);

/* Sorts the waits, longest first, and leaves at most `count`, none of them below `shortest`. */
void pak_waits_trim(struct pak_waits *waits, size_t count, pak_ns_t shortest);

#endif
