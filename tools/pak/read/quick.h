/* Fast parsers for values spelled as the library writes them. Each returns the end, or NULL. */
#ifndef PAK_READ_QUICK_H
#define PAK_READ_QUICK_H

#include "read/row.h"

#include <endian.h>

/* These parsers handle eight bytes at a time, with the first byte in the lowest bits. */
#define PAK_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

PAK_INLINE uint64_t pak_load_word(char const *text)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

PAK_INLINE unsigned pak_digit_at(char const *text)
{
    return (unsigned)(unsigned char)*text - '0';
}

PAK_INLINE char *pak_quick_number(char *text, int64_t *value)
{
    char *at = text;
    uint64_t number = 0;
    for (; pak_digit_at(at) < 10; at++)
        number = 10 * number + pak_digit_at(at);
    *value = at == text ? PAK_NO_NUMBER : (int64_t)number;
    return at - text <= 18 ? at : NULL;
}

/* May look PAK_READ_SLACK bytes past a NUL. */
PAK_INLINE char *pak_quick_time(char *text, pak_ns_t *time)
{
    int64_t seconds = 0;
    char *const point = pak_quick_number(text, &seconds);
    if (!point || *point != '.' || seconds < 0 || seconds >= PAK_LONGEST_SECONDS)
        return NULL;
    uint64_t digits = pak_load_word(point + 1) ^ PAK_EACH_BYTE('0');
    if (((digits | (digits + PAK_EACH_BYTE(0x76))) & PAK_EACH_BYTE(0x80)) ||
        pak_digit_at(point + 9) >= 10)
        return NULL;
    digits = (10 * digits + (digits >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (100 * digits + (digits >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    digits = (10000 * digits + (digits >> 32)) & UINT32_MAX;
    *time = seconds * PAK_SECOND + (pak_ns_t)(10 * digits + pak_digit_at(point + 9));
    return point + 10;
}

PAK_INLINE int pak_hex_digit(char c)
{
    int const letter = c | ' ';
    return c >= '0' && c <= '9' ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

PAK_INLINE char *pak_quick_address(char *text, int64_t *address)
{
    if (text[0] != '0' || (text[1] | ' ') != 'x')
        return NULL;
    char *at = text + 2;
    uint64_t number = 0;
    for (int digit = 0; (digit = pak_hex_digit(*at)) >= 0; at++)
        number = number << 4 | (uint64_t)digit;
    *address = (int64_t)(number & INT64_MAX);
    return at > text + 2 && at <= text + 18 && number <= INT64_MAX ? at : NULL;
}

#endif
