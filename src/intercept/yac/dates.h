/* YAC's dates and durations, in ISO 8601. YAC takes several times as long to write a date as we
 * take for an event, so within a day we work out the next one ourselves. */
#ifndef PAK_INTERCEPT_YAC_DATES_H
#define PAK_INTERCEPT_YAC_DATES_H

#include <stdbool.h>
#include <stdint.h>

/* Returns the milliseconds in a duration such as "PT1H30M", or 0 if they vary, as for a month. */
int64_t pak_yac_duration(char const *text);

/* Where a date such as "2000-01-01T12:30:00.000" has its time of day. */
struct pak_time_of_day {
    char *text; /* NULL if the date has another form */
    int64_t milliseconds;
};

struct pak_time_of_day pak_time_of_day_in(char *date);

/* Rewrites the date. Returns false, and leaves it, if it would not stay within its day. */
bool pak_time_of_day_advance(struct pak_time_of_day *time, int64_t milliseconds);

#endif
