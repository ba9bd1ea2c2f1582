#include "format/changes.h"

#include "format/escape.h"
#include "format/number.h"

#include <stdbool.h>

static char const *end_of_word(char const *text)
{
    while (*text != ' ' && *text != '\n')
        text++;
    return text;
}

static char const *end_of_line(struct pak_lines lines)
{
    return memchr(lines.at, '\n', (size_t)(lines.end - lines.at));
}

static char *put_change(char *out, size_t kept, size_t dropped, char const *text, size_t length)
{
    out = pak_put_uint(pak_put_string(out, " "), kept);
    if (dropped != length)
        out = pak_put_uint(pak_put_string(out, "-"), dropped);
    return pak_put_value(pak_put_string(out, ":"), text, length);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

char *pak_put_changes(char *out, char const *limit, char const *start, struct pak_lines old,
                      struct pak_lines new)
{
    char const *last_change = start;
    while (old.at < old.end && new.at < new.end) {
        char const *old_end = end_of_word(old.at);
        char const *new_end = end_of_word(new.at);
        if (*old_end != *new_end) {
            old_end = end_of_line(old);
            new_end = end_of_line(new);
        }
        while (old.at < old_end && new.at < new_end &&*old.at == *new.at)
            old.at++, new.at++;
        while (continues_character(*new.at))
            old.at--, new.at--;

        if (old.at < old_end || new.at < new_end) {
            if (limit - out < 3 * (new_end - new.at) + PAK_FORMAT_SLACK)
                return NULL;
            out = put_change(out, (size_t)(old.at - last_change), (size_t)(old_end - old.at),
                             new.at, (size_t)(new_end - new.at));
            last_change = old_end;
        }
        old.at = old_end + 1;
        new.at = new_end + 1;
    }
    return old.at == old.end && new.at == new.end ? out : NULL;
}
