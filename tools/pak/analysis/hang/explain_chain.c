/* Chooses which waits to explain, and in what order. */
#include "analysis/hang/explain_wait.h"
#include "util/sort.h"

#include <stdlib.h>

/* Further waits appear only in the list of groups. */
enum { WAIT_SENTENCES = 3 };

struct chain {
    struct hang_diagnosis const *diagnosis;
    bool const *within;
    struct hang_wait const *told[WAIT_SENTENCES];
    size_t count;
};

static bool is_new(struct chain const *chain, struct hang_wait const *wait)
{
    for (size_t i = 0; i < chain->count; i++)
        if (hang_waits_alike(chain->diagnosis->job, chain->told[i], wait))
            return false;
    return hang_wait_is_within(wait, chain->within);
}

/* Returns an unexplained wait of a rank on which the last explained wait depends, or NULL. */
static struct hang_wait const *next_in_chain(struct chain const *chain)
{
    struct hang_waits const *const waits = &chain->diagnosis->waits;
    struct hang_wait const *const last = chain->told[chain->count - 1];
    if (!hang_cause_names_ranks(&last->cause))
        return NULL;
    struct hang_set const awaited = hang_ranks_behind(chain->diagnosis, last->node, chain->within);
    struct hang_wait const *next = NULL;
    for (size_t i = 0; !next && i < awaited.count; i++)
        for (size_t k = waits->first[awaited.items[i]]; k < waits->first[awaited.items[i] + 1]; k++)
            if (!next && is_new(chain, &waits->items[k]))
                next = &waits->items[k];
    free(awaited.items);
    return next;
}

/* Prefers a wait whose cause names no ranks, and then the earliest, as the likeliest origin. */
static struct hang_wait const *first_untold(struct chain const *chain)
{
    struct hang_waits const *const waits = &chain->diagnosis->waits;
    struct hang_wait const *first = NULL;
    for (size_t i = 0; i < waits->count; i++) {
        struct hang_wait const *const wait = &waits->items[i];
        if (!is_new(chain, wait))
            continue;
        int const order = first ? PAK_ORDER(hang_cause_names_ranks(&wait->cause),
                                            hang_cause_names_ranks(&first->cause))
                                : -1;
        if (order < 0 || (order == 0 && wait->row->tstart < first->row->tstart))
            first = wait;
    }
    return first;
}

size_t hang_tell_waits(FILE *out, struct hang_diagnosis const *diagnosis, bool const *within)
{
    struct chain chain = {.diagnosis = diagnosis, .within = within};
    while (chain.count < WAIT_SENTENCES) {
        struct hang_wait const *wait = chain.count ? next_in_chain(&chain) : NULL;
        wait = wait ? wait : first_untold(&chain);
        if (!wait)
            break;
        hang_tell_wait(out, diagnosis, wait, within);
        fputs(".\n", out);
        chain.told[chain.count++] = wait;
    }
    return chain.count;
}
