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

static struct pak_yac_duration unit_of(char letter, bool is_time)
{
    if (!is_time)
        return (struct pak_yac_duration){letter == 'Y' ? 12 : letter == 'M',
                                         letter == 'D' ? DAY : 0};
    return (struct pak_yac_duration){0, letter == 'H'   ? HOUR
                                        : letter == 'M' ? MINUTE
                                        : letter == 'S' ? SECOND
                                                        : 0};
}

struct pak_yac_duration pak_yac_duration(char const *text)
{
    struct pak_yac_duration const unknown = {0, 0};
    if (!text || *text++ != 'P')
        return unknown;
    struct pak_yac_duration sum = unknown;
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
                return unknown;
        }
        struct pak_yac_duration const unit = unit_of(*text, is_time);
        if (!unit.months && !unit.milliseconds)
            return unknown;
        sum.months += whole * unit.months;
        sum.milliseconds += whole * unit.milliseconds + fraction;
    }
    return sum.months && sum.milliseconds ? unknown : sum;
}

int64_t pak_months_since(struct pak_model_date const *start, char const *date)
{
    struct pak_model_date now;
    if (!pak_model_date_parse(date, &now) || now.day != start->day || now.time != start->time)
        return -1;
    return 12 * (now.year - start->year) + now.month - start->month;
}

struct pak_time_of_day pak_time_of_day_in(char *date)
{
    static struct {
        int64_t unit;
        int digits;
        char after;
    } const parts[] = {{HOUR, 2, ':'}, {MINUTE, 2, ':'}, {SECOND, 2, '.'}, {1, 3, '\0'}};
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
