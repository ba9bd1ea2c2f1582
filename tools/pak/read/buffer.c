/* Fills the reader's buffer from its file, and passes problems to its handler. */
#include "read/file.h"

#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Skipped lines are counted only when a problem needs its line number. */
static size_t count_skipped_lines(struct pak_reader const *reader)
{
    char chunk[1 << 14];
    size_t lines = 0;
    for (off_t at = reader->uncounted_from; at < reader->uncounted_to;) {
        off_t const left = reader->uncounted_to - at;
        ssize_t const got =
            pread(reader->fd, chunk, left < (off_t)sizeof chunk ? (size_t)left : sizeof chunk, at);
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
    if (!reader->is_trace || reader->offset == 0 || got == 0 || is_as_opened(reader))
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
    ssize_t got = 0;
    do
        got = pread(reader->fd, reader->buffer + unread, bytes, reader->offset);
    while (got < 0 && errno == EINTR);
    if (got < 0) {
        pak_exit_if_exhausted(errno);
        pak_reader_report(reader, PAK_DAMAGE, 0, "cannot be read: %s", strerror(errno));
        got = 0;
    }
    if (!is_of_one_version(reader, unread, (size_t)got)) {
        pak_reader_report(reader, PAK_NOTE, 0, "its last rows were being replaced; skipped");
        unread = 0;
        got = 0;
    }
    reader->offset += got;
    reader->at = reader->buffer;
    reader->end = reader->buffer + unread + got;
    keep_seam(reader, (size_t)got);
    memset(reader->end, 0, 1 + PAK_READ_SLACK);
    /* A short read that reaches the known size saves asking again. */
    reader->ended = got == 0 || ((size_t)got < bytes && reader->offset >= reader->size);
    return got > 0;
}

void pak_reader_seek(struct pak_reader *reader, off_t offset)
{
    reader->at = reader->end;
    reader->offset = offset;
    reader->seam_bytes = 0;
    reader->ended = false;
}
