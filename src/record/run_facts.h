/* What the model says about its run: metadata and time steps. Writers take turns under the
 * lock; the helper thread and signal handlers read through sequence locks. */
#ifndef PAK_RECORD_RUN_FACTS_H
#define PAK_RECORD_RUN_FACTS_H

#include "record/calendar.h"
#include "record/event.h"

#define PAK_CALENDAR_KEY "calendar"

enum { PAK_METADATA_VALUE_BYTES = PAK_MAX_NAME_BYTES + 16 };

struct pak_metadata_entry {
    struct pak_name const *key;
    _Atomic(struct pak_metadata_entry *) next;
    _Atomic uint64_t version;
    char value[PAK_METADATA_VALUE_BYTES]; /* in place, so that changing it grows nothing */
};

/* The model's speed is taken between the first and the last step that had a date. */
struct pak_step_summary {
    _Alignas(16) uint64_t count;
    pak_ns_t last; /* when the latest step ended */
    pak_ns_t wall_time;
    struct pak_model_time model_time;
    int cores;
};

struct pak_run_facts {
    pthread_mutex_t lock;
    _Atomic(struct pak_metadata_entry *) first_metadata;
    _Atomic uint64_t steps_version;
    struct pak_step_summary steps;
    struct pak_calendar_guess guess;
    pak_ns_t first_dated_step;
    int declared_calendar;
};

void pak_run_facts_init(struct pak_run_facts *facts);
void pak_run_facts_destroy(struct pak_run_facts *facts);

/* Returns 1 if that changed anything, 0 if not, or an error. */
int pak_run_facts_set(struct pak_run_facts *facts, struct pak_name const *key, char const *value);

/* Returns the step's number, from 1. `date` may be NULL. */
uint64_t pak_run_facts_add_step(struct pak_run_facts *facts, struct pak_model_date const *date,
                                pak_ns_t now);

#define PAK_FOR_EACH_METADATA(entry, facts)                                                        \
    for (struct pak_metadata_entry * (entry) = PAK_ACQUIRE((facts)->first_metadata); (entry);      \
         (entry) = PAK_ACQUIRE((entry)->next))

/* Both are async-signal-safe, and give an empty result rather than a torn one. */
char const *pak_metadata_value(struct pak_metadata_entry *entry,
                               char value[PAK_METADATA_VALUE_BYTES]);
struct pak_step_summary pak_run_facts_steps(struct pak_run_facts *facts);

#endif
