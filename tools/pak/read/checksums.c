#include "read/file.h"

#include "base/hash.h"
#include "format/number.h"

/* A file must be in memory to be verified. No real open_*.csv comes near this size. */
enum { MAX_OPEN_FILE_BYTES = 1 << 26 };

/* Returns the end of the section's checksum line, or NULL. An event's name may look like such a
 * line, so the real one is the first whose checksum is right. */
static char *end_of_section(char *section, char const *end, char const *key)
{
    char wanted[2 * PAK_FORMAT_SLACK];
    size_t const length = (size_t)(pak_put_checksum(wanted, key, 0) - wanted);
    size_t const prefix = length - 16;
    char const *hashed = section;
    uint64_t hash = 0;
    for (char *line = section; (line = memmem(line, (size_t)(end - line), wanted, prefix));
         line++) {
        size_t const words = (size_t)(line - hashed) & ~(size_t)7;
        hash = pak_hash_bytes(hash, hashed, words);
        hashed += words;
        pak_put_checksum(wanted, key, pak_hash_bytes(hash, hashed, (size_t)(line - hashed)));
        if ((size_t)(end - line) >= length && memcmp(line, wanted, length) == 0)
            return line + length;
    }
    return NULL;
}

static char *next_line(char *text, char *end)
{
    char *const line_end = memchr(text, '\n', (size_t)(end - text));
    return line_end ? line_end + 1 : end;
}

struct pak_checksums pak_reader_verify(struct pak_reader *reader)
{
    struct pak_checksums result = {false, false, 0};
    reader->is_trace = false;
    if (reader->size > MAX_OPEN_FILE_BYTES)
        return result;
    while (reader->offset <= MAX_OPEN_FILE_BYTES &&
           pak_reader_fill(reader, (size_t)reader->size + 1))
        continue;

    char *const rows_end = end_of_section(reader->at, reader->end, PAK_CHECKSUM_KEY);
    result.rows_match = rows_end != NULL;
    result.totals_match = rows_end && end_of_section(next_line(rows_end, reader->end), reader->end,
                                                     PAK_TOTALS_CHECKSUM_KEY);
    if (result.totals_match)
        return result;
    result.fingerprint = pak_hash_bytes(0, reader->at, (size_t)(reader->end - reader->at));
    /* The bytes after the rows' checksum may be left over from an older version of the file. */
    if (rows_end && !reader->rewritten) {
        *rows_end = '\0';
        reader->end = rows_end;
        reader->ended = true;
    }
    return result;
}
