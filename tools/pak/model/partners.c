#include "model/partners.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

static int by_name(void const *a, void const *b)
{
    return strcmp(*(char const *const *)a, *(char const *const *)b);
}

struct pak_partners const *pak_partners_named(struct pak_pool *pool, char const *const *names,
                                              size_t count)
{
    char const **const sorted = pak_allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = names[i];
    struct pak_partners partners = {.count = PAK_SORT_UNIQUE(sorted, count, by_name)};
    partners.names = pak_pool_array(pool, sorted, partners.count * sizeof *sorted);
    return (void const *)pak_pool_keep(pool, (char const *)&partners, sizeof partners);
}

struct pak_partners const *pak_partners_of_field(struct pak_pool *pool,
                                                 struct pak_couplings const *couplings,
                                                 struct pak_field_use const *use)
{
    bool const puts =
        pak_is_putting_side(use->type, pak_types_used(couplings, use->component, use->field));
    struct pak_peers peers =
        pak_peers_find(couplings, (struct pak_endpoint){use->field, puts, use->component,
                                                        .put_idx = use->put_idx});
    char const **const names = pak_allocate(peers.count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < peers.count; i++)
        if (!peers.items[i].declared || peers.items[i].component[0])
            names[count++] = peers.items[i].component;
    struct pak_partners const *const partners = pak_partners_named(pool, names, count);
    free(names);
    pak_peers_free(&peers);
    return partners;
}
