/* Finds the last rows without reading the rest. A line feed ends a row only outside quotes, and
 * neither edge of a window into the file need be outside them. */
#include "read/file.h"

/* No cell is as long as the first window, so a window without quotes is outside them. */
enum { FIRST_WINDOW = PAK_CELL_BYTES(PAK_MAX_NAME_BYTES) + 64, LARGEST_WINDOW = 1 << 24 };

enum side { OUTSIDE, INSIDE, UNKNOWN };

static bool may_touch_quote(char c)
{
    return c == ',' || c == '\n' || c == '"' || c == '\0';
}

/* A quote that opens has no text before it, and one that closes none after it. Usually that
 * holds for only one of the two ways to pair up the window's quotes. */
static enum side side_at_end(char const *begin, char const *end, bool starts_outside)
{
    bool possible[2] = {[OUTSIDE] = true, [INSIDE] = !starts_outside};
    size_t quotes = 0;
    for (char const *at = begin; (at = memchr(at, '"', (size_t)(end - at))); at++, quotes++) {
        possible[quotes % 2] &= at == begin || may_touch_quote(at[-1]);
        possible[1 - quotes % 2] &= may_touch_quote(at[1]);
    }
    if (quotes == 0)
        return OUTSIDE;
    if (possible[OUTSIDE] == possible[INSIDE])
        return UNKNOWN;
    return (quotes + possible[INSIDE]) % 2 ? INSIDE : OUTSIDE;
}

/* The start of the last `rows` rows and of a torn one after them; NULL if not in the window. */
static char *find_last_rows(char *begin, char *end, enum side side, size_t rows)
{
    bool inside = side == INSIDE;
    bool has_line_end = false;
    for (char *line_end = NULL; (line_end = memrchr(begin, '\n', (size_t)(end - begin)));
         end = line_end) {
        for (char const *at = line_end; (at = memchr(at, '"', (size_t)(end - at))); at++)
            inside = !inside;
        if (inside)
            continue;
        if (has_line_end && line_end[1] >= '0' && line_end[1] <= '9' && --rows == 0)
            return line_end + 1;
        has_line_end = true;
    }
    return NULL;
}

bool pak_reader_skip_to_last(struct pak_reader *reader, size_t rows)
{
    if (reader->rewritten)
        return false;
    off_t const size = pak_reader_size(reader);
    off_t const first_row = pak_reader_position(reader);
    for (off_t window = FIRST_WINDOW; window <= LARGEST_WINDOW; window *= 4) {
        bool const is_all = size - window <= first_row;
        if (!is_all || !reader->ended || window > FIRST_WINDOW) {
            pak_reader_seek(reader, is_all ? first_row : size - window);
            pak_reader_fill(reader, (size_t)window + 1);
        }
        enum side const side = side_at_end(reader->at, reader->end, is_all);
        char *const start =
            side == UNKNOWN ? NULL : find_last_rows(reader->at, reader->end, side, rows);
        if (start) {
            reader->at = start;
            reader->uncounted_from = first_row;
            reader->uncounted_to = pak_reader_position(reader);
        }
        if (start || is_all)
            return start != NULL;
    }
    pak_reader_seek(reader, first_row);
    return false;
}
