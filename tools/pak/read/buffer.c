/* Fills the reader's buffer from its file, and passes problems to its handler. */
#include "read/file.h"

#include "read/compressed.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 14 };

/* Does what pread does. zlib goes back by starting again, which only the search for the last rows
 * asks for. */
static ssize_t read_at(struct pak_reader const *reader, char *bytes, size_t count, off_t offset)
{
    if (!reader->gzip)
        return TEMP_FAILURE_RETRY(pread(reader->fd, bytes, count, offset));
    /* Going on, zlib 1.3.2 would take the end that it forgets here for a member cut short. */
    if (offset < gztell(reader->gzip))
        gzclearerr(reader->gzip);
    return gzseek(reader->gzip, offset, SEEK_SET) < 0
               ? -1
               : gzread(reader->gzip, bytes, (unsigned)count);
}

/* Returns how many bytes it has got, and reports why there are no more, unless the file ends. */
static size_t read_or_report(struct pak_reader *reader, char *bytes, size_t count, off_t offset)
{
    ssize_t const got = read_at(reader, bytes, count, offset);
    int status = got < 0 ? Z_ERRNO : Z_OK;
    if (reader->gzip)
        gzerror(reader->gzip, &status);
    if (status == Z_ERRNO || status == Z_MEM_ERROR) {
        pak_exit_if_exhausted(errno);
        pak_reader_report(reader, PAK_DAMAGE, 0, "cannot be read: %s", strerror(errno));
    } else if (status != Z_OK) {
        pak_reader_report(reader, PAK_DAMAGE, 0, "its compressed data %s; copy it again",
                          status == Z_BUF_ERROR ? "are cut short" : "are damaged");
    }
    return got < 0 ? 0 : (size_t)got;
}

void pak_reader_unpack(struct pak_reader *reader)
{
    lseek(reader->fd, 0, SEEK_SET); /* The opener may have lent it to an earlier reader. */
    reader->gzip = pak_gzip_open(reader->fd);
    reader->size = -1;
    pak_reader_seek(reader, 0);
}

off_t pak_reader_size(struct pak_reader *reader)
{
    char chunk[CHUNK_BYTES];
    for (off_t at = reader->offset; reader->size < 0; at += CHUNK_BYTES) {
        size_t const got = read_or_report(reader, chunk, CHUNK_BYTES, at);
        if (got < CHUNK_BYTES)
            reader->size = at + (off_t)got;
    }
    return reader->size;
}

/* Skipped lines are counted only when a problem needs its line number. */
static size_t count_skipped_lines(struct pak_reader const *reader)
{
    char chunk[CHUNK_BYTES];
    size_t lines = 0;
    for (off_t at = reader->uncounted_from; at < reader->uncounted_to;) {
        off_t const left = reader->uncounted_to - at;
        ssize_t const got =
            read_at(reader, chunk, left < (off_t)sizeof chunk ? (size_t)left : sizeof chunk, at);
        if (got <= 0)
            break;
        for (char const *c = chunk; (c = memchr(c, '\n', (size_t)(chunk + got - c))); c++)
            lines++;
        at += got;
    }
    return lines;
}

void pak_reader_report(struct pak_reader *reader, enum pak_severity severity, size_t line,
                       char const *format, ...)
{
    if (!reader->options.on_problem || (reader->muted && severity != PAK_REFUSAL))
        return;
    char text[2 * PAK_PROBLEM_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct pak_read_problem const problem = {severity, reader->name,
                                             line ? line + count_skipped_lines(reader) : 0, text};
    reader->options.on_problem(reader->options.context, &problem);
}

static bool is_as_opened(struct pak_reader const *reader)
{
    struct stat now;
    return fstat(reader->fd, &now) == 0 && now.st_size == reader->size &&
           now.st_mtim.tv_sec == reader->opened_version.tv_sec &&
           now.st_mtim.tv_nsec == reader->opened_version.tv_nsec;
}

/* A rank replaces the end of its trace, and half of an old row with half of a new one may well look
 * like a row. So while the file changes, each chunk is read again, together with the row that it
 * continues and the seam to the last chunk. */
static bool is_of_one_version(struct pak_reader const *reader, size_t unread, size_t got)
{
    if (!reader->is_trace || reader->gzip || reader->offset == 0 || got == 0 ||
        is_as_opened(reader))
        return true;
    size_t const seam = reader->seam_bytes;
    size_t const before = unread > seam ? unread : seam;
    char *const again = pak_allocate(before + got, 1);
    bool const is_same = pread(reader->fd, again, before + got, reader->offset - (off_t)before) ==
                             (ssize_t)(before + got) &&
                         memcmp(again + before - seam, reader->seam, seam) == 0 &&
                         memcmp(again + before - unread, reader->buffer, unread + got) == 0;
    free(again);
    return is_same;
}

static void keep_seam(struct pak_reader *reader, size_t got)
{
    reader->seam_bytes = got < sizeof reader->seam ? got : sizeof reader->seam;
    memcpy(reader->seam, reader->end - reader->seam_bytes, reader->seam_bytes);
}

bool pak_reader_fill(struct pak_reader *reader, size_t bytes)
{
    if (reader->ended)
        return false;
    size_t unread = (size_t)(reader->end - reader->at);
    if (unread > 0)
        memmove(reader->buffer, reader->at, unread);
    if (unread + bytes > reader->capacity) {
        reader->capacity = unread + bytes;
        reader->buffer = pak_reallocate(reader->buffer, reader->capacity + 1 + PAK_READ_SLACK, 1);
    }
    size_t got = read_or_report(reader, reader->buffer + unread, bytes, reader->offset);
    if (!is_of_one_version(reader, unread, got)) {
        pak_reader_report(reader, PAK_NOTE, 0, "its last rows were being replaced; skipped");
        unread = 0;
        got = 0;
    }
    reader->offset += (off_t)got;
    reader->at = reader->buffer;
    reader->end = reader->buffer + unread + got;
    keep_seam(reader, got);
    memset(reader->end, 0, 1 + PAK_READ_SLACK);
    /* A short read that reaches the known size saves asking again. */
    reader->ended = got == 0 || (got < bytes && reader->offset >= reader->size);
    return got > 0;
}

void pak_reader_seek(struct pak_reader *reader, off_t offset)
{
    reader->at = reader->end;
    reader->offset = offset;
    reader->seam_bytes = 0;
    reader->ended = false;
}
