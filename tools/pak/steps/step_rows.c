#include "steps/step_rows.h"

#include "format/read_memory.h"
#include "format/row.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* How far times may disagree once a spreadsheet has rounded them to two decimals. */
#define ROUNDING (20 * PAK_MILLISECOND)

enum { STEP, DATETIME, TSTART, TEND, TIMER, CALLS, INCLUSIVE, EXCLUSIVE };
enum { MAX_TITLE_LINES = 100, LINES_NAMED = 3, FEWEST_NAMES = 3 };

static char const *const column_names[PAK_STEP_COLUMNS] = {
    "step", "datetime", "tstart", "tend", "timer", "calls", "inclusive", "exclusive"};

static void report_at(struct pak_step_rows *rows, enum pak_severity severity, size_t line,
                      char *text)
{
    pak_run_add_problem(rows->run, &(struct pak_read_problem){severity, rows->name, line, text});
    free(text);
}

void pak_step_rows_report(struct pak_step_rows *rows, enum pak_severity severity, char *text)
{
    report_at(rows, severity, 0, text);
}

void pak_step_rows_reject(struct pak_step_rows *rows, char *why)
{
    if (++rows->damaged_lines <= LINES_NAMED)
        report_at(rows, PAK_DAMAGE, rows->line, pak_format("%s; its step is skipped", why));
    free(why);
}

/* Appends one line to the record. False at the end of the file. */
static bool append_line(struct pak_step_rows *rows)
{
    for (int c = 0; c != '\n'; rows->record[rows->length++] = (char)c) {
        if ((c = getc_unlocked(rows->file)) == EOF || rows->length > PAK_MAX_ROW_BYTES)
            return false;
        if (rows->length + 2 + PAK_READ_SLACK > rows->capacity) {
            rows->capacity *= 2;
            rows->record = pak_reallocate(rows->record, rows->capacity, 1);
        }
    }
    rows->lines_read++;
    return true;
}

/* No name is that long, so a quote that is still open is a stray one. */
static bool is_complete(struct pak_step_rows const *rows)
{
    size_t lines = 0;
    return rows->length > PAK_LINE_BYTES ||
           pak_csv_record_end(rows->record, rows->record + rows->length, rows->dialect.delimiter,
                              &lines);
}

static bool next_record(struct pak_step_rows *rows)
{
    rows->length = 0;
    rows->line = rows->lines_read + 1;
    while ((rows->whole = append_line(rows)) && !is_complete(rows))
        continue;
    if (ferror(rows->file))
        report_at(rows, PAK_DAMAGE, 0, pak_format("cannot be read: %s", strerror(errno)));
    if (rows->length > PAK_MAX_ROW_BYTES)
        report_at(rows, PAK_REFUSAL, rows->line,
                  pak_format("a row of over 1 MiB, which pak never writes"));
    if (rows->length == 0 || ferror(rows->file) || rows->run->refusal)
        return false;
    rows->length -= rows->whole;
    rows->dialect.crlf = rows->length > 0 && rows->record[rows->length - 1] == '\r';
    while (rows->length > 0 && rows->record[rows->length - 1] == '\r')
        rows->length--;
    memset(rows->record + rows->length, 0, 1 + PAK_READ_SLACK);
    return true;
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
    if (!pak_comments_read(&rows->comments, key, trim(equals + 1), PAK_READ_NO_LISTS,
                           &rows->run->pool))
        report_at(rows, PAK_DAMAGE, rows->line, pak_format("a bad value of %.40s", key));
    if (rows->comments.header.format_version > PAK_FORMAT_VERSION)
        report_at(rows, PAK_REFUSAL, rows->line,
                  pak_format(PAK_NEWER_VERSION, (long long)rows->comments.header.format_version,
                             PAK_FORMAT_VERSION));
    return true;
}

/* Returns how many of the columns the record names, if it is split at `delimiter`. */
static int count_names(struct pak_step_rows *rows, char delimiter, int uses[PAK_STEP_COLUMNS])
{
    char const *const first = strchr(rows->record, delimiter);
    struct pak_dialect const dialect = {delimiter, false, first && first[1] == ' '};
    char *const copy = pak_format("%s", rows->record);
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
        rows->dialect = dialect;
        rows->cell_count = cells.count;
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
                report_at(rows, PAK_DAMAGE, rows->line,
                          pak_format("%s column is named '%s'; file skipped",
                                     uses[column] ? "more than one" : "no", column_names[column]));
                return PAK_NAMES_BAD;
            }
        }
        return PAK_NAMES_GOOD;
    }
    return PAK_NAMES_NONE;
}

static bool read_header(struct pak_step_rows *rows)
{
    size_t const mark = strlen(BYTE_ORDER_MARK);
    for (int titles = 0; titles < MAX_TITLE_LINES && next_record(rows);) {
        while (strncmp(rows->record, BYTE_ORDER_MARK, mark) == 0)
            memmove(rows->record, rows->record + mark, (rows->length -= mark) + 1);
        if (memchr(rows->record, '\r', rows->length) && rows->lines_read == 0) {
            report_at(rows, PAK_DAMAGE, 0,
                      pak_format("has lines that end in CR alone; save it with LF or CRLF"));
            return false;
        }
        enum pak_names_match const match = take_names(rows);
        if (match != PAK_NAMES_NONE)
            return match == PAK_NAMES_GOOD;
        titles += !take_comment(rows, rows->record);
    }
    report_at(rows, PAK_DAMAGE, 0,
              pak_format("has no line of column names; it must be plain CSV in UTF-8, "
                         "separated by commas, semicolons or tabs"));
    return false;
}

bool pak_step_rows_open(struct pak_step_rows *rows, struct pak_run *run, char const *name)
{
    *rows = (struct pak_step_rows){.run = run, .name = name, .dialect.delimiter = ','};
    rows->capacity = BUFSIZ;
    rows->record = pak_allocate(rows->capacity, 1);
    pak_comments_init(&rows->comments, &run->pool);
    /* O_NONBLOCK, lest a pipe of that name hang us. */
    int const fd = openat(run->directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        report_at(rows, PAK_DAMAGE, 0, pak_format("cannot be opened: %s", strerror(errno)));
        return false;
    }
    if (!(rows->file = fdopen(fd, "r")))
        pak_out_of_memory();
    return read_header(rows);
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
    while (count > rows->cell_count && is_blank(cells->cell[count - 1]))
        count--;
    /* Spreadsheets leave out empty cells at the end, but so does a write that is cut short. */
    if (count > rows->cell_count || (!rows->whole && count < rows->cell_count))
        return pak_format("%zu cells where there are %zu columns", count, rows->cell_count);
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
    while (next_record(rows)) {
        struct pak_cells cells;
        char *why = NULL;
        *line = (struct pak_step_line){.step = PAK_NO_NUMBER};
        if (strlen(rows->record) != rows->length)
            why = pak_format("NUL bytes, as a crashed host or file server leaves them");
        else if (!pak_csv_split(rows->record, rows->dialect, &cells))
            why = pak_format("a quote is out of place");
        else if (take_if_no_row(rows, &cells))
            continue;
        else if (!(why = parse_row(rows, &cells, line)))
            return true;

        if (!rows->whole && rows->lines_read < rows->line) {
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
        report_at(rows, PAK_DAMAGE, 0,
                  pak_format("%zu more damaged lines", rows->damaged_lines - LINES_NAMED));
    if (rows->file)
        fclose(rows->file);
    free(rows->record);
    pak_comments_free(&rows->comments);
}
