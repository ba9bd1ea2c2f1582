#include "render/html/catalogue.h"

#include "util/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int order_entries(void const *left, void const *right)
{
    struct html_entry const *const a = left;
    struct html_entry const *const b = right;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    int const order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->component, b->component);
}

static size_t add(struct html_catalogue *catalogue, struct html_entry const *key)
{
    struct html_entry *const entry = pak_allocate(1, sizeof *entry);
    *entry = (struct html_entry){key->type, pak_format("%s", key->name),
                                 pak_format("%s", key->component), catalogue->count};
    catalogue->entries =
        pak_grow(catalogue->entries, catalogue->count, sizeof(struct html_entry *));
    catalogue->entries[catalogue->count++] = entry;
    if (!tsearch(entry, &catalogue->tree, order_entries))
        pak_out_of_memory();
    return entry->number;
}

size_t html_catalogue_number(struct html_catalogue *catalogue, int type, char const *name,
                             char const *component)
{
    struct html_entry key = {type, name, component, 0};
    struct html_entry *const *found = tfind(&key, &catalogue->tree, order_entries);
    if (!found && catalogue->count >= catalogue->limit) {
        key = (struct html_entry){type, "(further names)", "(further names)", 0};
        found = tfind(&key, &catalogue->tree, order_entries);
    }
    return found ? (*found)->number : add(catalogue, &key);
}

static void free_entry(void *item)
{
    struct html_entry *const entry = item;
    free((char *)entry->name);
    free((char *)entry->component);
    free(entry);
}

void html_catalogue_free(struct html_catalogue *catalogue)
{
    tdestroy(catalogue->tree, free_entry);
    free(catalogue->entries);
}
