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

void pak_mirror_take(struct pak_mirror *mirror, struct pak_span *span)
{
    size_t const known = mirror->known;
    if (span->offset < known) {
        bool const is_covered = span->length <= known - span->offset;
        size_t const same = common_start(span->bytes, mirror->bytes + span->offset,
                                         is_covered ? span->length : known - span->offset);
        *span = (struct pak_span){span->bytes + same, span->length - same, span->offset + same};
        if (is_covered)
            span->length -= common_end(span->bytes, mirror->bytes + span->offset, span->length);
    }
    mirror->written += span->length;
    if (span->offset > known)
        return;
    size_t const room = sizeof mirror->bytes - span->offset;
    size_t const copied = span->length < room ? span->length : room;
    memcpy(mirror->bytes + span->offset, span->bytes, copied);
    mirror->known = span->offset + copied > known ? span->offset + copied : known;
}
