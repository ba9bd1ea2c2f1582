#include "read/mpi.h"

#include "read/quick.h"
#include "util/memory.h"

#include <limits.h>

/* "NAME" or "NAME/ROOT". Returns the next in the list or its end, or NULL if it is neither. */
static char const *read_collective(char const *text, struct pak_read_collective *call,
                                   struct pak_pool *pool)
{
    size_t const length = strcspn(text, "/+");
    *call = (struct pak_read_collective){pak_pool_keep(pool, text, length), PAK_NO_NUMBER};
    char const *end = length ? text + length : NULL;
    if (end && *end == '/') {
        end = pak_quick_number((char *)end + 1, &call->root);
        end = call->root >= 0 && call->root <= INT_MAX ? end : NULL;
    }
    if (!end || *end == '\0')
        return end;
    return end[0] == '+' && end[1] ? end + 1 : NULL;
}

bool pak_parse_collective_list(char const *text, struct pak_collective_list *list,
                               struct pak_pool *pool)
{
    struct pak_read_collective *calls = NULL;
    list->count = 0;
    while (text && *text)
        text = read_collective(text, PAK_APPEND(calls, list->count), pool);
    list->calls = pak_pool_array(pool, calls, list->count * sizeof *calls);
    return text != NULL;
}
