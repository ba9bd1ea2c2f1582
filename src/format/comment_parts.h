/* The pieces of a comment whose value is a list of `part:value`. Each part ends in a
 * blank, and the last blank becomes the line's end. */
#ifndef PAK_FORMAT_COMMENT_PARTS_H
#define PAK_FORMAT_COMMENT_PARTS_H

#include "format/escape.h"
#include "format/number.h"
#include "record/names.h"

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
