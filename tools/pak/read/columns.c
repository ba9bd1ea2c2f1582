#include "read/columns.h"

#include "format/row.h"
#include "util/text.h"

#include <strings.h>

/* A line with fewer known names than this is taken for a title. */
enum { FEWEST_NAMES = 3 };

static struct pak_member const *find_column(char const *name, struct pak_schema schema)
{
    name += strspn(name, " ");
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    for (struct pak_member const *member = schema.members; member < schema.members + schema.count;
         member++)
        if (strncasecmp(member->name, name, length) == 0 && member->name[length] == '\0')
            return member;
    return NULL;
}

enum pak_names_match pak_columns_find(struct pak_columns *columns, struct pak_cells const *names,
                                      struct pak_schema schema, char why[PAK_PROBLEM_BYTES])
{
    uint16_t uses[PAK_MAX_CELLS] = {0};
    size_t found = 0;
    columns->count = names->count;
    columns->as_written = true;
    for (size_t i = 0; i < names->count; i++) {
        bool const in_place =
            i < schema.count && strcmp(names->cell[i], schema.members[i].name) == 0;
        struct pak_member const *const member =
            in_place ? &schema.members[i] : find_column(names->cell[i], schema);
        columns->as_written &= in_place || i > PAK_COLUMN_DURATION;
        columns->members[i] = member;
        if (member == &schema.members[schema.tstart])
            columns->tstart = i;
        if (member)
            found += uses[member - schema.members]++ == 0;
    }
    if (found < FEWEST_NAMES)
        return PAK_NAMES_NONE;
    for (size_t i = 0; i < schema.count; i++)
        if (uses[i] > 1 || (uses[i] == 0 && i < schema.count - schema.optional)) {
            (void)snprintf(why, PAK_PROBLEM_BYTES, "%s column is named '%s'",
                           uses[i] ? "more than one" : "no", schema.members[i].name);
            return PAK_NAMES_BAD;
        }
    return PAK_NAMES_GOOD;
}

struct pak_columns pak_columns_as_written(struct pak_schema schema)
{
    struct pak_columns columns = {schema.count, schema.tstart, .as_written = true};
    for (size_t i = 0; i < schema.count; i++)
        columns.members[i] = &schema.members[i];
    return columns;
}

static bool parse_text(char const *cell, struct pak_text *text)
{
    cell += *cell == '\'';
    char const *end = cell;
    for (size_t length = 0; *end; end += length)
        if ((length = (unsigned char)*end < 0x80 ? 1 : pak_character_length(end)) == 0)
            return false;
    *text = (struct pak_text){cell, (size_t)(end - cell)};
    return true;
}

static bool parse_cell(struct pak_member const *member, char const *cell, void *object)
{
    void *const value = pak_member_of(object, member);
    if (member->kind == PAK_VALUE_CELL)
        return parse_text(cell, value);
    return pak_parse_value(member->kind, cell, value) &&
           !(member->required && cell[strspn(cell, " \t")] == '\0');
}

bool pak_columns_parse(struct pak_columns const *columns, struct pak_cells const *cells,
                       void *object, char why[PAK_PROBLEM_BYTES])
{
    size_t count = cells->count;
    while (count > columns->count &&
           cells->cell[count - 1][strspn(cells->cell[count - 1], " \t")] == '\0')
        count--;
    /* Some spreadsheets leave out empty cells at the end. */
    if (count > columns->count || count <= columns->tstart) {
        (void)snprintf(why, PAK_PROBLEM_BYTES, "%zu cells where there are %zu columns", count,
                       columns->count);
        return false;
    }
    for (size_t i = 0; i < columns->count; i++) {
        struct pak_member const *const member = columns->members[i];
        char const *const cell = i < count ? cells->cell[i] : "";
        if (member && !parse_cell(member, cell, object)) {
            (void)snprintf(why, PAK_PROBLEM_BYTES, "%s is '%.60s', which is not %s", member->name,
                           cell, pak_value_description(member->kind));
            return false;
        }
    }
    return true;
}
