/* Numbers as text, without stdio, heap, locale or floating point. Like all writers in
 * this directory they are async-signal-safe, write at `out` and return the new end.
 * They may overwrite up to PAK_FORMAT_SLACK bytes past it. */
#ifndef PAK_FORMAT_NUMBER_H
#define PAK_FORMAT_NUMBER_H

#include "base/compiler.h"
#include "base/nanoseconds.h"

#include <string.h>

enum { PAK_FORMAT_SLACK = 64 };

/* "000" to "999". */
extern PAK_HIDDEN char const pak_digit_triples[1001][4];

PAK_INLINE char *pak_put_bytes(char *out, char const *bytes, size_t length)
{
    memcpy(out, bytes, length);
    return out + length;
}

PAK_INLINE char *pak_put_string(char *out, char const *text)
{
    return pak_put_bytes(out, text, strlen(text));
}

/* A word that is short enough to be copied by one instruction. */
struct pak_short_word {
    char text[15];
    uint8_t length;
};

PAK_INLINE char *pak_put_short_word(char *out, struct pak_short_word const *word)
{
    memcpy(out, word, sizeof *word);
    return out + word->length;
}

PAK_INLINE char *pak_put_triple(char *out, uint32_t value)
{
    memcpy(out, pak_digit_triples[value], 4);
    return out + 3;
}

PAK_INLINE char *pak_put_below_1000(char *out, uint32_t value)
{
    size_t const zeros = (size_t)(value < 10) + (size_t)(value < 100);
    memcpy(out, (char const *)pak_digit_triples + (size_t)4 * value + zeros, 4);
    return out + 3 - zeros;
}

char *pak_put_large_uint(char *out, uint64_t value);

PAK_INLINE char *pak_put_uint(char *out, uint64_t value)
{
    if (PAK_LIKELY(value < 10)) {
        *out = (char)('0' + value);
        return out + 1;
    }
    return value < 1000 ? pak_put_below_1000(out, (uint32_t)value) : pak_put_large_uint(out, value);
}

/* Writes nothing for a negative value, which means "not given". */
PAK_INLINE char *pak_put_optional(char *out, int64_t value)
{
    return value < 0 ? out : pak_put_uint(out, (uint64_t)value);
}

PAK_INLINE char *pak_put_six_digits(char *out, uint32_t value)
{
    uint32_t const thousands = value / 1000;
    return pak_put_triple(pak_put_triple(out, thousands), value - 1000 * thousands);
}

/* With nine decimals. */
PAK_INLINE char *pak_put_seconds(char *out, pak_ns_t time)
{
    uint64_t magnitude = (uint64_t)time;
    if (PAK_UNLIKELY(time < 0)) {
        *out++ = '-';
        magnitude = 0 - magnitude;
    }
    uint64_t const seconds = magnitude / PAK_SECOND;
    uint32_t const fraction = (uint32_t)(magnitude - seconds * PAK_SECOND);
    uint32_t const milliseconds = fraction / 1000000;
    out = pak_put_uint(out, seconds);
    *out++ = '.';
    return pak_put_six_digits(pak_put_triple(out, milliseconds), fraction - 1000000 * milliseconds);
}

/* Does the same, but is quicker below a millisecond, where most durations are. */
PAK_INLINE char *pak_put_duration(char *out, pak_ns_t time)
{
    if (PAK_UNLIKELY((uint64_t)time >= PAK_MILLISECOND))
        return pak_put_seconds(out, time);
    return pak_put_six_digits(pak_put_string(out, "0.000"), (uint32_t)time);
}

/* "00" to "ff". */
extern PAK_HIDDEN char const pak_hex_pairs[256][4];

/* Lower case, padded with zeros to `digits`. Writes no further than that. */
PAK_INLINE char *pak_put_hex(char *out, uint64_t value, int digits)
{
    int left = digits;
#pragma GCC unroll 8
    for (; left >= 2; left -= 2, value >>= 8)
        memcpy(out + left - 2, pak_hex_pairs[value & 0xFF], 2);
    if (left)
        *out = pak_hex_pairs[value & 0xF][1];
    return out + digits;
}

PAK_INLINE char *pak_put_address(char *out, uint64_t address)
{
    out = pak_put_string(out, "0x");
    /* Shared libraries and most programs lie there, and a constant length needs no loop. */
    if (PAK_LIKELY(address >> 44 != 0 && address >> 48 == 0))
        return pak_put_hex(out, address, 12);
    return pak_put_hex(out, address, (67 - __builtin_clzll(address | 1)) / 4);
}

#endif
