/* Measures what a call costs in this process, by making some on a pak that nothing else sees. */
#include "api/object.h"

#include "format/escape.h"

#include <stdlib.h>

enum { BATCHES = 8, CALLS_PER_BATCH = 32 };

static struct pak_costs costs;

/* The quickest batch has met no interrupt, and no page that was new. */
static pak_ns_t time_calls(struct pak *pak)
{
    static char const name[] = "overhead";
    pak_ns_t least = PAK_FOREVER;
    for (int batch = 0; batch < BATCHES; batch++) {
        pak_ns_t const began = pak_clock_now_ns();
        for (int call = 0; call < CALLS_PER_BATCH; call++)
            if (pak_begin(pak, name) < 0 || pak_end(pak, name) < 0)
                return 0;
        least = pak_ns_min(least, pak_clock_now_ns() - began);
    }
    return least / CALLS_PER_BATCH;
}

/* A timer that has run stays traced or not, so the traced one runs within another. */
static void measure_on(struct pak *pak)
{
    pak->serial = pak->recorder->serial;
    pak->recorder->options.capacity = CALLS_PER_BATCH;
    pak->recorder->options.traces_timers = true;
    pak_ns_t const timer = time_calls(pak);
    pak->is_tracing = true;
    pak_ns_t const event = timer > 0 && pak_begin(pak, "traced") == 0 ? time_calls(pak) : 0;
    if (event > 0)
        costs = (struct pak_costs){.timer = timer, .event = event};
}

static void measure(void)
{
    struct pak *const pak = calloc(1, sizeof *pak);
    if (pak && (pak->recorder = pak_recorder_new(pak_put_cell))) {
        measure_on(pak);
        pak_recorder_delete(pak->recorder);
    }
    free(pak);
}

struct pak_costs pak_measure_costs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return costs;
}
