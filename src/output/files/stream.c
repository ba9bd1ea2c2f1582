#include "output/files/stream.h"

#include "base/hash.h"

PAK_INLINE void write_buffer(struct pak_stream *stream)
{
    struct pak_span span = {stream->buffer, (size_t)(stream->at - stream->buffer), stream->offset};
    stream->offset += span.length;
    if (stream->error)
        return;
    if (stream->mirror)
        pak_mirror_take(stream->mirror, &span);
    stream->error = pak_file_write(stream->file, span.bytes, span.length, &span.offset);
    if (stream->error && stream->mirror)
        stream->mirror->known = 0;
}

/* The checksum goes by words, so an unfinished word stays in the buffer. It is written twice, so
 * that a kill between two writes finds only whole lines. */
void pak_stream_spill(struct pak_stream *stream)
{
    size_t const kept = (size_t)(stream->at - stream->unsummed) % sizeof stream->checksum;
    char const *const end = stream->at - kept;
    stream->checksum =
        pak_hash_bytes(stream->checksum, stream->unsummed, (size_t)(end - stream->unsummed));
    write_buffer(stream);
    stream->offset -= kept;
    memmove(stream->buffer, end, kept);
    stream->unsummed = stream->buffer;
    stream->at = stream->buffer + kept;
}

void pak_stream_pad(struct pak_stream *stream, uint64_t position)
{
    while (pak_stream_position(stream) < position) {
        uint64_t const missing = position - pak_stream_position(stream);
        size_t const blanks = missing < PAK_LINE_BYTES ? missing : PAK_LINE_BYTES;
        memset(stream->at, ' ', blanks);
        pak_stream_advance(stream, stream->at + blanks);
    }
}

uint64_t pak_stream_take_checksum(struct pak_stream *stream)
{
    uint64_t const checksum =
        pak_hash_bytes(stream->checksum, stream->unsummed, (size_t)(stream->at - stream->unsummed));
    stream->checksum = 0;
    stream->unsummed = stream->at;
    return checksum;
}

int pak_stream_close(struct pak_stream *stream)
{
    write_buffer(stream);
    stream->at = stream->unsummed = stream->buffer;
    return stream->error;
}
