#include "read/mpi.h"

#include "read/quick.h"
#include "util/memory.h"

/* Returns the next in the list or its end, or NULL if the text is no item. */
static char const *read_item(char const *text, struct pak_read_item *item, struct pak_pool *pool)
{
    size_t const length = strcspn(text, "/+");
    *item = (struct pak_read_item){pak_pool_keep(pool, text, length), PAK_NO_NUMBER};
    char const *end = length ? text + length : NULL;
    if (end && *end == '/') {
        end = pak_quick_number((char *)end + 1, &item->number);
        end = item->number >= 0 ? end : NULL;
    }
    if (!end || *end == '\0')
        return end;
    return end[0] == '+' && end[1] ? end + 1 : NULL;
}

bool pak_parse_item_list(char const *text, struct pak_item_list *list, struct pak_pool *pool)
{
    struct pak_read_item *items = NULL;
    list->count = 0;
    while (text && *text)
        text = read_item(text, PAK_APPEND(items, list->count), pool);
    list->items = pak_pool_array(pool, items, list->count * sizeof *items);
    return text != NULL;
}
