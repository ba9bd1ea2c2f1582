#include "format/number.h"

#define TEN(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define HUNDRED(p)                                                                                 \
    TEN(p "0"), TEN(p "1"), TEN(p "2"), TEN(p "3"), TEN(p "4"), TEN(p "5"), TEN(p "6"),            \
        TEN(p "7"), TEN(p "8"), TEN(p "9")

char const pak_digit_triples[1001][4] = {HUNDRED("0"), HUNDRED("1"), HUNDRED("2"), HUNDRED("3"),
                                         HUNDRED("4"), HUNDRED("5"), HUNDRED("6"), HUNDRED("7"),
                                         HUNDRED("8"), HUNDRED("9")};

#define SIXTEEN(p) TEN(p), p "a", p "b", p "c", p "d", p "e", p "f"

char const pak_hex_pairs[256][4] = {SIXTEEN("0"), SIXTEEN("1"), SIXTEEN("2"), SIXTEEN("3"),
                                    SIXTEEN("4"), SIXTEEN("5"), SIXTEEN("6"), SIXTEEN("7"),
                                    SIXTEEN("8"), SIXTEEN("9"), SIXTEEN("a"), SIXTEEN("b"),
                                    SIXTEEN("c"), SIXTEEN("d"), SIXTEEN("e"), SIXTEEN("f")};

static PAK_NOINLINE char *put_huge_uint(char *out, uint64_t value)
{
    uint32_t triples[6];
    int count = 0;
    for (; value >= 1000; value /= 1000)
        triples[count++] = (uint32_t)(value % 1000);
    out = pak_put_below_1000(out, (uint32_t)value);
    while (count > 0)
        out = pak_put_triple(out, triples[--count]);
    return out;
}

char *pak_put_large_uint(char *out, uint64_t value)
{
    uint32_t const small = (uint32_t)value;
    if (value < 1000000)
        return pak_put_triple(pak_put_below_1000(out, small / 1000), small % 1000);
    if (value < 1000000000)
        return pak_put_six_digits(pak_put_below_1000(out, small / 1000000), small % 1000000);
    return put_huge_uint(out, value);
}
