#include "read/file.h"

#include "util/memory.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_TITLE_LINES = 100, LINES_NAMED = 3 };

void pak_reader_reject(struct pak_reader *reader, struct pak_record const *record, char const *why,
                       char const *skipped)
{
    if (++reader->damaged_lines > LINES_NAMED)
        return;
    if (!skipped && record->lines > 1)
        pak_reader_report(reader, PAK_DAMAGE, record->line, "%s; %zu lines skipped", why,
                          record->lines);
    else
        pak_reader_report(reader, PAK_DAMAGE, record->line, "%s; %s", why,
                          skipped ? skipped : "line skipped");
}

static void report_torn(struct pak_reader *reader)
{
    reader->torn = true;
    pak_reader_report(reader, PAK_NOTE, 0, "the last line is cut short, as by a kill; skipped");
}

static char *trim(char *text, char *end)
{
    enum { STRIDE = 8 }; /* Open files are padded with hundreds of blanks. */
    while (end - text >= STRIDE && !memcmp(end - STRIDE, "        ", STRIDE))
        end -= STRIDE;
    while (end > text && end[-1] == ' ')
        end--;
    *end = '\0';
    while (*text == ' ')
        text++;
    return text;
}

static unsigned wanted_lists(struct pak_reader const *reader)
{
    pak_ns_t const updated = reader->comments.totals.updated;
    return updated != PAK_NO_TIME && updated <= reader->totals_known ? PAK_READ_NO_LISTS
                                                                     : reader->options.lists;
}

static bool is_checksum_key(char const *key, char const *end)
{
    /* Both keys end in 'm' and few others do, which spares most calls of strcmp. */
    return end > key && (end[-1] == 'm' || end[-1] == '\0' || end[-1] == ' ') &&
           (strcmp(key, PAK_CHECKSUM_KEY) == 0 || strcmp(key, PAK_TOTALS_CHECKSUM_KEY) == 0);
}

/* `text` follows the '#'. */
static void take_comment(struct pak_reader *reader, struct pak_record const *record, char *text)
{
    char *const equals = strchr(text, '=');
    if (!equals)
        return;
    char *const value = trim(equals + 1, equals + strlen(equals));
    char *const key = trim(text, equals);
    if (is_checksum_key(key, equals)) {
        reader->checksum_lines++;
    } else if (!record->has_line_end && !reader->rewritten && !reader->options.schema) {
        report_torn(reader);
    } else if (!pak_comments_read(&reader->comments, key, value, wanted_lists(reader),
                                  reader->options.pool)) {
        char why[PAK_PROBLEM_BYTES];
        (void)snprintf(why, sizeof why, "'%.60s' is not a value of %.40s", value, key);
        pak_reader_reject(reader, record, why, NULL);
    } else {
        pak_reader_check_version(reader, record->line);
    }
}

/* This is a fast path for comments as the library writes them, which fill most of a short file. */
static bool take_plain_comment(struct pak_reader *reader)
{
    char *const text = reader->at;
    if (text[0] != '#' || text[1] != ' ' || reader->rewritten)
        return false;
    char *const end = text + strcspn(text, "\n\r\t\",;");
    if (*end != '\n' || end - text > PAK_MAX_ROW_BYTES)
        return false;
    *end = '\0';
    reader->at = end + 1;
    struct pak_record const record = {text, (size_t)(end - text), ++reader->line, 1, true, false};
    take_comment(reader, &record, text + 2);
    return true;
}

static bool next_other_record(struct pak_reader *reader, struct pak_record *record)
{
    while (take_plain_comment(reader))
        continue;
    return pak_reader_next_record(reader, record);
}

/* Above the column names the delimiter is not known yet, but a comment contains none of them. */
static bool take_leading_comment(struct pak_reader *reader, struct pak_record const *record)
{
    char *const hash = strchr(record->text, '#');
    if (!hash || (hash > record->text && (!strchr(",;\t\" ", hash[-1]) || !strchr(hash, '='))))
        return false;
    if (hash[1] && strchr(",;\t\"", hash[1]))
        return false; /* the name of a column of row numbers */
    char *end = hash + strcspn(hash, ",;\t\"");
    if (end[0] == ',' && end[1] >= '0' && end[1] <= '9') /* a decimal comma */
        end += 1 + strcspn(end + 1, ",;\t\"");
    reader->rewritten |= hash > record->text || *end != '\0';
    *end = '\0';
    take_comment(reader, record, hash + 1);
    return true;
}

static struct pak_dialect guess_dialect(struct pak_record const *names)
{
    size_t commas = 0;
    size_t semicolons = 0;
    size_t tabs = 0;
    for (char const *at = names->text; *at; at++) {
        commas += *at == ',';
        semicolons += *at == ';';
        tabs += *at == '\t';
    }
    struct pak_dialect dialect = {',', names->crlf, false};
    if (semicolons > commas || tabs > commas)
        dialect.delimiter = semicolons > tabs ? ';' : '\t';
    char const *const first = strchr(names->text, dialect.delimiter);
    dialect.padded = first && first[1] == ' ';
    return dialect;
}

static enum pak_names_match take_names(struct pak_reader *reader, struct pak_record const *record)
{
    struct pak_dialect const dialect = guess_dialect(record);
    struct pak_cells cells;
    char why[PAK_PROBLEM_BYTES];
    reader->rewritten |= strchr(record->text, '"') != NULL;
    struct pak_schema const schema =
        reader->options.schema ? *reader->options.schema
                               : pak_row_parser_prepare(reader->comments.header.preloaded > 0);
    enum pak_names_match const match = pak_csv_split(record->text, dialect, &cells)
                                           ? pak_columns_find(&reader->columns, &cells, schema, why)
                                           : PAK_NAMES_NONE;
    if (match == PAK_NAMES_BAD)
        pak_reader_report(reader, PAK_DAMAGE, record->line, "%s; file skipped", why);
    if (match == PAK_NAMES_GOOD) {
        reader->dialect = dialect;
        reader->quick = reader->columns.as_written && dialect.delimiter == ',' && !dialect.padded &&
                        !dialect.crlf;
    }
    reader->rewritten |= !reader->quick;
    return match;
}

static bool read_header(struct pak_reader *reader)
{
    struct pak_record record;
    for (int titles = 0; titles < MAX_TITLE_LINES && next_other_record(reader, &record);) {
        if (take_leading_comment(reader, &record))
            continue;
        enum pak_names_match const match = take_names(reader, &record);
        if (match != PAK_NAMES_NONE)
            return match == PAK_NAMES_GOOD;
        titles++;
    }
    pak_reader_report(reader, PAK_DAMAGE, 0,
                      "has no line of column names, separated by commas, semicolons or tabs");
    return false;
}

bool pak_reader_open(struct pak_reader *reader, int directory, char const *name,
                     struct pak_read_options options)
{
    return pak_reader_open_records(reader, directory, name, options) && read_header(reader);
}

/* Consumes a comment or blank line. A spreadsheet pads a comment with cells, moves it with its
 * column, and unquotes a name like "#1", so rows are recognised by having a start time. */
static bool take_if_no_row(struct pak_reader *reader, struct pak_record const *record,
                           struct pak_cells const *cells)
{
    char const *tstart =
        reader->columns.tstart < cells->count ? cells->cell[reader->columns.tstart] : "";
    tstart += strspn(tstart, " \t");
    if (*tstart && *tstart != '#')
        return false;
    bool blank = true;
    for (size_t i = 0; i < cells->count; i++) {
        char *const cell = cells->cell[i] + strspn(cells->cell[i], " \t");
        if (*cell == '#' && (blank || (reader->rewritten && strchr(cell, '=')))) {
            reader->rewritten |= cells->count > 1 || record->text[record->length - 1] == '"';
            take_comment(reader, record, cell + 1);
            return true;
        }
        blank &= *cell == '\0';
    }
    reader->rewritten |= blank;
    return blank;
}

/* An editor may drop the last line end. The row is still complete if its times add up. */
static bool is_complete_anyway(struct pak_reader const *reader, struct pak_cells const *cells,
                               struct pak_row const *row)
{
    struct pak_member const *const last = reader->columns.members[reader->columns.count - 1];
    return cells->count >= reader->columns.count && row->tend != PAK_NO_TIME &&
           (reader->rewritten ||
            (row->duration == row->tend - row->tstart && (!last || last->kind == PAK_VALUE_TIME)));
}

bool pak_reader_next_cells(struct pak_reader *reader, struct pak_record *record,
                           struct pak_cells *cells, char const **damage)
{
    *damage = NULL;
    while (next_other_record(reader, record)) {
        if (strlen(record->text) != record->length)
            *damage = "NUL bytes, as a crashed host or file server leaves them";
        else if (!pak_csv_split(record->text, reader->dialect, cells))
            *damage = "a quote is out of place";
        else if (take_if_no_row(reader, record, cells))
            continue;
        return true;
    }
    return false;
}

static PAK_NOINLINE bool next_slowly(struct pak_reader *reader, struct pak_row *row)
{
    struct pak_record record;
    struct pak_cells cells;
    char why[PAK_PROBLEM_BYTES];
    for (char const *damage; pak_reader_next_cells(reader, &record, &cells, &damage);) {
        if (!damage && !pak_row_parse(&reader->columns, &cells, row, why))
            damage = why;
        if (!damage && row->tend == PAK_NO_TIME && reader->is_trace)
            damage = "a row of a trace has no tend";
        if (!damage && (record.has_line_end || is_complete_anyway(reader, &cells, row))) {
            reader->respelled |=
                !reader->is_trace && pak_row_is_respelled(&reader->columns, &cells);
            return true;
        }
        if (record.has_line_end)
            pak_reader_reject(reader, &record, damage, NULL);
        else
            report_torn(reader);
    }
    return false;
}

bool pak_reader_next(struct pak_reader *reader, struct pak_row *row)
{
    char *const next =
        reader->quick ? pak_row_parse_quickly(&reader->columns, reader->at, row) : NULL;
    if (PAK_UNLIKELY(!next || next - reader->at > PAK_MAX_ROW_BYTES))
        return next_slowly(reader, row);
    reader->at = next;
    reader->line++;
    return true;
}

size_t pak_reader_last_rows(struct pak_reader *reader, struct pak_row *rows, size_t room)
{
    char *const text = pak_format("%s", reader->comments.status.last_rows);
    char *end = text;
    for (; *end; end++)
        *end = pak_swap_comma(*end);
    struct pak_columns const columns =
        pak_columns_as_written(pak_row_parser_prepare(reader->comments.header.preloaded > 0));
    size_t count = 0;
    size_t lines = 0;
    for (char *at = text, *row_end = NULL;
         count < room && (row_end = pak_csv_record_end(at, end, ',', &lines)); at = row_end + 1) {
        struct pak_cells cells;
        char why[PAK_PROBLEM_BYTES];
        *row_end = '\0';
        if (pak_csv_split(at, (struct pak_dialect){.delimiter = ','}, &cells) &&
            pak_row_parse(&columns, &cells, &rows[count], why) && rows[count].tend != PAK_NO_TIME)
            pak_row_keep(&rows[count++], reader->options.pool);
    }
    free(text);
    return count;
}

void pak_reader_close(struct pak_reader *reader)
{
    if (reader->damaged_lines > LINES_NAMED)
        pak_reader_report(reader, PAK_DAMAGE, 0, "%zu more damaged lines skipped",
                          reader->damaged_lines - LINES_NAMED);
    if (reader->gzip)
        gzclose(reader->gzip);
    else if (reader->fd >= 0)
        close(reader->fd);
    free(reader->buffer);
    pak_comments_free(&reader->comments);
}
