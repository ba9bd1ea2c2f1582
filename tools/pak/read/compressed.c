#include "read/compressed.h"

#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { FIRST_BYTES = 1 << 12, ZLIB_BUFFER_BYTES = 1 << 13 };

bool pak_name_matches(char const *pattern, char const *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool pak_has_plain_form(int directory, char const *path)
{
    if (pak_name_matches("*.csv", path))
        return false;
    char *const plain = pak_format("%.*s", (int)(strrchr(path, '.') - path), path);
    bool const exists = faccessat(directory, plain, F_OK, 0) == 0;
    free(plain);
    return exists;
}

/* zlib 1.3.2 takes a file for cut short if it ends just where the buffer does. */
struct gzFile_s *pak_gzip_open(int fd)
{
    struct stat status = {0};
    fstat(fd, &status);
    unsigned bytes = ZLIB_BUFFER_BYTES;
    while (status.st_size > 0 && status.st_size % bytes == 0)
        bytes++;
    gzFile file = pak_checked(gzdopen(fd, "r"));
    gzbuffer(file, bytes);
    return file;
}

static int open_either_form(int directory, char const *path, int flags)
{
    int fd = openat(directory, path, flags);
    if (fd < 0 && errno == ENOENT) {
        char *const compressed = pak_format("%s.gz", path);
        fd = openat(directory, compressed, flags);
        free(compressed);
    }
    return fd;
}

bool pak_has_either_form(int directory, char const *path)
{
    int const fd = open_either_form(directory, path, O_PATH | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

char *pak_read_whole_file(int directory, char const *path, size_t limit, size_t *length)
{
    int const fd = open_either_form(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    gzFile file = pak_gzip_open(fd);
    char *text = NULL;
    size_t room = FIRST_BYTES / 2;
    *length = 0;
    do {
        room = 2 * room <= limit ? 2 * room : limit + 1;
        text = pak_reallocate(text, room + 1, 1);
        int const got = gzread(file, text + *length, (unsigned)(room - *length));
        *length += got > 0 ? (size_t)got : 0;
    } while (*length == room && room <= limit);
    text[*length] = '\0';

    int status = Z_OK;
    gzerror(file, &status);
    int const error = status == Z_ERRNO       ? errno
                      : status == Z_MEM_ERROR ? ENOMEM
                      : status != Z_OK        ? EILSEQ
                      : *length > limit       ? EFBIG
                                              : 0;
    gzclose(file);
    if (error)
        free(text);
    errno = error;
    return error ? NULL : text;
}

char const *pak_unpack_command(char const *path)
{
    if (pak_name_matches("*.@(tar" PAK_COMPRESSED_SUFFIX "|t[gx]z|tbz?(2)|tzst)", path))
        return "tar -xf";
    return pak_name_matches("*.zip", path) ? "unzip" : NULL;
}
