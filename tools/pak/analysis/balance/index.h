/* Numbers keys 0, 1, ... as they first appear. All zero is empty. */
#ifndef PAK_ANALYSIS_BALANCE_INDEX_H
#define PAK_ANALYSIS_BALANCE_INDEX_H

#include <stddef.h>
#include <stdint.h>

/* The texts are pooled, or NULL. */
struct summary_key {
    char const *name, *component, *grid;
    int64_t type, put_idx;
};

struct summary_index {
    struct summary_key *keys;
    size_t count;
    size_t *slots; /* a key's number plus 1 */
    size_t slot_count;
};

size_t summary_index_number(struct summary_index *index, struct summary_key const *key);
void summary_index_free(struct summary_index *index);

#endif
