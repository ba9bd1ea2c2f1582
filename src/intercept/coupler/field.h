/* The fields that this process has defined with a coupler, their couplings, and the events of their
 * puts and gets. Like the couplers, it expects one thread to define them, and one at a time to use
 * each. */
#ifndef PAK_INTERCEPT_COUPLER_FIELD_H
#define PAK_INTERCEPT_COUPLER_FIELD_H

#include "api/object.h"
#include "format/number.h"
#include "intercept/coupler/adapter.h"

enum { PAK_MAX_COUPLER_ID = 65535, PAK_MAX_PUT_TARGETS = 16 };

/* When a put goes to one of its targets: at the times before `end` that, with the lag added, are a
 * multiple of the period. The unit is the adapter's. */
struct pak_schedule {
    int64_t period; /* 0 if unknown */
    int64_t lag;
    int64_t end;    /* 0 if unknown */
    int64_t months; /* of a period that has no fixed length, or 0 */
};

struct pak_put_target {
    struct pak_schedule schedule;
    int handle; /* of its event in the call under way */
};

struct pak_coupler_field {
    struct pak_label label; /* an empty component is the rank's */
    struct pak_event_memo memo;

    /* The adapter sets these before each call. */
    int64_t time;
    int64_t month; /* since the start, or -1 between whole ones; only for a schedule of months */
    union pak_date date;          /* followed by a NUL */
    char slack[PAK_FORMAT_SLACK]; /* for the writers of numbers */

    int target_count;
    struct pak_put_target targets[PAK_MAX_PUT_TARGETS];
};

/* Returns a zeroed field of `bytes`, so that an adapter may add members after it, or NULL if
 * nothing is traced. The component is NULL for the rank's. */
struct pak_coupler_field *pak_coupler_field_define(struct pak_adapter *adapter, int id,
                                                   size_t bytes, char const *name,
                                                   char const *component);

/* Returns NULL if there is no such field. */
PAK_INLINE struct pak_coupler_field *pak_coupler_field(struct pak_adapter const *adapter, int id)
{
    return id >= 0 && id < adapter->field_limit ? adapter->fields[id] : NULL;
}

/* One of a field's couplings. The texts are for the reader, and may be NULL. */
struct pak_field_coupling {
    bool is_source;
    int entry;
    char const *far_component;
    char const *far_field;
    char const *period;
    char const *source_lag;
    char const *target_lag;
    struct pak_schedule schedule; /* of a source */
};

void pak_coupler_field_connect(struct pak_coupler_field *field,
                               struct pak_field_coupling const *coupling);

PAK_INLINE bool pak_target_is_due(struct pak_coupler_field const *field, int target)
{
    struct pak_schedule const *const schedule = &field->targets[target].schedule;
    if (schedule->months > 0)
        return field->month >= 0 && field->month % schedule->months == 0;
    int64_t const date = field->time + schedule->lag;
    return (schedule->period <= 0 || date % schedule->period == 0) &&
           (schedule->end <= 0 || date < schedule->end);
}

/* The events of one call. A put has one for each target that is due, since the Nth transfer to each
 * is to be its Nth get. */
struct pak_exchange {
    struct pak *pak; /* NULL if nothing is recorded */
    struct pak_coupler_field *field;
    int handle;
    bool is_for_each_target;
};

/* The field may be NULL. */
struct pak_exchange pak_exchange_begin(struct pak_coupler_field *field, pak_event_type_t type);
void pak_exchange_end(struct pak_exchange const *exchange, int action);

/* Records a transfer to one target, which the coupler has made by itself. */
void pak_exchange_note_put(struct pak_coupler_field *field, int target, int action);

#endif
