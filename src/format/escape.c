#include "format/escape.h"

#include "format/number.h"

#include <stdbool.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static bool is_one_of(char c, char const *set)
{
    return c != '\0' && strchr(set, c);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The length of the well-formed sequence at the start of `text`, or 0. */
static size_t sequence_length(unsigned char const *text, size_t available)
{
    unsigned const lead = text[0];
    if (lead < 0x80)
        return 1;
    size_t const length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || length > available)
        return 0;
    /* The second byte rules out overlong forms, surrogates and all past U+10FFFF. */
    unsigned const lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned const highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (text[1] < lowest || text[1] > highest)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

static char *put_escaped(char *out, char const *text, size_t length,
                         char *(*put_ascii)(char *out, char c))
{
    for (char const *const end = text + length; text < end;) {
        size_t const bytes = sequence_length((unsigned char const *)text, (size_t)(end - text));
        if (bytes == 1)
            out = put_ascii(out, *text);
        else if (bytes == 0)
            out = pak_put_string(out, REPLACEMENT_CHARACTER);
        else
            out = pak_put_bytes(out, text, bytes);
        text += bytes ? bytes : 1;
    }
    return out;
}

static char *put_plain(char *out, char c)
{
    *out = c;
    return out + 1;
}

static char *put_doubling_quotes(char *out, char c)
{
    return put_plain(c == '"' ? put_plain(out, c) : out, c);
}

static char *put_percent_encoded(char *out, char c)
{
    if (c > ' ' && c != '\x7f' && c != '%' && c != ',' && c != ';' && c != '"')
        return put_plain(out, c);
    *out++ = '%';
    *out++ = "0123456789ABCDEF"[c >> 4];
    *out++ = "0123456789ABCDEF"[c & 0xF];
    return out;
}

char *pak_put_utf8(char *out, char const *text, size_t length)
{
    return put_escaped(out, text, length, put_plain);
}

char *pak_put_value(char *out, char const *text, size_t length)
{
    return put_escaped(out, text, length, put_percent_encoded);
}

char *pak_put_cell(char *out, char const *text, size_t length)
{
    bool quoted = false;
    for (size_t i = 0; i < length; i++)
        quoted |= is_one_of(text[i], ",\"#\n\r");
    if (quoted)
        *out++ = '"';
    if (length > 0 && is_one_of(text[0], "=+-@'\t\r"))
        *out++ = '\'';
    out = put_escaped(out, text, length, put_doubling_quotes);
    if (quoted)
        *out++ = '"';
    return out;
}

static bool is_date_with_negative_year(char const *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!is_digit(text[i]) && !is_one_of(text[i], "-:.+TZ "))
            return false;
    size_t end = 1;
    while (end < length && is_digit(text[end]))
        end++;
    return end > 1 && end + 1 < length && text[0] == '-' && is_one_of(text[end], "-T") &&
           is_digit(text[end + 1]);
}

char *pak_put_date_cell(char *out, char const *text, size_t length)
{
    if (is_date_with_negative_year(text, length))
        return pak_put_bytes(out, text, length);
    return pak_put_cell(out, text, length);
}

char *pak_put_file_word(char *out, char const *text, size_t limit)
{
    for (size_t i = 0; i < limit && text[i]; i++) {
        char const c = text[i];
        bool const is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        out = put_plain(out, '_');
        if (is_letter || is_digit(c) || is_one_of(c, "._-"))
            out[-1] = c;
    }
    return out;
}
