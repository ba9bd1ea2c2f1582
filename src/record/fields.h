/* One thread's exact totals per exchanged field, which outlive dropped rows. */
#ifndef PAK_RECORD_FIELDS_H
#define PAK_RECORD_FIELDS_H

#include "record/event.h"

enum { PAK_MAX_FIELDS = 8192, PAK_MAX_FIELD_TARGET = 255, PAK_FIELD_BUCKETS = 512 };

/* What tells one kind of event from another. */
struct pak_label {
    struct pak_name const *name;
    struct pak_name const *component;
    struct pak_name const *grid;
    int type;
    int put_idx;
};

struct pak_field_totals {
    uint64_t calls;
    uint64_t transfers;
    pak_ticks_t ticks;
    pak_ticks_t longest;
    union pak_date last_date;

    /* These are of the calls that moved no data. */
    pak_ticks_t local_ticks;
    uint64_t last_local_call; /* its number, from 1 */
    union pak_date last_local_date;
};

struct pak_field {
    _Atomic uint64_t version; /* a sequence lock over the totals */
    struct pak_field_totals totals;
    struct pak_label label;
    struct pak_field *next_in_bucket;
    _Atomic(struct pak_field *) next; /* in order of first use */
};

struct pak_fields {
    _Atomic(struct pak_field *) first;
    struct pak_field *last;
    int count;
    struct pak_field *buckets[PAK_FIELD_BUCKETS];
};

/* Creates the field on first use. NULL past PAK_MAX_FIELDS, or without memory. */
struct pak_field *pak_fields_get(struct pak_fields *fields, struct pak_label label);
void pak_fields_destroy(struct pak_fields *fields);

PAK_INLINE void pak_field_count(struct pak_field *field, struct pak_event const *event,
                                pak_ticks_t duration)
{
    struct pak_field_totals *const totals = &field->totals;
    pak_sequence_begin_change(&field->version);
    totals->calls++;
    totals->ticks += duration;
    totals->longest = duration > totals->longest ? duration : totals->longest;
    union pak_date *date = &totals->last_date;
    if (pak_action_moves_data(event->core.action)) {
        totals->transfers++;
    } else {
        totals->local_ticks += duration;
        totals->last_local_call = totals->calls;
        date = &totals->last_local_date;
    }
    if (event->core.flags & PAK_EVENT_HAS_DATE)
        pak_date_copy(date, &event->date);
    pak_sequence_end_change(&field->version);
}

/* Any thread or handler may call this. The dates are left out if they keep changing. */
struct pak_field_totals pak_field_sample(struct pak_field *field);

#endif
