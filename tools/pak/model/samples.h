/* A run's samples: the CPU time of each function in each component, with its spread over the ranks.
 * Add the processes one by one, then finish. Times are seconds. */
#ifndef PAK_MODEL_SAMPLES_H
#define PAK_MODEL_SAMPLES_H

#include "model/processes.h"
#include "model/sample_tree.h"
#include "util/spread.h"

/* Over all of a component's sampled ranks, also those that have no sample in the function. */
struct pak_function_times {
    struct pak_sampled_function const *function;
    struct pak_spread self;
    struct pak_spread total; /* with the functions that it calls */
};

struct pak_sampled_component {
    char const *name;
    int64_t hertz;             /* the highest of its ranks; 0 if unknown */
    int64_t count;             /* of samples */
    struct pak_spread sampled; /* the sum of the functions' self times; counts the ranks */

    /* These are sums over the ranks. */
    double lost;            /* sampled, but not in a rank's tree */
    double unsampled;       /* the rest of the processes' CPU time */
    double without_callers; /* the part of `sampled` whose stacks lack their outer frames */

    struct pak_function_times *functions; /* most self time first */
    size_t function_count;
};

/* A zeroed struct is empty. It does not need the run to last. */
struct pak_samples {
    struct pak_sampled_functions functions;
    struct pak_sample_tree latest; /* of the process that was added last */

    /* These are complete once it is finished. */
    struct pak_sampled_component *components; /* none if no rank was sampled */
    size_t component_count;
    char const **notes; /* what the figures lack, and why, as sentences with users' text in them */
    size_t note_count;

    struct pak_samples_tally *tally;
};

bool pak_process_is_sampled(struct pak_process const *process);

/* The snapshots need PAK_READ_SAMPLES. */
void pak_samples_add(struct pak_samples *samples, struct pak_process const *process);
void pak_samples_finish(struct pak_samples *samples);
void pak_samples_free(struct pak_samples *samples);

/* The CPU time of the component's sampled ranks, since their sampling began. */
static inline double pak_sampled_cpu(struct pak_sampled_component const *component)
{
    return component->sampled.sum + component->lost + component->unsampled;
}

#endif
