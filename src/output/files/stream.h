/* A stream writes any number of lines to a place in a file, through a fixed buffer, and keeps a
 * running checksum of them. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_STREAM_H
#define PAK_OUTPUT_FILES_STREAM_H

#include "format/row.h"
#include "output/files/file.h"
#include "output/files/mirror.h"

enum { PAK_STREAM_CHUNK = 64 * 1024, PAK_STREAM_BYTES = PAK_STREAM_CHUNK + PAK_LINE_BYTES };

struct pak_stream {
    struct pak_file const *file;
    char *buffer; /* PAK_STREAM_BYTES */
    char *at;     /* has room for PAK_LINE_BYTES */
    char *unsummed;
    uint64_t offset; /* of the buffer's start */
    uint64_t checksum;
    int error;                 /* the first; nothing is written after it */
    struct pak_mirror *mirror; /* of the file, or NULL */
};

static inline struct pak_stream pak_stream_open(struct pak_file const *file, char *buffer,
                                                uint64_t offset)
{
    return (struct pak_stream){file, buffer, buffer, buffer, offset, 0, 0, NULL};
}

/* Writes out the buffer. */
void pak_stream_spill(struct pak_stream *stream);

/* Takes what a pak_put_ function wrote at `at`. */
static inline void pak_stream_advance(struct pak_stream *stream, char *end)
{
    stream->at = end;
    if (end - stream->buffer >= PAK_STREAM_CHUNK)
        pak_stream_spill(stream);
}

static inline uint64_t pak_stream_position(struct pak_stream const *stream)
{
    return stream->offset + (uint64_t)(stream->at - stream->buffer);
}

/* Adds blanks up to that position in the file. */
void pak_stream_pad(struct pak_stream *stream, uint64_t position);

/* Returns the checksum of all since the last call, and starts a new one. */
uint64_t pak_stream_take_checksum(struct pak_stream *stream);

/* Writes the rest; the stream may be used further. Returns 0 or an errno value. */
int pak_stream_close(struct pak_stream *stream);

#endif
