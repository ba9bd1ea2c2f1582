/* Opens a CSV file and splits it into records, whatever its columns are. */
#include "read/file.h"

#include "base/prefix.h"
#include "format/row.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define GZIP_MAGIC "\x1F\x8B"

enum { FIRST_READ_BYTES = 4096, READ_BYTES = 1 << 16, TAR_MAGIC_AT = 257 };

static void stop(struct pak_reader *reader)
{
    reader->at = reader->end;
    reader->ended = true;
}

/* Why the first bytes rule the file out, or NULL. */
static char const *unusable_start(char const *text, size_t length)
{
    if (length == 0)
        return "is empty";
    if (pak_starts_with(text, "\xFF\xFE") || pak_starts_with(text, "\xFE\xFF") ||
        (length > 3 && !text[0] != !text[1] && !text[2] != !text[3]))
        return "is in UTF-16; save it as CSV in UTF-8";
    if (pak_starts_with(text, "PK\3\4"))
        return "is a workbook or a zip file; save it as plain CSV";
    if (length > TAR_MAGIC_AT && pak_starts_with(text + TAR_MAGIC_AT, "ustar"))
        return "is an archive; unpack it with tar -xf";
    if (pak_starts_with(text, GZIP_MAGIC) || pak_starts_with(text, "BZh") ||
        pak_starts_with(text, "\3757zXZ") || pak_starts_with(text, "\x28\xB5\x2F\xFD"))
        return "is compressed, and not just once by gzip; unpack it";
    char const *const first_break = strpbrk(text, "\r\n");
    if (first_break && first_break[0] == '\r' && first_break[1] && !strchr("\r\n", first_break[1]))
        return "has lines that end in CR alone; save it with LF or CRLF";
    return NULL;
}

static bool open_regular_file(struct pak_reader *reader, int directory)
{
    struct stat status;
    reader->fd = pak_opener_open(reader->options.opener, directory, reader->name);
    if (reader->fd < 0 || fstat(reader->fd, &status) != 0) {
        pak_exit_if_exhausted(errno);
        reader->vanished = errno == ENOENT;
        if (!reader->vanished)
            pak_reader_report(reader, PAK_DAMAGE, 0, "cannot be opened: %s", strerror(errno));
        return false;
    }
    reader->size = status.st_size;
    reader->opened_version = status.st_mtim;
    if (llabs(status.st_mtim.tv_sec) < PAK_LONGEST_SECONDS)
        reader->modified = status.st_mtim.tv_sec * PAK_SECOND + status.st_mtim.tv_nsec;
    if (!S_ISREG(status.st_mode))
        pak_reader_report(reader, PAK_DAMAGE, 0, "is not a regular file");
    return S_ISREG(status.st_mode);
}

bool pak_reader_open_records(struct pak_reader *reader, int directory, char const *name,
                             struct pak_read_options options)
{
    *reader = (struct pak_reader){.options = options, .name = name, .dialect.delimiter = ','};
    reader->is_trace = true;
    reader->totals_known = PAK_NO_TIME;
    pak_comments_init(&reader->comments, options.pool);
    if (!open_regular_file(reader, directory))
        return false;
    pak_reader_fill(reader, FIRST_READ_BYTES);
    if (pak_starts_with(reader->at, GZIP_MAGIC)) {
        pak_reader_unpack(reader);
        pak_reader_fill(reader, FIRST_READ_BYTES);
    }
    char const *const why = unusable_start(reader->at, (size_t)(reader->end - reader->at));
    if (why) {
        pak_reader_report(reader, PAK_DAMAGE, 0, "%s", why);
        return false;
    }
    while (pak_starts_with(reader->at, BYTE_ORDER_MARK)) {
        reader->at += strlen(BYTE_ORDER_MARK);
        reader->rewritten = true;
    }
    return true;
}

/* A quote that is never closed means either that the file was cut within a cell with line breaks,
 * or a stray quote in a complete row. Returns the end of that row, or NULL for a cut. */
static char *end_despite_quote(struct pak_reader const *reader)
{
    size_t const left = (size_t)(reader->end - reader->at);
    char *const line_end = memchr(reader->at, '\n', left);
    if (!line_end || left > PAK_LINE_BYTES)
        return line_end;
    size_t cells = 1;
    for (char const *at = reader->at; at < line_end; at++)
        cells += *at == reader->dialect.delimiter;
    return cells == reader->columns.count && reader->end[-1] == '\n' ? line_end : NULL;
}

bool pak_reader_next_record(struct pak_reader *reader, struct pak_record *record)
{
    char *end = NULL;
    while (!(end = pak_csv_record_end(reader->at, reader->end, reader->dialect.delimiter,
                                      &record->lines)) &&
           reader->end - reader->at <= PAK_MAX_ROW_BYTES && pak_reader_fill(reader, READ_BYTES))
        continue;
    record->line = reader->line + 1;
    if ((end ? end : reader->end) - reader->at > PAK_MAX_ROW_BYTES) {
        pak_reader_report(reader, PAK_REFUSAL, record->line,
                          "a row of over 1 MiB, which pak never writes%s",
                          record->lines > 1 ? "; a closing quote may be missing" : "");
        stop(reader);
    }
    if (reader->at == reader->end)
        return false;
    if (!end && (end = end_despite_quote(reader)))
        record->lines = 1;

    record->has_line_end = end != NULL;
    record->text = reader->at;
    reader->at = end ? end + 1 : reader->end;
    reader->line += record->lines;
    end = end ? end : reader->end;
    record->crlf = end > record->text && end[-1] == '\r';
    while (end > record->text && end[-1] == '\r')
        end--;
    *end = '\0';
    record->length = (size_t)(end - record->text);
    reader->rewritten |= record->crlf;
    return true;
}

void pak_reader_check_version(struct pak_reader *reader, size_t line)
{
    int64_t const version = reader->comments.header.format_version;
    if (version <= PAK_FORMAT_VERSION)
        return;
    pak_reader_report(reader, PAK_REFUSAL, line, PAK_NEWER_VERSION, (long long)version,
                      PAK_FORMAT_VERSION);
    stop(reader);
}
