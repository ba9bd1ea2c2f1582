#include "record/calendar.h"

#include "base/compiler.h"

#include <string.h>
#include <strings.h>

#define MINUTE (60 * PAK_SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

char const *const pak_calendar_names[PAK_CALENDAR_COUNT] = {"proleptic_gregorian", "noleap",
                                                            "360_day", "julian", "all_leap"};

int pak_calendar_named(char const *name)
{
    static char const *const aliases[PAK_CALENDAR_COUNT][2] = {
        {"gregorian", "standard"}, {"365_day", "no_leap"}, {"360day", "d360"}, {NULL}, {"366_day"}};
    for (int calendar = 0; calendar < PAK_CALENDAR_COUNT; calendar++) {
        bool matches = strcasecmp(name, pak_calendar_names[calendar]) == 0;
        for (size_t i = 0; i < PAK_COUNT_OF(aliases[0]) && aliases[calendar][i]; i++)
            matches |= strcasecmp(name, aliases[calendar][i]) == 0;
        if (matches)
            return calendar;
    }
    return -1;
}

static size_t digits_at(char const *text)
{
    return strspn(text, "0123456789");
}

static int64_t take_digits(char const **text, size_t count)
{
    int64_t value = 0;
    for (; count > 0; count--)
        value = 10 * value + *(*text)++ - '0';
    return value;
}

static bool skip(char const **text, char const *characters)
{
    bool const is_there = **text && strchr(characters, **text);
    *text += is_there;
    return is_there;
}

/* hh[:mm[:ss[.fff]]], with or without the colons; -1 if it is not that. */
static pak_ns_t take_time(char const **text)
{
    static pak_ns_t const units[] = {HOUR, MINUTE, PAK_SECOND};
    pak_ns_t time = 0;
    pak_ns_t unit = 0;
    for (size_t i = 0; i < PAK_COUNT_OF(units) && digits_at(*text) >= 2; i++) {
        unit = units[i];
        int64_t const count = take_digits(text, 2);
        if (count > (unit == PAK_SECOND ? 60 : 59)) /* a minute may have a leap second */
            return -1;
        time += count * unit;
        skip(text, ":");
    }
    if (unit > 0 && skip(text, ".,"))
        for (pak_ns_t place = unit / 10; digits_at(*text) > 0; place /= 10)
            time += take_digits(text, 1) * place;
    return unit > 0 && time <= DAY + PAK_SECOND ? time : -1;
}

static bool take_day(char const **text, struct pak_model_date *date)
{
    bool const is_negative = **text == '-';
    skip(text, "+-");
    size_t const digits = digits_at(*text);
    bool const is_basic = (*text)[digits] != '-';
    if (digits == 0 || digits > 12 || (is_basic && digits < 8))
        return false;
    date->year = take_digits(text, is_basic ? digits - 4 : digits) * (is_negative ? -1 : 1);
    int *const parts[] = {&date->month, &date->day};
    for (size_t i = 0; i < PAK_COUNT_OF(parts); i++) {
        if ((!is_basic && !skip(text, "-")) || digits_at(*text) < 2)
            return false;
        *parts[i] = (int)take_digits(text, 2);
    }
    return date->month >= 1 && date->month <= 12 && date->day >= 1 && date->day <= 31;
}

bool pak_model_date_parse(char const *text, struct pak_model_date *date)
{
    text += strspn(text, " ");
    date->time = 0;
    if (!take_day(&text, date))
        return false;
    if (skip(&text, "T _") && digits_at(text) > 0 && (date->time = take_time(&text)) < 0)
        return false;
    int const zone_sign = *text == '-' ? -1 : 1;
    if (skip(&text, "+-")) {
        pak_ns_t const zone = take_time(&text);
        if (zone < 0)
            return false;
        date->time -= zone_sign * zone;
    }
    skip(&text, "Z");
    return text[strspn(text, " ")] == '\0';
}

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static int64_t leap_days_before(int calendar, int64_t year)
{
    int64_t const julian = floor_divide(year - 1, 4);
    switch (calendar) {
    case PAK_CALENDAR_GREGORIAN:
        return julian - floor_divide(year - 1, 100) + floor_divide(year - 1, 400);
    case PAK_CALENDAR_JULIAN:
        return julian;
    default:
        return calendar == PAK_CALENDAR_ALL_LEAP ? year : 0;
    }
}

/* Month 13 is the next year's first. */
static int64_t first_day_of(int calendar, int64_t year, int month)
{
    static int const days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (calendar == PAK_CALENDAR_360_DAY)
        return 360 * year + 30 * (int64_t)(month - 1);
    return 365 * year + days_before[month - 1] + leap_days_before(calendar, year + (month > 2));
}

static bool exists_in(int calendar, struct pak_model_date const *date)
{
    return date->day <= first_day_of(calendar, date->year, date->month + 1) -
                            first_day_of(calendar, date->year, date->month);
}

static struct pak_model_span span_between(int calendar, struct pak_model_date const *from,
                                          struct pak_model_date const *to)
{
    pak_ns_t const time = to->time - from->time;
    int64_t const carry = floor_divide(time, DAY);
    return (struct pak_model_span){first_day_of(calendar, to->year, to->month) + to->day -
                                       first_day_of(calendar, from->year, from->month) - from->day +
                                       carry,
                                   time - carry * DAY};
}

static bool spans_differ(struct pak_model_span a, struct pak_model_span b)
{
    return a.days != b.days || a.rest != b.rest;
}

void pak_calendar_guess_add(struct pak_calendar_guess *guess, struct pak_model_date const *date)
{
    if (guess->dates == 0)
        guess->first = guess->last = *date;
    guess->leaves_month_start |= date->day != guess->first.day || date->time != guess->first.time;
    for (int calendar = 0; calendar < PAK_CALENDAR_COUNT; calendar++) {
        struct pak_model_span const step = span_between(calendar, &guess->last, date);
        guess->calendars[calendar].is_impossible |= !exists_in(calendar, date);
        guess->calendars[calendar].uneven_steps +=
            guess->dates >= 2 && spans_differ(step, guess->calendars[calendar].last_step);
        guess->calendars[calendar].last_step = step;
    }
    guess->last = *date;
    guess->dates++;
}

static uint64_t misfit(struct pak_calendar_guess const *guess, int calendar)
{
    if (guess->calendars[calendar].is_impossible)
        return UINT64_MAX;
    return guess->leaves_month_start ? guess->calendars[calendar].uneven_steps : 0;
}

struct pak_model_time pak_calendar_guess_result(struct pak_calendar_guess const *guess,
                                                int declared)
{
    struct pak_model_time const none = {.calendar = -1};
    if (guess->dates < 2)
        return none;
    bool const is_declared = declared >= 0 && !guess->calendars[declared].is_impossible;
    int best = is_declared ? declared : 0;
    for (int calendar = 1; calendar < PAK_CALENDAR_COUNT && !is_declared; calendar++)
        if (misfit(guess, calendar) < misfit(guess, best))
            best = calendar;

    struct pak_model_time time = {best, false, span_between(best, &guess->first, &guess->last)};
    for (int other = 0; other < PAK_CALENDAR_COUNT && !is_declared; other++)
        time.is_assumed |=
            misfit(guess, other) == misfit(guess, best) &&
            spans_differ(span_between(other, &guess->first, &guess->last), time.span);
    bool const advances = time.span.days > 0 || (time.span.days == 0 && time.span.rest > 0);
    return advances && !guess->calendars[best].is_impossible ? time : none;
}
