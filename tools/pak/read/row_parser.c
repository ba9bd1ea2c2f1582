#include "read/row_parser.h"

#include "base/prefix.h"
#include "format/mpi_text.h"
#include "format/row.h"
#include "read/quick.h"

#include <stdlib.h>
#include <strings.h>

#define COLUMN(name, kind, required) PAK_MEMBER(struct pak_row, #name, name, kind, required)

/* In the library's order. Only a preloaded run has those past ALWAYS_WRITTEN. */
static struct pak_member const known[] = {
    COLUMN(rank, NUMBER, true),        COLUMN(thread, NUMBER, true),
    COLUMN(id, NUMBER, true),          COLUMN(component, CELL, false),
    COLUMN(type, TYPE, true),          COLUMN(name, CELL, false),
    COLUMN(grid, CELL, false),         COLUMN(put_idx, NUMBER, false),
    COLUMN(datetime, CELL, false),     COLUMN(action, NUMBER, false),
    COLUMN(depth, NUMBER, true),       COLUMN(tstart, TIME, true),
    COLUMN(tend, TIME, false),         COLUMN(duration, TIME, false),
    COLUMN(peer, PATTERN, false),      COLUMN(tag, PATTERN, false),
    COLUMN(comm, NUMBER, false),       COLUMN(seq, NUMBER, false),
    COLUMN(bytes, NUMBER, false),      COLUMN(role, ROLE, false),
    COLUMN(awaited_by, NUMBER, false), COLUMN(completed, TIME, false),
    COLUMN(polls, NUMBER, false),      COLUMN(last_poll, TIME, false),
    COLUMN(site, ADDRESS, false),
};

enum { KNOWN = PAK_COUNT_OF(known), ALWAYS_WRITTEN = PAK_COLUMN_DURATION + 1 };

_Static_assert(KNOWN == ALWAYS_WRITTEN + PAK_MPI_COLUMN_COUNT, "every column is read");

/* A row with every cell empty. pak_row_parser_prepare fills it in. */
static struct pak_row absent;

/* Without the preload library there are no MPI columns, so one named "tag" is the user's. */
struct pak_schema pak_row_parser_prepare(bool preloaded)
{
    for (size_t i = 0; i < KNOWN; i++)
        pak_member_clear(&absent, &known[i], "");
    return (struct pak_schema){known, preloaded ? KNOWN : ALWAYS_WRITTEN, PAK_COLUMN_TSTART, 0};
}

void pak_row_keep(struct pak_row *row, struct pak_pool *pool)
{
    for (struct pak_member const *member = known; member < known + KNOWN; member++) {
        if (member->kind == PAK_VALUE_CELL) {
            struct pak_text *const cell = pak_member_of(row, member);
            cell->text = pak_pool_keep(pool, cell->text, cell->length);
        }
    }
}

/* Stops at a comma, a control character, a quote, a '#' or a byte outside ASCII. */
PAK_INLINE char *quick_text(char *text)
{
    for (;;) {
        uint64_t const word = pak_load_word(text);
        uint64_t const special = ((word - PAK_EACH_BYTE(',' + 1)) | word) & PAK_EACH_BYTE(0x80);
        if (!special) {
            text += sizeof word;
            continue;
        }
        text += __builtin_ctzll(special) / 8;
        unsigned char const c = (unsigned char)*text;
        if (c == ',' || c < ' ' || c == '"' || c == '#' || c >= 0x80)
            return text;
        text++;
    }
}

PAK_INLINE char *quick_type(char *text, int64_t *type)
{
    static struct {
        char text[10];
        uint8_t length;
        uint8_t type;
    } const by_letter['Z' - 'A' + 1] = {
        ['A' - 'A'] = {"AGET", 4, PAK_EVENT_TYPE_AGET},
        ['G' - 'A'] = {"GET", 3, PAK_EVENT_TYPE_GET},
        ['M' - 'A'] = {"MPI", 3, PAK_EVENT_TYPE_MPI},
        ['P' - 'A'] = {"PUT", 3, PAK_EVENT_TYPE_PUT},
        ['R' - 'A'] = {"REGION", 6, PAK_EVENT_TYPE_REGION},
        ['U' - 'A'] = {"UPDATE", 6, PAK_EVENT_TYPE_UPDATE},
        ['W' - 'A'] = {"WAIT", 4, PAK_EVENT_TYPE_WAIT},
    }; /* the setup types are too rare to matter */
    if (text[0] == 'M' && pak_starts_with(text, "MESSAGE")) {
        *type = PAK_EVENT_TYPE_MESSAGE;
        return text + strlen("MESSAGE");
    }
    unsigned const letter = (unsigned)(unsigned char)*text - 'A';
    unsigned const length = letter < PAK_COUNT_OF(by_letter) ? by_letter[letter].length : 0;
    if (length == 0 || (pak_load_word(text) ^ pak_load_word(by_letter[letter].text))
                           << (64 - 8 * length))
        return NULL;
    *type = by_letter[letter].type;
    return text + length;
}

PAK_INLINE char *quick_cell(struct pak_member const *member, char *text, struct pak_row *row)
{
    void *const value = pak_member_of(row, member);
    if (member->kind == PAK_VALUE_TIME)
        return pak_quick_time(text, value);
    if (member->kind == PAK_VALUE_TYPE)
        return quick_type(text, value);
    if (member->kind == PAK_VALUE_NUMBER) {
        char *const end = pak_quick_number(text, value);
        return member->required && end == text ? NULL : end;
    }
    text += *text == '\'';
    char *const end = quick_text(text);
    *(struct pak_text *)value = (struct pak_text){text, (size_t)(end - text)};
    return end;
}

static char *quick_role(char *text, int64_t *role)
{
    char *const end = quick_text(text);
    size_t const length = (size_t)(end - text);
    for (*role = 0; *role < PAK_ROLE_COUNT; ++*role) {
        char const *const name = pak_role_names[*role];
        if (name[0] == text[0] && strncmp(name, text, length) == 0 && name[length] == '\0')
            return end;
    }
    return NULL;
}

PAK_INLINE char *quick_mpi_cell(struct pak_member const *member, char *text, struct pak_row *row)
{
    int64_t *const value = pak_member_of(row, member);
    if (*text == ',' || *text == '\n')
        return text;
    return member->kind == PAK_VALUE_TIME      ? pak_quick_time(text, value)
           : member->kind == PAK_VALUE_ADDRESS ? pak_quick_address(text, value)
           : member->kind == PAK_VALUE_ROLE    ? quick_role(text, value)
                                               : pak_quick_number(text, value);
}

char *pak_row_parse_quickly(struct pak_columns const *columns, char *text, struct pak_row *row)
{
    char *ends[PAK_MAX_CELLS];
    size_t const count = columns->count;
    *row = absent;
    /* Unrolled, so that each column's kind is a constant and has branches of its own. */
#pragma GCC unroll 14
    for (size_t i = 0; i < ALWAYS_WRITTEN; i++) {
        ends[i] = quick_cell(&known[i], text, row);
        if (!ends[i] || *ends[i] != (i + 1 < count ? ',' : '\n'))
            return NULL;
        text = ends[i] + 1;
    }
    for (size_t i = ALWAYS_WRITTEN; i < count; i++) {
        struct pak_member const *const member = columns->members[i];
        ends[i] = member ? quick_mpi_cell(member, text, row) : quick_text(text);
        if (!ends[i] || *ends[i] != (i + 1 < count ? ',' : '\n'))
            return NULL;
        text = ends[i] + 1;
    }
    if (row->duration != row->tend - row->tstart)
        return NULL;
#pragma GCC unroll 14
    for (size_t i = 0; i < ALWAYS_WRITTEN; i++)
        if (known[i].kind == PAK_VALUE_CELL)
            *ends[i] = '\0';
    return text;
}

static bool has_nine_decimals(char const *cell)
{
    char const *const point = strpbrk(cell, ".,");
    return point && strspn(point + 1, "0123456789") == 9 && point[10] == '\0';
}

static bool times_agree(struct pak_columns const *columns, struct pak_cells const *cells,
                        struct pak_row *row)
{
    if (row->tend == PAK_NO_TIME || row->duration == PAK_NO_TIME)
        return row->tend == row->duration;
    pak_ns_t const error = llabs(row->tend - row->tstart - row->duration);
    if (error == 0 || error > PAK_ROUNDING)
        return error == 0 && row->duration >= 0;
    for (size_t i = 0; i < columns->count && i < cells->count; i++)
        if (columns->members[i] && columns->members[i]->kind == PAK_VALUE_TIME &&
            cells->cell[i][0] && !has_nine_decimals(cells->cell[i]))
            return row->duration >= 0;
    return false;
}

bool pak_row_parse(struct pak_columns const *columns, struct pak_cells const *cells,
                   struct pak_row *row, char why[PAK_PROBLEM_BYTES])
{
    *row = absent;
    if (!pak_columns_parse(columns, cells, row, why))
        return false;
    if (times_agree(columns, cells, row))
        return true;
    (void)snprintf(why, PAK_PROBLEM_BYTES, "duration is not the time from tstart to tend");
    return false;
}

bool pak_row_is_respelled(struct pak_columns const *columns, struct pak_cells const *cells)
{
    for (size_t i = 0; i < cells->count && i < columns->count; i++) {
        struct pak_member const *const member = columns->members[i];
        if (!member || (member->kind == PAK_VALUE_TIME && strpbrk(cells->cell[i], " eE")) ||
            (member->kind != PAK_VALUE_CELL && strchr(cells->cell[i], ' ')))
            return true;
    }
    return false;
}
