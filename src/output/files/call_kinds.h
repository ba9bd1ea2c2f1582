/* Estimates the waiting in calls that a measurement has not seen, as the ring had overwritten them
 * or they were too many to read. The totals give the exact time of each kind of call, which is an
 * MPI function or a field, and that is divided as the kind's calls that were seen lately.
 * Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_CALL_KINDS_H
#define PAK_OUTPUT_FILES_CALL_KINDS_H

#include "record/recorder.h"
#include "record/waits.h"

enum { PAK_MAX_CALL_KINDS = 512 };

struct pak_call_kind {
    struct pak_awaited key; /* as for a field, or with PAK_EVENT_TYPE_MPI and the function's name */
    pak_ticks_t earlier_total;
    bool polls; /* its totals lack the time between the polls, and so are of no use */
    bool computes_between_polls;

    /* These belong to the measurement under way. */
    pak_ticks_t total; /* open calls included */
    pak_ns_t seen;
    bool has_new_sample;

    /* Of so much time in unseen calls, so much is taken to be waiting. */
    pak_ns_t sampled_time;
    struct pak_waits sampled_waits;
};

/* A zeroed struct is empty. */
struct pak_call_kinds {
    size_t count;
    uint16_t slots[2 * PAK_MAX_CALL_KINDS]; /* a hash table of indexes plus 1 */
    struct pak_call_kind items[PAK_MAX_CALL_KINDS];
};

static inline struct pak_awaited pak_call_kind_key(int type, struct pak_name const *name,
                                                   int put_idx)
{
    bool const is_totalled = put_idx >= 0 && put_idx <= PAK_MAX_FIELD_TARGET;
    struct pak_awaited key = {.put_idx = (int16_t)(is_totalled ? put_idx : -1),
                              .type = (uint8_t)type,
                              .kind = PAK_AWAITED_FIELD};
    key.name = name;
    return key;
}

/* Creates the kind on first use. NULL if there is no room. */
struct pak_call_kind *pak_call_kinds_get(struct pak_call_kinds *kinds, struct pak_awaited key);

/* Notes that a seen call stands for `time` in unseen ones, of which `waiting` was for `on`. */
void pak_call_kind_sample(struct pak_call_kind *kind, pak_ns_t time, struct pak_awaited on,
                          pak_ns_t waiting);

/* Adds the thread's finished calls to each `total`. */
void pak_call_kinds_add_totals(struct pak_call_kinds *kinds, struct pak_recorder *recorder,
                               struct pak_thread *thread);

/* Ends a measurement that left `unseen` time unread, over all threads, and adds the estimate. */
void pak_call_kinds_estimate(struct pak_call_kinds *kinds, pak_ns_t unseen,
                             struct pak_waits *waits);

#endif
