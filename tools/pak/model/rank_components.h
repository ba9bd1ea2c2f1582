/* The component of each world rank, also of those that left no files. Start with a zeroed struct,
 * add each process, seal, and then ask. */
#ifndef PAK_MODEL_RANK_COMPONENTS_H
#define PAK_MODEL_RANK_COMPONENTS_H

#include "model/processes.h"

struct pak_rank_component {
    int64_t rank; /* first, for pak_order_int64s */
    char const *component;
};

struct pak_rank_components {
    struct pak_rank_component *items; /* of the ranks with files; by rank once sealed */
    size_t count;
    bool has_stride;
};

/* A process with several paks belongs to the first component that it declared. */
struct pak_read_header const *pak_naming_header(struct pak_process const *process);

void pak_rank_components_add(struct pak_rank_components *ranks, struct pak_process const *process);
void pak_rank_components_seal(struct pak_rank_components *ranks);
void pak_rank_components_free(struct pak_rank_components *ranks);

/* Returns the component of a world rank, "" if it is only known not to be `own`, or NULL. */
char const *pak_component_of_rank(struct pak_rank_components const *ranks, int64_t rank,
                                  char const *own);

#endif
