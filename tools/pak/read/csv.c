#include "read/csv.h"

#include <string.h>

static char *end_with_quotes(char *text, char const *end, char delimiter, size_t *lines)
{
    bool quoted = false;
    bool may_open = true; /* a quote elsewhere in a cell is only a character */
    for (; text < end; text++) {
        if (*text == '\n' && !quoted)
            return text;
        *lines += *text == '\n';
        if (*text == '"' && (quoted || may_open)) {
            quoted = !quoted;
            may_open = true;
        } else {
            may_open = *text == delimiter || (may_open && *text == ' ');
        }
    }
    return NULL;
}

char *pak_csv_record_end(char *text, char const *end, char delimiter, size_t *lines)
{
    *lines = 1;
    char *const line_end = memchr(text, '\n', (size_t)(end - text));
    if (!line_end || !memchr(text, '"', (size_t)(line_end - text)))
        return line_end;
    return end_with_quotes(text, end, delimiter, lines);
}

/* Returns what follows the closing quote, or NULL. */
static char *unquote(char *cell, bool crlf)
{
    char *out = cell;
    for (char *in = cell + 1; *in; in++) {
        if (*in == '"' && *++in != '"') {
            *out = '\0';
            return in;
        }
        if (!(crlf && in[0] == '\r' && in[1] == '\n'))
            *out++ = *in;
    }
    return NULL;
}

static void cut_blanks_before(char const *cell, char *end)
{
    while (end > cell && end[-1] == ' ')
        *--end = '\0';
}

bool pak_csv_split(char *record, struct pak_dialect dialect, struct pak_cells *cells)
{
    cells->count = 0;
    for (char *at = record;; at++) {
        while (dialect.padded && *at == ' ')
            at++;
        char *const cell = at;
        if (cells->count < PAK_MAX_CELLS)
            cells->cell[cells->count++] = cell;
        if (*at == '"') {
            if (!(at = unquote(cell, dialect.crlf)))
                return false;
            at += strspn(at, " ");
        } else {
            at = strchrnul(at, dialect.delimiter);
        }
        char const ending = *at;
        if (ending != dialect.delimiter && ending != '\0')
            return false;
        *at = '\0';
        if (dialect.padded)
            cut_blanks_before(cell, at);
        if (ending == '\0')
            return true;
    }
}
