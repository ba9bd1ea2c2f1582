#include "read/value.h"

#include "format/comments.h"
#include "format/row.h"
#include "read/mpi.h"
#include "read/quick.h"
#include "read/stacks.h"
#include "read/waits.h"
#include "record/checkpoint.h"

#include <strings.h>

enum { MAX_EXPONENT = 400 };

/* mantissa * 10^exponent */
struct decimal {
    uint64_t mantissa;
    int exponent;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char const *skip_blanks(char const *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static char const *read_digits(char const *text, struct decimal *number, bool is_fraction)
{
    for (; is_digit(*text); text++) {
        bool const fits = number->mantissa < UINT64_C(1000000000000000000);
        if (fits)
            number->mantissa = 10 * number->mantissa + (uint64_t)(*text - '0');
        number->exponent += (int)!fits - (int)is_fraction;
    }
    return text;
}

static char const *read_exponent(char const *text, struct decimal *number)
{
    char const *at = text + 1;
    int const sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    if (!is_digit(*at))
        return text;
    int exponent = 0;
    for (; is_digit(*at) && exponent < MAX_EXPONENT; at++)
        exponent = 10 * exponent + (*at - '0');
    number->exponent += sign * exponent;
    return at;
}

/* This uses only integers, since a double cannot hold a date to the nanosecond. */
static bool read_decimal(char const *text, struct decimal *number)
{
    char const *at = read_digits(text, number, false);
    if ((*at == '.' || *at == ',') && is_digit(at[1]))
        at = read_digits(at + 1, number, true);
    if (at == text)
        return false;
    if (*at == 'e' || *at == 'E')
        at = read_exponent(at, number);
    return *skip_blanks(at) == '\0';
}

static bool round_decimal(struct decimal number, uint64_t limit, bool exactly, int64_t *value)
{
    for (; number.exponent < 0 && number.mantissa > 0; number.exponent++) {
        if (exactly && number.mantissa % 10 != 0)
            return false;
        number.mantissa = (number.mantissa + (number.exponent == -1 ? 5 : 0)) / 10;
    }
    for (; number.exponent > 0 && number.mantissa > 0; number.exponent--) {
        if (number.mantissa > limit / 10)
            return false;
        number.mantissa *= 10;
    }
    *value = (int64_t)(number.mantissa & INT64_MAX);
    return number.mantissa <= limit;
}

static bool parse_number(char const *text, int64_t *value)
{
    struct decimal number = {0, 0};
    /* Three decimals are refused, since "1.000" and "1,000" may well mean a thousand. */
    return read_decimal(text, &number) && number.exponent != -3 &&
           round_decimal(number, INT64_MAX, true, value);
}

static bool parse_time(char const *text, pak_ns_t *time)
{
    bool const negative = *text == '-';
    struct decimal number = {0, 9};
    if (!read_decimal(text + (negative || *text == '+'), &number) ||
        !round_decimal(number, PAK_LONGEST_SECONDS * PAK_SECOND, false, time))
        return false;
    *time = negative ? -*time : *time;
    return true;
}

static char const *choice(enum pak_value_kind kind, int index)
{
    if (kind == PAK_VALUE_TYPE)
        return index < PAK_ROW_TYPE_COUNT ? pak_event_type_name(index) : NULL;
    if (kind == PAK_VALUE_STATE)
        return index < PAK_STATE_COUNT ? pak_state_names[index] : NULL;
    if (kind == PAK_VALUE_ROLE)
        return index < PAK_ROLE_COUNT ? pak_role_names[index] : NULL;
    if (kind == PAK_VALUE_THREAD_STATE)
        return index < PAK_THREAD_STATE_COUNT ? pak_thread_state_names[index] : NULL;
    if (kind == PAK_VALUE_COMM_KIND)
        return index < PAK_COMM_KIND_COUNT ? pak_comm_kind_names[index] : NULL;
    return index < PAK_SOURCE_COUNT ? pak_signal_source_names[index] : NULL;
}

static bool parse_choice(enum pak_value_kind kind, char const *text, int64_t *value)
{
    size_t const length = strcspn(text, " \t");
    char const *word = NULL;
    for (int i = 0; (word = choice(kind, i)); i++) {
        if ((word[0] | ' ') == (text[0] | ' ') && strncasecmp(word, text, length) == 0 &&
            word[length] == '\0') {
            *value = i;
            return *skip_blanks(text + length) == '\0';
        }
    }
    return false;
}

static bool parse_pattern(char const *text, int64_t *value)
{
    size_t const length = strlen(PAK_WILDCARD_CELL);
    if (strncasecmp(text, PAK_WILDCARD_CELL, length) != 0)
        return parse_number(text, value);
    *value = PAK_WILDCARD;
    return *skip_blanks(text + length) == '\0';
}

static bool parse_address(char const *text, int64_t *value)
{
    char const *const end = pak_quick_address((char *)text, value);
    return end && *skip_blanks(end) == '\0';
}

static int64_t absent(enum pak_value_kind kind)
{
    return kind == PAK_VALUE_TIME   ? PAK_NO_TIME
           : kind == PAK_VALUE_ROLE ? PAK_ROLE_NONE
                                    : PAK_NO_NUMBER;
}

bool pak_parse_value(enum pak_value_kind kind, char const *text, int64_t *value)
{
    text = skip_blanks(text);
    int64_t parsed = absent(kind);
    bool const ok = *text == '\0'               ? true
                    : kind == PAK_VALUE_NUMBER  ? parse_number(text, &parsed)
                    : kind == PAK_VALUE_TIME    ? parse_time(text, &parsed)
                    : kind == PAK_VALUE_PATTERN ? parse_pattern(text, &parsed)
                    : kind == PAK_VALUE_ADDRESS ? parse_address(text, &parsed)
                                                : parse_choice(kind, text, &parsed);
    if (ok)
        *value = parsed;
    return ok;
}

void pak_member_clear(void *object, struct pak_member const *member, char const *empty)
{
    void *const value = pak_member_of(object, member);
    if (member->kind == PAK_VALUE_CELL)
        *(struct pak_text *)value = (struct pak_text){empty, 0};
    else if (member->kind == PAK_VALUE_WORD)
        *(char const **)value = empty;
    else if (member->kind == PAK_VALUE_RANKS)
        *(struct pak_rank_list *)value = (struct pak_rank_list){0};
    else if (member->kind == PAK_VALUE_TOTALS)
        ((struct pak_leading_totals *)value)->count = 0;
    else if (member->kind == PAK_VALUE_FRAME)
        *(struct pak_read_frame *)value = (struct pak_read_frame){PAK_NO_NUMBER, PAK_NO_NUMBER};
    else if (member->kind == PAK_VALUE_FRAMES)
        *(struct pak_frame_list *)value = (struct pak_frame_list){0};
    else if (member->kind == PAK_VALUE_WAITS)
        *(struct pak_read_waits *)value = (struct pak_read_waits){0};
    else if (member->kind == PAK_VALUE_ITEMS)
        *(struct pak_item_list *)value = (struct pak_item_list){0};
    else
        *(int64_t *)value = absent(member->kind);
}

char const *pak_value_description(enum pak_value_kind kind)
{
    return kind == PAK_VALUE_NUMBER    ? "a whole number without separators"
           : kind == PAK_VALUE_TIME    ? "a number of seconds without thousands separators"
           : kind == PAK_VALUE_TYPE    ? "an event type"
           : kind == PAK_VALUE_PATTERN ? "a whole number or '" PAK_WILDCARD_CELL "'"
           : kind == PAK_VALUE_ADDRESS ? "an address such as 0x1a2b"
           : kind == PAK_VALUE_ROLE    ? "a role"
                                       : "UTF-8; save the file as CSV in UTF-8";
}

size_t pak_decode_value(char *value)
{
    char *out = strchrnul(value, '%');
    for (char const *in = out; *in; out++) {
        int const high = in[0] == '%' ? pak_hex_digit(in[1]) : -1;
        int const low = high >= 0 ? pak_hex_digit(in[2]) : -1;
        bool const encoded = low >= 0 && high + low > 0;
        *out = (char)(encoded ? 16 * high + low : *in);
        in += encoded ? 3 : 1;
    }
    return (size_t)(out - value);
}
