#include "util/numbering.h"

#include "util/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct numbered {
    struct export_key key;
    size_t number;
};

static int order_keys(void const *a, void const *b)
{
    return memcmp(a, b, sizeof(struct export_key));
}

size_t export_number_of(struct export_numbering const *numbering, struct export_key key)
{
    struct numbered *const *const found = tfind(&key, &numbering->tree, order_keys);
    return found ? (*found)->number : numbering->count;
}

size_t export_number(struct export_numbering *numbering, struct export_key key)
{
    size_t const number = export_number_of(numbering, key);
    if (number < numbering->count)
        return number;
    struct numbered *const entry = pak_allocate(1, sizeof *entry);
    *entry = (struct numbered){key, numbering->count};
    if (!tsearch(entry, &numbering->tree, order_keys))
        pak_out_of_memory();
    return numbering->count++;
}

void export_numbering_free(struct export_numbering *numbering)
{
    tdestroy(numbering->tree, free);
    *numbering = (struct export_numbering){0};
}
