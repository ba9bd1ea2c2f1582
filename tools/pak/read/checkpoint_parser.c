#include "read/checkpoint_parser.h"

#include "read/quick.h"

/* Returns what follows the number and its separator, or NULL. */
static char *read_number(char *text, char separator, int64_t *number)
{
    char *const end = text ? pak_quick_number(text, number) : NULL;
    if (!end || *number < 0)
        return NULL;
    if (*end == '\0')
        return separator == '+' ? end : NULL;
    return *end == separator ? end + 1 : NULL;
}

bool pak_parse_leading_totals(char *text, struct pak_leading_totals *list)
{
    list->count = 0;
    while (*text) {
        struct pak_running_total total;
        text = read_number(read_number(text, '/', &total.number), '/', &total.calls);
        if (!(text = read_number(text, '+', &total.time)) ||
            total.time / 1000 >= PAK_LONGEST_SECONDS)
            return false;
        total.time *= PAK_MILLISECOND;
        if (list->count < PAK_LEADING_TOTALS)
            list->items[list->count++] = total;
    }
    return true;
}
