#include "record/couplings.h"

#include "base/memory.h"

#include <stdbool.h>

static bool are_equal(struct pak_coupling const *a, struct pak_coupling const *b)
{
    return a->source_component == b->source_component && a->source_field == b->source_field &&
           a->target_component == b->target_component && a->target_field == b->target_field &&
           a->put_idx == b->put_idx && a->end == b->end && a->entry == b->entry;
}

int pak_declarations_add(struct pak_declarations *couplings, struct pak_coupling const *coupling)
{
    struct pak_coupling *copy = NULL;
    int status = PAK_ERR_TOO_MANY_NAMES;
    _Atomic(struct pak_coupling *) *end = &couplings->first;
    for (int count = 0; count < PAK_MAX_NAMES && status < 0; count++) {
        struct pak_coupling *other = PAK_ACQUIRE(*end);
        if (!other && !copy) {
            if (!(copy = pak_allocate_zeroed(1, sizeof *copy)))
                return PAK_ERR_NO_MEMORY;
            memcpy(copy, coupling, offsetof(struct pak_coupling, next));
        }
        if (!other && atomic_compare_exchange_strong(end, &other, copy))
            return 0;
        status = are_equal(other, coupling) ? 0 : status;
        end = &other->next;
    }
    pak_free(copy);
    return status;
}

void pak_declarations_destroy(struct pak_declarations *couplings)
{
    struct pak_coupling *coupling = PAK_GET(couplings->first);
    while (coupling) {
        struct pak_coupling *const next = PAK_GET(coupling->next);
        pak_free(coupling);
        coupling = next;
    }
}
