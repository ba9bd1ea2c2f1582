/* An event, as it lies among the open events and in the ring. */
#ifndef PAK_RECORD_EVENT_H
#define PAK_RECORD_EVENT_H

#include "record/clock.h"
#include "record/mpi_details.h"
#include "record/names.h"
#include "record/sequence_lock.h"

/* The public types, then those that only pak itself records. */
enum {
    PAK_EVENT_TYPE_COUNT = PAK_EVENT_TYPE_WAIT + 1,
    PAK_EVENT_TYPE_MPI = PAK_EVENT_TYPE_COUNT,
    PAK_EVENT_TYPE_MESSAGE,
    PAK_EVENT_TYPE_STEP,
    PAK_ROW_TYPE_COUNT
};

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
    PAK_EVENT_HAS_MPI = 2,
    PAK_EVENT_IN_NS = 4 /* start and end are CLOCK_MONOTONIC nanoseconds already */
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
    union {
        union pak_date date;        /* with PAK_EVENT_HAS_DATE */
        struct pak_mpi_details mpi; /* with PAK_EVENT_HAS_MPI */
    };
};

_Static_assert(sizeof(struct pak_event) == 128, "an event is two cache lines");

/* Converts the event's start or end to CLOCK_MONOTONIC. */
PAK_INLINE pak_ns_t pak_event_time(struct pak_event const *event, pak_ticks_t ticks)
{
    bool const in_ns = event->core.flags & PAK_EVENT_IN_NS;
    return PAK_UNLIKELY(in_ns) ? (pak_ns_t)ticks : pak_clock_to_ns(ticks);
}

static inline bool pak_event_type_is_setup(int type)
{
    return type <= PAK_EVENT_TYPE_FINALIZE;
}

static inline bool pak_event_type_is_exchange(int type)
{
    return !pak_event_type_is_setup(type) && type != PAK_EVENT_TYPE_REGION &&
           type < PAK_EVENT_TYPE_COUNT;
}

/* Time in these is waiting for the field's other end. */
static inline bool pak_event_type_waits(int type)
{
    return pak_event_type_is_exchange(type) && type != PAK_EVENT_TYPE_UPDATE;
}

PAK_INLINE bool pak_action_moves_data(int action)
{
    return action != PAK_ACTION_NONE && action != PAK_ACTION_REDUCTION &&
           action != PAK_ACTION_OUT_OF_BOUND;
}

PAK_INLINE void pak_date_copy(union pak_date *to, union pak_date const *from)
{
    if (PAK_LIKELY(from->copied.length < sizeof *to / 2))
        memcpy(to, from, sizeof *to / 2);
    else
        *to = *from;
}

static inline char const *pak_date_text(union pak_date const *date, size_t *length)
{
    bool const interned = date->copied.length == PAK_DATE_INTERNED;
    *length = interned ? date->interned.name->length : date->copied.length;
    return interned ? date->interned.name->text : date->copied.text;
}

static inline void pak_event_copy_racing(struct pak_event *to, struct pak_event const *from)
{
    pak_copy_racing(&to->core, &from->core, sizeof to->core);
    if (to->core.flags & (PAK_EVENT_HAS_DATE | PAK_EVENT_HAS_MPI))
        pak_copy_racing(&to->date, &from->date, sizeof to->date);
}

#endif
