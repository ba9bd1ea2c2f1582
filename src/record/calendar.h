/* How much model time lies between dates whose calendar nobody may have told us.
 *
 * Each calendar is followed side by side. One drops out when a date does not exist in it.
 * Of the rest the one wins in which the steps are most even: a day after 30 January is
 * 1 February only in a 360-day year. */
#ifndef PAK_RECORD_CALENDAR_H
#define PAK_RECORD_CALENDAR_H

#include "base/nanoseconds.h"

#include <stdbool.h>

/* In order of preference. */
enum pak_calendar {
    PAK_CALENDAR_GREGORIAN,
    PAK_CALENDAR_NOLEAP,
    PAK_CALENDAR_360_DAY,
    PAK_CALENDAR_JULIAN,
    PAK_CALENDAR_ALL_LEAP,
    PAK_CALENDAR_COUNT
};

extern char const *const pak_calendar_names[PAK_CALENDAR_COUNT];

/* By one of the CF conventions' names; -1 if there is no such calendar. */
int pak_calendar_named(char const *name);

struct pak_model_date {
    int64_t year;
    int month;
    int day;
    pak_ns_t time; /* since midnight UTC, so perhaps outside the day */
};

/* ISO 8601, extended or basic, with a T or a blank before the time. */
bool pak_model_date_parse(char const *text, struct pak_model_date *date);

/* In two parts, since nanoseconds alone would end after 292 years. */
struct pak_model_span {
    int64_t days;
    pak_ns_t rest; /* from 0 to under a day */
};

/* All zero is empty. */
struct pak_calendar_guess {
    uint64_t dates;
    struct pak_model_date first;
    struct pak_model_date last;
    bool leaves_month_start; /* else the steps are whole months, which tell nothing */
    struct {
        bool is_impossible;
        uint64_t uneven_steps;
        struct pak_model_span last_step;
    } calendars[PAK_CALENDAR_COUNT];
};

void pak_calendar_guess_add(struct pak_calendar_guess *guess, struct pak_model_date const *date);

struct pak_model_time {
    int calendar;    /* -1: the dates fit none, or do not advance */
    bool is_assumed; /* another calendar fits as well, and would give another span */
    struct pak_model_span span;
};

/* Gives the time from the first date to the last. `declared` is a calendar or -1, and holds if the
 * dates fit it. */
struct pak_model_time pak_calendar_guess_result(struct pak_calendar_guess const *guess,
                                                int declared);

#endif
