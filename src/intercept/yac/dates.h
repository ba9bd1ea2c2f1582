/* YAC's dates and durations, in ISO 8601. YAC takes several times as long to write a date as we
 * take for an event, so within a day we work out the next one ourselves. */
#ifndef PAK_INTERCEPT_YAC_DATES_H
#define PAK_INTERCEPT_YAC_DATES_H

#include "record/calendar.h"

struct pak_yac_duration {
    int64_t months;
    int64_t milliseconds;
};

/* Reads a duration such as "PT1H30M" or "P1Y". One that has both parts, or another form, has 0 for
 * both. */
struct pak_yac_duration pak_yac_duration(char const *text);

/* Returns -1 unless the date is a whole number of months after the start. */
int64_t pak_months_since(struct pak_model_date const *start, char const *date);

/* Where a date such as "2000-01-01T12:30:00.000" has its time of day. */
struct pak_time_of_day {
    char *text; /* NULL if the date has another form */
    int64_t milliseconds;
};

struct pak_time_of_day pak_time_of_day_in(char *date);

/* Rewrites the date. Returns false, and leaves it, if it would not stay within its day. */
bool pak_time_of_day_advance(struct pak_time_of_day *time, int64_t milliseconds);

#endif
