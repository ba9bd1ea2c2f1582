/* The work that pak, its baselines and its peers are all given. */
#ifndef PAK_BENCH_WORKLOAD_H
#define PAK_BENCH_WORKLOAD_H

#include <pak.h>

/* ---- Timers: nest n is the timers n, n + 33 and n + 66, which makes 300 call paths ---- */

enum {
    WORKLOAD_TIMERS = 100,
    WORKLOAD_DEPTH = 3,
    WORKLOAD_SWEEPS = 40, /* over all nests, in one round */
    WORKLOAD_PAIRS = WORKLOAD_SWEEPS * WORKLOAD_TIMERS * WORKLOAD_DEPTH
};

#define WORKLOAD_TIMER_PREFIX "timer_"

struct workload_timer {
    char name[12];
    int id; /* whatever the tool under test calls it */
};

struct workload_nests {
    struct workload_timer timers[WORKLOAD_TIMERS][WORKLOAD_DEPTH];
};

/* identify, which may be NULL, gives the id of a name, and is asked more than once for each. */
void workload_make_nests(struct workload_nests *nests, int (*identify)(void *, char const *),
                         void *tool);

/* One round. Always inlined, so that start and stop become direct calls as in a model. */
__attribute__((always_inline)) static inline void
workload_run_nests(struct workload_nests *nests, void (*start)(void *, struct workload_timer *),
                   void (*stop)(void *, struct workload_timer *), void *tool)
{
    for (int sweep = 0; sweep < WORKLOAD_SWEEPS; sweep++) {
        for (int n = 0; n < WORKLOAD_TIMERS; n++) {
            struct workload_timer *nest = nests->timers[n];
            start(tool, &nest[0]);
            start(tool, &nest[1]);
            start(tool, &nest[2]);
            stop(tool, &nest[2]);
            stop(tool, &nest[1]);
            stop(tool, &nest[0]);
        }
    }
}

/* The two above, for pak's timers. */
void workload_register_timers(struct pak *pak, struct workload_nests *nests);
void workload_run_timers(struct pak *pak, struct workload_nests *nests);

/* ---- Events: puts of eight fields in turn, each with a date that was never seen before ---- */

enum {
    WORKLOAD_EVENTS = 4096, /* in one round: as many as a default ring holds */
    WORKLOAD_FIELDS = 8,
    WORKLOAD_PUT_IDX = 0
};

#define WORKLOAD_COMPONENT "atmosphere"
#define WORKLOAD_GRID "icon_r2b6"

extern char const *const workload_fields[WORKLOAD_FIELDS];

struct workload_dates {
    char text[WORKLOAD_EVENTS][sizeof "2000-01-01T00:00:00"];
    long seconds; /* of model time, used up so far */
};

void workload_next_dates(struct workload_dates *dates);

static inline char const *workload_field(long event)
{
    return workload_fields[(unsigned long)event % WORKLOAD_FIELDS];
}

static inline int workload_start_event(struct pak *pak, struct workload_dates const *dates,
                                       long event)
{
    return pak_trace_start_ex(pak, workload_field(event), WORKLOAD_COMPONENT, WORKLOAD_GRID,
                              PAK_EVENT_TYPE_PUT, WORKLOAD_PUT_IDX, dates->text[event],
                              PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
}

/* count is at most WORKLOAD_EVENTS. */
void workload_run_events(struct pak *pak, struct workload_dates const *dates, long count);

/* A one-process pak that writes below the current directory, with no size limit and otherwise
 * default settings. write_mode NULL leaves tracing off. */
struct pak *workload_new_pak(char const *write_mode);

/* The same with one more setting. */
struct pak *workload_new_pak_with(char const *write_mode, char const *variable, char const *value);

#endif
