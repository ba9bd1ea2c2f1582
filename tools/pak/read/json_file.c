#include "read/json_file.h"

#include "base/prefix.h"
#include "format/escape.h"
#include "format/number.h"
#include "read/row.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* This leaves ample room for metadata with the longest possible command line. */
enum { MAX_JSON_BYTES = 1 << 25 };

/* cJSON hands invalid UTF-8 on, and ends a string at \u0000. Both become U+FFFD. */
static char *with_replacements(char const *text, size_t length)
{
    char *const valid = pak_reallocate(NULL, PAK_CELL_BYTES(length), 1);
    *pak_put_utf8(valid, text, length) = '\0';
    for (char *at = valid; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (pak_starts_with(at, "\\u0000"))
            pak_put_string(at, "\\ufffd");
    return valid;
}

/* Returns NULL, with errno set, unless the text is exactly one JSON value. */
static cJSON *parse_text(char const *text, size_t length)
{
    errno = EILSEQ;
    if (memchr(text, '\0', length))
        return NULL;
    char *const valid = with_replacements(text, length);
    /* cJSON gives NULL for bad text and for a lack of memory alike. */
    errno = 0;
    cJSON *const document = cJSON_ParseWithOpts(valid, NULL, true);
    int const error = errno == ENOMEM ? ENOMEM : EILSEQ;
    free(valid);
    errno = error;
    return document;
}

static cJSON *parse_file(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    size_t const size = status.st_size <= MAX_JSON_BYTES ? (size_t)status.st_size : 0;
    char *const text = pak_allocate(size + 1, 1);
    ssize_t got = 0;
    size_t length = 0;
    while (length < size && (got = read(fd, text + length, size - length)) > 0)
        length += (size_t)got;
    cJSON *const document = got < 0 ? NULL : parse_text(text, length);
    int const error = errno;
    free(text);
    errno = error;
    return document;
}

cJSON *pak_json_load(int directory, char const *path)
{
    int const fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    cJSON *const document = fd < 0 ? NULL : parse_file(fd);
    int const error = document ? EILSEQ : errno;
    if (fd >= 0)
        close(fd);
    if (cJSON_IsObject(document))
        return document;
    pak_exit_if_exhausted(error);
    cJSON_Delete(document);
    errno = error;
    return NULL;
}

int64_t pak_json_format_version(cJSON const *document)
{
    double const version = pak_json_number_in(document, "format_version");
    return version > INT_MAX ? INT_MAX : version >= 1 ? (int64_t)version : PAK_NO_NUMBER;
}
