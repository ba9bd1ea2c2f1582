/* One of the runs to compare, from its directory or from a timer_report.json. */
#ifndef PAK_ANALYSIS_DIFF_INPUT_H
#define PAK_ANALYSIS_DIFF_INPUT_H

#include "model/samples.h"

#include <cJSON.h>
#include <stdbool.h>
#include <stddef.h>

#define PAK_REPORT_NAME "timer_report.json"

struct pak_diff_input {
    char *path;      /* of the RUN or the file */
    cJSON *report;   /* laid out as timer_report.json, whatever it came from */
    cJSON *metadata; /* trace_metadata.json; NULL if the run's is not at hand */
    char **caveats;  /* why the figures are not those of a whole run */
    size_t caveat_count;
    struct pak_samples samples; /* a report has none */
    bool is_report;
    bool is_cut_short; /* it may seem fast only because work or ranks are lost */
};

/* False after a message that names the cause. Free it whatever the result. */
bool pak_diff_input_load(struct pak_diff_input *input, char const *path);

/* Like pak_diff_input_load, for a path that is known to be a report. */
bool pak_diff_load_report(struct pak_diff_input *input, char const *path);
void pak_diff_input_free(struct pak_diff_input *input);

/* Takes over `text`. */
void pak_diff_add_caveat(struct pak_diff_input *input, bool is_cut_short, char *text);

/* Either may be NULL. */
bool pak_diff_are_equal(cJSON const *a, cJSON const *b);

#endif
