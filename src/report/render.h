/* A profile as a table for people, as CSV and as JSON. */
#ifndef PAK_REPORT_RENDER_H
#define PAK_REPORT_RENDER_H

#include "report/options.h"
#include "report/threads.h"

#include <cJSON.h>
#include <stdio.h>

struct pak_timer_report {
    struct pak_profile profile;
    struct pak_profile flat;
    struct pak_profile threads; /* see pak_profile_split_threads */
    bool has_threads;           /* they were asked for */
    char const *run_id;         /* NULL with tracing off */
    int size;
    int world_rank;
    struct pak_filter const *filter; /* NULL unless its matches are those of the whole job */
    bool is_local;                   /* one rank's own figures, as after MPI_Finalize */
};

/* Makes the other profiles of a single rank's report from its tree. False without memory. */
bool pak_report_derive_views(struct pak_timer_report *report, struct pak_thread_paths *paths);

/* Empties the profiles. */
void pak_report_destroy(struct pak_timer_report *report);

/* How many ranks the profile covers. */
int64_t pak_profile_ranks(struct pak_profile const *profile);

/* A component's speed; all zero if its steps' dates do not give one. */
struct pak_throughput {
    double simulated_days;
    double years_per_day;
    double core_hours_per_year;
};

struct pak_throughput pak_throughput_of(struct pak_path_stats const *component);

/* These are false without memory. */
bool pak_report_print(struct pak_timer_report const *report,
                      struct pak_report_options const *options, FILE *out);
bool pak_report_print_tables(struct pak_profile const *profile, int width, FILE *out);
bool pak_report_print_csv(struct pak_profile const *profile, FILE *out);
bool pak_report_print_thread_tables(struct pak_profile const *threads, int width, FILE *out);
bool pak_report_print_thread_csv(struct pak_timer_report const *report, FILE *out);

/* NULL without memory. */
cJSON *pak_report_to_json(struct pak_timer_report const *report);

#endif
