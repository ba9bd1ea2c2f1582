#include "analysis/balance/causes/finders.h"

#include "util/memory.h"
#include "util/text.h"

void find_memory_growth(struct inquiry *inquiry, struct workloads const *component)
{
    struct workload const *const end = component->ranks + component->count;
    struct workload const *fastest = component->ranks;
    for (struct workload const *rank = component->ranks; rank < end; rank++)
        fastest = rank->memory.rate > fastest->memory.rate ? rank : fastest;
    if (fastest->memory.rate <= 0)
        return;
    struct summary_cause *const cause = cause_new(component);
    for (struct workload const *rank = component->ranks; rank < end; rank++)
        if (rank->memory.rate > 0)
            cause_add_rank(cause, rank);
    cause->bytes_per_second = fastest->memory.rate;
    cause->since = fastest->memory.since;
    cause->advice = "A longer run may run out of memory. Look for what each step allocates and "
                    "never frees, such as MPI requests and datatypes.";
    cause_state(
        inquiry, "memory", cause,
        pak_format("Memory: %s %s growing%s %s.", cause_ranks(inquiry, cause),
                   cause_by_count(cause, "keeps", "keep"),
                   cause_by_count(cause, "", pak_phrase(", the fastest (%d)", fastest->rank)),
                   pak_memory_growth_phrase(&fastest->memory)));
}
