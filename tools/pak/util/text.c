#include "util/text.h"

#include "format/escape.h"
#include "format/number.h"
#include "util/memory.h"
#include "util/pool.h"

#include <stdlib.h>

/* A character is valid if the library's writer, pak_put_utf8, would copy it unchanged. */
size_t pak_character_length(char const *text)
{
    unsigned const lead = (unsigned char)text[0];
    if (lead < 0x80)
        return 1;
    size_t const length = strnlen(text, lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
    char copy[2 * PAK_FORMAT_SLACK];
    return pak_put_utf8(copy, text, length) == copy + length && memcmp(copy, text, length) == 0
               ? length
               : 0;
}

void pak_append(char **text, char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const more = pak_vformat(format, arguments);
    va_end(arguments);
    char *const longer = pak_format("%s%s", *text ? *text : "", more);
    free(more);
    free(*text);
    *text = longer;
}

FILE *pak_text_begin(struct pak_text_stream *stream)
{
    return stream->out = pak_checked(open_memstream(&stream->text, &stream->length));
}

char *pak_text_end(struct pak_text_stream *stream)
{
    bool const has_failed = ferror(stream->out) | fclose(stream->out);
    return pak_checked(has_failed ? NULL : stream->text);
}

static char const *keep_phrase(char *text)
{
    static struct pak_pool phrases;
    return pak_pool_take(&phrases, text);
}

char const *pak_phrase(char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = pak_vformat(format, arguments);
    va_end(arguments);
    return keep_phrase(text);
}

char const *pak_text_end_as_phrase(struct pak_text_stream *stream)
{
    return keep_phrase(pak_text_end(stream));
}

char const *pak_rounded(double figure)
{
    return pak_phrase(figure < 100 ? "%.3g" : "%.0f", figure);
}
