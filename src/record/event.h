/* An event, as it lies among the open events and in the ring. */
#ifndef PAK_RECORD_EVENT_H
#define PAK_RECORD_EVENT_H

#include "record/clock.h"
#include "record/names.h"

enum { PAK_EVENT_TYPE_COUNT = PAK_EVENT_TYPE_WAIT + 1 };

/* Dates change on every call, so they are copied, not interned. Only one too long
 * for any ISO 8601 date is kept as a name. */
enum { PAK_DATE_BYTES = 63, PAK_DATE_INTERNED = 255 };

union pak_date {
    struct {
        uint8_t length; /* or PAK_DATE_INTERNED */
        char text[PAK_DATE_BYTES];
    } copied;
    struct {
        uint8_t length;
        struct pak_name const *name;
    } interned;
};

enum {
    PAK_EVENT_HAS_DATE = 1,
    PAK_EVENT_IN_NS = 2 /* start and end are CLOCK_MONOTONIC nanoseconds already */
};

/* One cache line, which is all that a timer's event touches. */
struct pak_event_core {
    pak_ticks_t start;
    pak_ticks_t end;
    uint64_t id;
    struct pak_name const *name;
    struct pak_name const *component; /* empty: the rank's */
    struct pak_name const *grid;
    int32_t put_idx;
    int32_t action;
    uint32_t thread;
    uint16_t depth;
    uint8_t type;
    uint8_t flags;
};

struct pak_event {
    struct pak_event_core core;
    union pak_date date; /* with PAK_EVENT_HAS_DATE */
};

_Static_assert(sizeof(struct pak_event) == 128, "an event is two cache lines");

static inline bool pak_event_type_is_setup(int type)
{
    return type <= PAK_EVENT_TYPE_FINALIZE;
}

static inline bool pak_event_type_is_exchange(int type)
{
    return !pak_event_type_is_setup(type) && type != PAK_EVENT_TYPE_REGION;
}

PAK_INLINE bool pak_action_moves_data(int action)
{
    return action != PAK_ACTION_NONE && action != PAK_ACTION_REDUCTION &&
           action != PAK_ACTION_OUT_OF_BOUND;
}

static inline char const *pak_date_text(union pak_date const *date, size_t *length)
{
    bool const interned = date->copied.length == PAK_DATE_INTERNED;
    *length = interned ? date->interned.name->length : date->copied.length;
    return interned ? date->interned.name->text : date->copied.text;
}

/* Copies words that their owner may be rewriting, as the reader of a sequence lock
 * does. The caller checks afterwards whether the copy is good. */
__attribute__((no_sanitize("thread"))) static inline void
pak_copy_racing(void *to, void const *from, size_t bytes)
{
    typedef uint64_t chunk __attribute__((vector_size(16), aligned(8), may_alias));
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof(chunk); i++)
        ((chunk *)to)[i] = ((chunk const volatile *)from)[i];
}

static inline void pak_event_copy_racing(struct pak_event *to, struct pak_event const *from)
{
    pak_copy_racing(&to->core, &from->core, sizeof to->core);
    if (to->core.flags & PAK_EVENT_HAS_DATE)
        pak_copy_racing(&to->date, &from->date, sizeof to->date);
}

#endif
