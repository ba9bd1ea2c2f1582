#include "model/stacks.h"

#include "util/memory.h"

static bool has_own_frame_in(struct pak_source_frame const *frames, size_t count,
                             char const *binary)
{
    for (size_t i = 0; i < count; i++)
        if (frames[i].kind == PAK_CODE_OWN && frames[i].place->binary == binary)
            return true;
    return false;
}

/* MPI's transports are too many to list. What it calls is its own, unless that is a callback in a
 * binary of the model's. The `main` of a Fortran program is the compiler's. */
static void judge_by_callers(struct pak_source_frame *frames, size_t count)
{
    bool is_in_mpi = false;
    for (size_t i = count; i-- > 0;) {
        struct pak_source_frame *const frame = &frames[i];
        if (frame->kind == PAK_CODE_OWN && is_in_mpi &&
            !has_own_frame_in(frame + 1, count - i - 1, frame->place->binary))
            frame->kind = PAK_CODE_MPI;
        is_in_mpi = frame->kind == PAK_CODE_MPI || (is_in_mpi && frame->kind != PAK_CODE_OWN);
        if (i > 0 && strcmp(frame->place->function, "main") == 0 &&
            strcmp(frames[i - 1].place->function, "main program") == 0)
            frame->kind = PAK_CODE_SYSTEM;
    }
}

struct pak_source_stack pak_stack_resolve(struct pak_symbols *symbols, struct pak_pool *pool,
                                          struct pak_read_totals const *totals,
                                          struct pak_read_stack const *stack)
{
    struct pak_source_frame *frames = NULL;
    size_t count = 0;
    for (size_t i = 0; i < stack->frames.count; i++) {
        for (struct pak_location const *place =
                 pak_symbols_locate_frame(symbols, totals, stack->frames.frames[i]);
             place; place = place->inlined_into) {
            struct pak_source_frame *const frame = PAK_APPEND(frames, count);
            frame->place = place;
            frame->kind = place->kind;
            frame->is_inlined = place->inlined_into;
            frame->is_steady =
                stack->looks < 2 || (int64_t)(stack->frames.count - i) <= stack->steady;
        }
    }
    judge_by_callers(frames, count);
    return (struct pak_source_stack){pak_pool_array(pool, frames, count * sizeof *frames), count};
}
