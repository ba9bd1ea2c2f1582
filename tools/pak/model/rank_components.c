#include "model/rank_components.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

struct pak_read_header const *pak_naming_header(struct pak_process const *process)
{
    for (size_t i = 0; i < process->pak_count; i++)
        if (process->paks[i]->comments.header.component_size > 0)
            return &process->paks[i]->comments.header;
    return &process->paks[0]->comments.header;
}

void pak_rank_components_add(struct pak_rank_components *ranks, struct pak_process const *process)
{
    *PAK_APPEND(ranks->items, ranks->count) =
        (struct pak_rank_component){process->rank, pak_naming_header(process)->component};
    ranks->has_stride |= process->preloaded && process->preloaded->comments.header.stride > 1;
}

void pak_rank_components_seal(struct pak_rank_components *ranks)
{
    PAK_SORT(ranks->items, ranks->count, pak_order_int64s);
}

void pak_rank_components_free(struct pak_rank_components *ranks)
{
    free(ranks->items);
}

/* A launcher gives each program a block of ranks. So a rank without files is of the component on
 * both sides of it. At the edge of a block the stride may have left it out; without a stride it is
 * of a program that was not traced. */
char const *pak_component_of_rank(struct pak_rank_components const *ranks, int64_t rank,
                                  char const *own)
{
    size_t const at = PAK_COUNT_BEFORE(ranks->items, ranks->count, &rank, pak_order_int64s);
    char const *const below = at > 0 ? ranks->items[at - 1].component : NULL;
    char const *const above = at < ranks->count ? ranks->items[at].component : NULL;
    if (above && (ranks->items[at].rank == rank || below == above))
        return above;
    return ranks->has_stride && (below == own || above == own) ? NULL : "";
}
