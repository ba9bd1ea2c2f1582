#include "read/step_rows.h"

#include "format/row.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>
#include <strings.h>

/* How far times may disagree once a spreadsheet has rounded them to two decimals. */
#define ROUNDING (20 * PAK_MILLISECOND)

enum { STEP, DATETIME, TSTART, TEND, TIMER, CALLS, INCLUSIVE, EXCLUSIVE };
enum { MAX_TITLE_LINES = 100, LINES_NAMED = 3, FEWEST_NAMES = 3 };

static char const *const column_names[PAK_STEP_COLUMNS] = {
    "step", "datetime", "tstart", "tend", "timer", "calls", "inclusive", "exclusive"};

void pak_step_rows_reject(struct pak_step_rows *rows, char *why)
{
    if (++rows->damaged_lines <= LINES_NAMED)
        pak_reader_report(&rows->reader, PAK_DAMAGE, rows->record.line, "%s; its step is skipped",
                          why);
    free(why);
}

static char *trim(char *text)
{
    text += strspn(text, " ");
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text;
}

/* Takes a "# key=value" in whichever cell it starts, since no comment holds a delimiter. */
static bool take_comment(struct pak_step_rows *rows, char *text)
{
    char *const hash = strchr(text, '#');
    char *const equals = hash ? hash + 1 + strcspn(hash + 1, "=,;\t\"") : NULL;
    if (!equals || *equals != '=')
        return false;
    *equals = '\0';
    equals[1 + strcspn(equals + 1, ",;\t\"")] = '\0';
    char *const key = trim(hash + 1);
    struct pak_reader *const reader = &rows->reader;
    if (!pak_comments_read(&reader->comments, key, trim(equals + 1), PAK_READ_NO_LISTS,
                           reader->options.pool))
        pak_reader_report(reader, PAK_DAMAGE, rows->record.line, "a bad value of %.40s", key);
    pak_reader_check_version(reader, rows->record.line);
    return true;
}

/* Returns how many of the columns the record names, if it is split at `delimiter`. */
static int count_names(struct pak_step_rows *rows, char delimiter, int uses[PAK_STEP_COLUMNS])
{
    char const *const first = strchr(rows->record.text, delimiter);
    struct pak_dialect const dialect = {delimiter, rows->record.crlf, first && first[1] == ' '};
    char *const copy = pak_format("%s", rows->record.text);
    struct pak_cells cells;
    int found = 0;
    bool const is_split = pak_csv_split(copy, dialect, &cells);
    for (size_t i = 0; is_split && i < cells.count; i++) {
        char const *const name = trim(cells.cell[i]);
        for (int column = 0; column < PAK_STEP_COLUMNS; column++) {
            if (strcasecmp(name, column_names[column]) == 0) {
                found += uses[column]++ == 0;
                rows->cell_of[column] = i;
            }
        }
    }
    free(copy);
    if (found >= FEWEST_NAMES) {
        rows->reader.dialect = dialect;
        rows->reader.columns.count = cells.count;
    }
    return found;
}

static enum pak_names_match take_names(struct pak_step_rows *rows)
{
    for (char const *delimiter = ",;\t"; *delimiter; delimiter++) {
        int uses[PAK_STEP_COLUMNS] = {0};
        if (count_names(rows, *delimiter, uses) < FEWEST_NAMES)
            continue;
        for (int column = 0; column < PAK_STEP_COLUMNS; column++) {
            if (uses[column] != 1) {
                pak_reader_report(&rows->reader, PAK_DAMAGE, rows->record.line,
                                  "%s column is named '%s'; file skipped",
                                  uses[column] ? "more than one" : "no", column_names[column]);
                return PAK_NAMES_BAD;
            }
        }
        return PAK_NAMES_GOOD;
    }
    return PAK_NAMES_NONE;
}

bool pak_step_rows_open(struct pak_step_rows *rows, struct pak_run *run, char const *name)
{
    struct pak_reader *const reader = &rows->reader;
    *rows = (struct pak_step_rows){0};
    if (!pak_reader_open_records(reader, run->directory, name,
                                 pak_run_read_options(run, PAK_READ_NO_LISTS)))
        return false;
    for (int titles = 0;
         titles < MAX_TITLE_LINES && pak_reader_next_record(reader, &rows->record);) {
        enum pak_names_match const match = take_names(rows);
        if (match != PAK_NAMES_NONE)
            return match == PAK_NAMES_GOOD;
        titles += !take_comment(rows, rows->record.text);
    }
    pak_reader_report(reader, PAK_DAMAGE, 0, PAK_NO_COLUMN_NAMES);
    return false;
}

static char *cell_in(struct pak_step_rows const *rows, struct pak_cells const *cells, int column)
{
    return rows->cell_of[column] < cells->count ? cells->cell[rows->cell_of[column]] : "";
}

static bool is_blank(char const *cell)
{
    return cell[strspn(cell, " \t")] == '\0';
}

/* Only a row has a start time: a comment may have moved to any column. */
static bool take_if_no_row(struct pak_step_rows *rows, struct pak_cells const *cells)
{
    char const *const tstart = cell_in(rows, cells, TSTART);
    if (!is_blank(tstart) && *tstart != '#')
        return strcasecmp(tstart, column_names[TSTART]) == 0;
    for (size_t i = 0; i < cells->count; i++) {
        char *const cell = cells->cell[i] + strspn(cells->cell[i], " \t");
        if (*cell == '#')
            take_comment(rows, cell);
        if (*cell)
            return *cell == '#';
    }
    return true;
}

/* The parsers return why the row is damaged, to be freed, or NULL. */
static char *parse_figures(struct pak_step_rows const *rows, struct pak_cells const *cells,
                           struct pak_step_line *line)
{
    int64_t *const values[PAK_STEP_COLUMNS] = {[STEP] = &line->step,
                                               [TSTART] = &line->tstart,
                                               [TEND] = &line->tend,
                                               [CALLS] = &line->timer.calls,
                                               [INCLUSIVE] = &line->timer.inclusive,
                                               [EXCLUSIVE] = &line->timer.exclusive};
    for (int column = 0; column < PAK_STEP_COLUMNS; column++) {
        if (!values[column] || (line->ends_step && (column == CALLS || column == EXCLUSIVE)))
            continue;
        enum pak_value_kind const kind =
            column == STEP || column == CALLS ? PAK_VALUE_NUMBER : PAK_VALUE_TIME;
        char const *const cell = cell_in(rows, cells, column);
        if (is_blank(cell) || !pak_parse_value(kind, cell, values[column]))
            return pak_format("%s is '%.60s', which is not %s", column_names[column], cell,
                              pak_value_description(kind));
        if (column >= INCLUSIVE && *values[column] < 0)
            return pak_format("%s is negative", column_names[column]);
    }
    if (line->ends_step && llabs(line->tend - line->tstart - line->timer.inclusive) > ROUNDING)
        return pak_format("the step's length is not the time from tstart to tend");
    return NULL;
}

static bool parse_text(char const *cell, char const **text)
{
    *text = cell + (*cell == '\'');
    for (size_t length = 0; *cell; cell += length)
        if ((length = pak_character_length(cell)) == 0)
            return false;
    return true;
}

static char *parse_row(struct pak_step_rows const *rows, struct pak_cells const *cells,
                       struct pak_step_line *line)
{
    size_t count = cells->count;
    while (count > rows->reader.columns.count && is_blank(cells->cell[count - 1]))
        count--;
    /* Spreadsheets leave out empty cells at the end, but so does a write that is cut short. */
    if (count > rows->reader.columns.count ||
        (!rows->record.whole && count < rows->reader.columns.count))
        return pak_format("%zu cells where there are %zu columns", count,
                          rows->reader.columns.count);
    line->ends_step =
        is_blank(cell_in(rows, cells, TIMER)) && is_blank(cell_in(rows, cells, CALLS));
    char *const why = parse_figures(rows, cells, line);
    if (why || (parse_text(cell_in(rows, cells, DATETIME), &line->datetime) &&
                parse_text(cell_in(rows, cells, TIMER), &line->timer.name)))
        return why;
    return pak_format("a text is not in UTF-8");
}

bool pak_step_rows_next(struct pak_step_rows *rows, struct pak_step_line *line)
{
    struct pak_record const *const record = &rows->record;
    while (pak_reader_next_record(&rows->reader, &rows->record)) {
        struct pak_cells cells;
        char *why = NULL;
        *line = (struct pak_step_line){.step = PAK_NO_NUMBER};
        if (strlen(record->text) != record->length)
            why = pak_format("NUL bytes, as a crashed host or file server leaves them");
        else if (!pak_csv_split(record->text, rows->reader.dialect, &cells))
            why = pak_format("a quote is out of place");
        else if (take_if_no_row(rows, &cells))
            continue;
        else if (!(why = parse_row(rows, &cells, line)))
            return true;

        if (!record->whole && record->lines == 1) {
            rows->torn = true;
            free(why);
            return false;
        }
        pak_step_rows_reject(rows, why);
        line->damaged = true;
        return true;
    }
    return false;
}

void pak_step_rows_close(struct pak_step_rows *rows)
{
    if (rows->damaged_lines > LINES_NAMED)
        pak_reader_report(&rows->reader, PAK_DAMAGE, 0, "%zu more damaged lines",
                          rows->damaged_lines - LINES_NAMED);
    pak_reader_close(&rows->reader);
}
