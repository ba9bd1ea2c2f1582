#include "output/files/mirror.h"

#include <string.h>

enum { BLOCK = 16 };

static size_t common_start(char const *a, char const *b, size_t length)
{
    size_t same = 0;
    while (same + BLOCK <= length && memcmp(a + same, b + same, BLOCK) == 0)
        same += BLOCK;
    return same;
}

static size_t common_end(char const *a, char const *b, size_t length)
{
    size_t end = length;
    while (end >= BLOCK && memcmp(a + end - BLOCK, b + end - BLOCK, BLOCK) == 0)
        end -= BLOCK;
    return length - end;
}

int pak_mirror_write(struct pak_mirror *mirror, struct pak_file const *file, char const *bytes,
                     size_t length, uint64_t offset)
{
    size_t const known = mirror->known;
    if (offset < known) {
        bool const is_covered = length <= known - offset;
        size_t const same =
            common_start(bytes, mirror->bytes + offset, is_covered ? length : known - offset);
        bytes += same;
        offset += same;
        length -= same;
        length -= is_covered ? common_end(bytes, mirror->bytes + offset, length) : 0;
    }

    uint64_t end = offset;
    int const error = pak_file_write(file, bytes, length, &end);
    mirror->written += end - offset;
    if (error) {
        mirror->known = 0;
    } else if (offset <= known) {
        end = end < sizeof mirror->bytes ? end : sizeof mirror->bytes;
        memcpy(mirror->bytes + offset, bytes, end - offset);
        mirror->known = end > known ? end : known;
    }
    return error;
}
