#include "read/file.h"

#include "base/hash.h"
#include "format/number.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>

/* A file must be in memory to be verified. No real open_*.csv comes near this size. */
enum { MAX_OPEN_FILE_BYTES = 1 << 26 };

enum { CHECKSUM_DIGITS = 16 };

#define CHANGES_KEY "# " PAK_TOTALS_CHANGES_KEY "="

/* Returns the end of the section's checksum line, or NULL. An event's name may look like such a
 * line, so the real one is the first whose checksum is right. */
static char *end_of_section(char *section, char const *end, char const *key)
{
    char wanted[2 * PAK_FORMAT_SLACK];
    size_t const length = (size_t)(pak_put_checksum(wanted, key, 0) - wanted);
    size_t const prefix = length - CHECKSUM_DIGITS;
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

/* Copies the text from `old` to `old_end` with the changes, which it decodes in place. Returns the
 * end of the copy, or NULL if they do not fit that text. */
static char *apply_changes(char *out, char const *old, char const *old_end, char *changes)
{
    char *rest = NULL;
    for (char *at = strtok_r(changes, " ", &rest); at; at = strtok_r(NULL, " ", &rest)) {
        char *const colon = strchr(at, ':');
        if (!colon)
            return NULL;
        size_t const length = pak_decode_value(colon + 1);
        size_t const kept = strtoul(at, &at, 10);
        size_t const dropped = *at == '-' ? strtoul(at + 1, &at, 10) : length;
        size_t const left = (size_t)(old_end - old);
        if (at != colon || kept > left || dropped > left - kept)
            return NULL;
        out = pak_put_bytes(pak_put_bytes(out, old, kept), colon + 1, length);
        old += kept + dropped;
    }
    return pak_put_bytes(out, old, (size_t)(old_end - old));
}

static void end_at(struct pak_reader *reader, char *end)
{
    *end = '\0';
    reader->end = end;
    reader->ended = true;
}

/* Puts the totals with the changes in `line` in place of all from `totals` on. Returns false, and
 * leaves the totals as they are, if the result does not match the line's checksum. */
static bool take_changes(struct pak_reader *reader, char *totals, char const *totals_end,
                         char *line)
{
    size_t const key_bytes = strlen(CHANGES_KEY) + CHECKSUM_DIGITS;
    char *const changes = line + strnlen(line, key_bytes);
    char *const fresh = pak_allocate((size_t)(reader->end - totals), 1);
    *strchrnul(changes, '\n') = '\0';
    char const *const fresh_end = apply_changes(fresh, totals, totals_end, changes);
    size_t const length = fresh_end ? (size_t)(fresh_end - fresh) : 0;
    char wanted[2 * PAK_FORMAT_SLACK];
    pak_put_checksum(wanted, PAK_TOTALS_CHANGES_KEY, pak_hash_bytes(0, fresh, length));
    bool const matches = fresh_end && strncmp(line, wanted, key_bytes) == 0;
    end_at(reader, matches ? pak_put_bytes(totals, fresh, length) : line);
    free(fresh);
    return matches;
}

struct pak_checksums pak_reader_verify(struct pak_reader *reader)
{
    struct pak_checksums result = {0};
    reader->is_trace = false;
    if (pak_reader_size(reader) > MAX_OPEN_FILE_BYTES)
        return result;
    while (reader->offset <= MAX_OPEN_FILE_BYTES &&
           pak_reader_fill(reader, (size_t)reader->size + 1))
        continue;

    char *const rows_end = end_of_section(reader->at, reader->end, PAK_CHECKSUM_KEY);
    result.rows_match = rows_end != NULL;
    char *const totals = rows_end ? next_line(rows_end, reader->end) : NULL;
    char *const totals_end =
        totals ? end_of_section(totals, reader->end, PAK_TOTALS_CHECKSUM_KEY) : NULL;
    char *const rest = totals_end ? next_line(totals_end, reader->end) : NULL;
    result.totals_match = totals_end != NULL;
    result.is_whole = rest == reader->end;
    if (result.is_whole)
        return result;
    result.fingerprint = pak_hash_bytes(0, reader->at, (size_t)(reader->end - reader->at));
    if (rest && pak_starts_with(rest, CHANGES_KEY))
        result.is_whole = take_changes(
            reader, totals, totals_end - strlen("# " PAK_TOTALS_CHECKSUM_KEY "=") - CHECKSUM_DIGITS,
            rest);
    /* The bytes after the last good checksum may be left over from an older version of the file. */
    else if (rows_end && !reader->rewritten)
        end_at(reader, rest ? rest : rows_end);
    return result;
}
