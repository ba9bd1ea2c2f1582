/* A thread's native stack as places in the source, with whose code each frame is. */
#ifndef PAK_MODEL_STACKS_H
#define PAK_MODEL_STACKS_H

#include "model/symbols.h"

struct pak_source_frame {
    struct pak_location const *place;
    enum pak_code_kind kind; /* the place's, or MPI's for a library that MPI has called */
    bool is_inlined;         /* into the next frame */
    bool is_steady;          /* every look has found it at this instruction */
};

/* Innermost first. The array is in the pool, so equal stacks share it. */
struct pak_source_stack {
    struct pak_source_frame const *frames;
    size_t count;
};

struct pak_source_stack pak_stack_resolve(struct pak_symbols *symbols, struct pak_pool *pool,
                                          struct pak_read_totals const *totals,
                                          struct pak_read_stack const *stack);

#endif
