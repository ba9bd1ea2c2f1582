/* One multiplicative hash, for tables and for the open file's checksum. The
 * checksum is part of the file format, so pak_hash_bytes must not change. */
#ifndef PAK_BASE_HASH_H
#define PAK_BASE_HASH_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t pak_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

/* Calls may be chained as long as all but the last take a multiple of 8 bytes. */
static inline uint64_t pak_hash_bytes(uint64_t hash, char const *bytes, size_t length)
{
    uint64_t word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = pak_hash_word(hash, le64toh(word));
    }
    if (length == 0)
        return hash;
    word = 0;
    for (size_t i = 0; i < length; i++)
        word |= (uint64_t)(unsigned char)bytes[i] << (8 * i);
    return pak_hash_word(hash, word);
}

#endif
