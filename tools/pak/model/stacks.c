#include "model/stacks.h"

#include "model/frame_rules.h"
#include "util/memory.h"

static bool has_own_frame_in(struct pak_source_frame const *frames, size_t count,
                             char const *binary)
{
    for (size_t i = 0; i < count; i++)
        if (frames[i].kind == PAK_CODE_OWN && frames[i].place->binary == binary)
            return true;
    return false;
}

static void judge_by_callers(struct pak_source_frame *frames, size_t count)
{
    char const *mpi_binary = NULL; /* while within an MPI call */
    for (size_t i = count; i-- > 0;) {
        struct pak_source_frame *const frame = &frames[i];
        struct pak_location const *const place = frame->place;
        if (frame->kind == PAK_CODE_MPI && !mpi_binary)
            mpi_binary = place->binary;
        else if (mpi_binary &&
                 pak_is_callback(place, mpi_binary,
                                 has_own_frame_in(frame + 1, count - i - 1, place->binary)))
            mpi_binary = NULL;
        else if (mpi_binary && frame->kind == PAK_CODE_OWN)
            frame->kind = PAK_CODE_MPI;
        if (i > 0 && pak_is_generated_main(place->name, frames[i - 1].place))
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
