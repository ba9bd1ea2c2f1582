/* Parses cells and comment values into the members of a struct, which a table describes. */
#ifndef PAK_READ_VALUE_H
#define PAK_READ_VALUE_H

#include "read/row.h"

enum pak_value_kind {
    PAK_VALUE_NUMBER,  /* int64_t, as are all before PAK_VALUE_CELL */
    PAK_VALUE_PATTERN, /* a number or PAK_WILDCARD */
    PAK_VALUE_ADDRESS,
    PAK_VALUE_TIME,
    PAK_VALUE_TYPE,
    PAK_VALUE_STATE,
    PAK_VALUE_SOURCE,
    PAK_VALUE_ROLE,
    PAK_VALUE_COMM_KIND,
    PAK_VALUE_THREAD_STATE,
    PAK_VALUE_CELL,   /* struct pak_text */
    PAK_VALUE_WORD,   /* a pooled char const * */
    PAK_VALUE_RANKS,  /* struct pak_rank_list */
    PAK_VALUE_FRAME,  /* struct pak_read_frame */
    PAK_VALUE_FRAMES, /* struct pak_frame_list */
    PAK_VALUE_WAITS,  /* struct pak_read_waits */
    PAK_VALUE_TOTALS, /* struct pak_leading_totals */
    PAK_VALUE_ITEMS   /* struct pak_item_list */
};

struct pak_member {
    char const *name;
    size_t offset;
    enum pak_value_kind kind;
    bool required; /* a row is damaged without it */
};

/* clang-format off */
#define PAK_MEMBER(type, name, path, kind, required) {name, offsetof(type, path), PAK_VALUE_##kind, required}
/* clang-format on */

static inline void *pak_member_of(void *object, struct pak_member const *member)
{
    return (char *)object + member->offset;
}

/* Marks the member as absent. A text member is set to `empty`, which must be "". */
void pak_member_clear(void *object, struct pak_member const *member, char const *empty);

/* For the int64_t kinds. Takes what spreadsheets make of a value too: blanks around it,
 * "3.0", a decimal comma, an exponent, another letter case. An empty text means absent. */
bool pak_parse_value(enum pak_value_kind kind, char const *text, int64_t *value);

/* Undoes the %XX escapes in place, and returns the new length. No NUL ends the result. */
size_t pak_decode_value(char *value);

/* For messages: "a whole number" and the like. */
char const *pak_value_description(enum pak_value_kind kind);

#endif
