/* The pieces of comment lines. */
#ifndef PAK_FORMAT_COMMENT_PARTS_H
#define PAK_FORMAT_COMMENT_PARTS_H

#include "format/escape.h"
#include "format/number.h"
#include "record/names.h"

PAK_INLINE char *end_line(char *out)
{
    *out = '\n';
    return out + 1;
}

PAK_INLINE char *put_key(char *out, char const *key)
{
    return pak_put_string(pak_put_string(pak_put_string(out, "# "), key), "=");
}

static inline char *text_line(char *out, char const *key, char const *text)
{
    return end_line(pak_put_value(put_key(out, key), text, strlen(text)));
}

PAK_INLINE char *count_line(char *out, char const *key, int64_t count)
{
    return end_line(pak_put_optional(put_key(out, key), count));
}

PAK_INLINE char *time_line(char *out, char const *key, pak_ns_t time)
{
    return end_line(pak_put_seconds(put_key(out, key), time));
}

/* In a list of `part:value` each part ends in a blank, and the last blank becomes the
 * line's end. */
static inline char *begin_parts(char *out, char const *key, uint64_t number)
{
    out = pak_put_string(pak_put_string(pak_put_string(out, "# "), key), ".");
    return pak_put_string(pak_put_uint(out, number), "=");
}

static inline char *end_parts(char *out)
{
    out[-1] = '\n';
    return out;
}

static inline char *begin_part(char *out, char const *part)
{
    return pak_put_string(pak_put_string(out, part), ":");
}

static inline char *count_part(char *out, char const *part, int64_t count)
{
    return pak_put_string(pak_put_optional(begin_part(out, part), count), " ");
}

static inline char *time_part(char *out, char const *part, pak_ns_t time)
{
    return pak_put_string(pak_put_seconds(begin_part(out, part), time), " ");
}

static inline char *address_part(char *out, char const *part, uintptr_t address)
{
    return pak_put_string(pak_put_address(begin_part(out, part), address), " ");
}

static inline char *text_part(char *out, char const *part, char const *text, size_t length)
{
    return pak_put_string(pak_put_value(begin_part(out, part), text, length), " ");
}

static inline char *word_part(char *out, char const *part, char const *word)
{
    return text_part(out, part, word, strlen(word));
}

static inline char *name_part(char *out, char const *part, struct pak_name const *name)
{
    return text_part(out, part, name->text, name->length);
}

#endif
