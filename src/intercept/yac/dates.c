#include "intercept/yac/dates.h"

#include "format/number.h"

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* Takes up to nine digits, so that no sum overflows. Returns how many they were. */
static int take_digits(char const **text, int64_t *value)
{
    int count = 0;
    for (*value = 0; count < 9 && **text >= '0' && **text <= '9'; count++)
        *value = 10 * *value + (*(*text)++ - '0');
    return count;
}

static int64_t unit_of(char letter, bool is_time)
{
    if (!is_time)
        return letter == 'D' ? DAY : 0;
    return letter == 'H' ? HOUR : letter == 'M' ? MINUTE : letter == 'S' ? SECOND : 0;
}

int64_t pak_yac_duration(char const *text)
{
    if (!text || *text++ != 'P')
        return 0;
    int64_t sum = 0;
    for (bool is_time = false; *text; text++) {
        if (*text == 'T') {
            is_time = true;
            continue;
        }
        int64_t whole = 0;
        int64_t fraction = 0;
        take_digits(&text, &whole);
        if (*text == '.') {
            text++;
            if (take_digits(&text, &fraction) != 3 || *text != 'S')
                return 0;
        }
        int64_t const unit = unit_of(*text, is_time);
        if (!*text || (!unit && whole > 0))
            return 0;
        sum += whole * unit + fraction;
    }
    return sum;
}

struct pak_time_of_day pak_time_of_day_in(char *date)
{
    static struct {
        int digits;
        int64_t unit;
        char after;
    } const parts[] = {{2, HOUR, ':'}, {2, MINUTE, ':'}, {2, SECOND, '.'}, {3, 1, '\0'}};
    char *const separator = strchr(date, 'T');
    struct pak_time_of_day time = {separator ? separator + 1 : NULL, 0};
    char const *text = time.text;
    for (size_t i = 0; time.text && i < PAK_COUNT_OF(parts); i++) {
        int64_t value = 0;
        if (take_digits(&text, &value) != parts[i].digits || *text++ != parts[i].after)
            time.text = NULL;
        time.milliseconds += value * parts[i].unit;
    }
    return time;
}

static void put_pair(char *out, uint32_t value)
{
    memcpy(out, pak_digit_triples[value] + 1, 2);
}

bool pak_time_of_day_advance(struct pak_time_of_day *time, int64_t milliseconds)
{
    if (!time->text || milliseconds <= 0 || time->milliseconds + milliseconds >= DAY)
        return false;
    time->milliseconds += milliseconds;
    uint32_t const now = (uint32_t)time->milliseconds;
    put_pair(time->text, now / HOUR);
    put_pair(time->text + 3, now / MINUTE % 60);
    put_pair(time->text + 6, now / SECOND % 60);
    pak_put_triple(time->text + 9, now % SECOND);
    return true;
}
