/* The call paths and figures of several runs, side by side. The first run is the baseline. */
#ifndef PAK_ANALYSIS_DIFF_COMPARISON_H
#define PAK_ANALYSIS_DIFF_COMPARISON_H

#include "analysis/diff/input.h"
#include "report/profile.h"

/* Runs are labelled A to Z. */
enum { PAK_DIFF_MAX_RUNS = 26 };

static inline char pak_diff_letter(size_t run)
{
    return (char)('A' + run);
}

struct pak_diff_metric {
    char const *name;
    char const *key; /* of a timer in timer_report.json */
    char const *description;
    bool takes_slowest_rank;
};

struct pak_diff_figure {
    bool present;
    pak_ns_t time;
    int64_t calls; /* -1 for a component or a sampled function */
};

/* Something about the runs that is not the same in all. */
struct pak_diff_fact {
    char const *kind;      /* "run", "setting" or "metadata" */
    char const *component; /* NULL for the whole run */
    char const *key;
    cJSON const *values[PAK_DIFF_MAX_RUNS]; /* NULL where a run lacks it */
};

enum pak_diff_time { PAK_DIFF_SELF, PAK_DIFF_TOTAL, PAK_DIFF_TIME_COUNT };

/* A function that has samples in some run. Both arrays go by pak_diff_time. */
struct pak_diff_function {
    char const *component;
    char const *label;
    struct pak_diff_figure *figures[PAK_DIFF_TIME_COUNT]; /* one for each run */
    pak_ns_t change[PAK_DIFF_TIME_COUNT];                 /* the largest against A, either way */
};

struct pak_comparison {
    struct pak_diff_input inputs[PAK_DIFF_MAX_RUNS];
    size_t run_count;
    struct pak_diff_metric const *metric;
    double fail_over; /* in percent; negative if not given */
    pak_ns_t noise;

    struct pak_profile paths;        /* of all runs; their `stats` are unused */
    struct pak_diff_figure *figures; /* for each path, one for each run */
    size_t path_count;
    struct pak_diff_fact *facts;
    size_t fact_count;

    /* The same functions twice, by their change in that time. None unless A and another run have
     * samples. They are never regressions, as samples scatter by far more than `noise`. */
    struct pak_diff_function *functions[PAK_DIFF_TIME_COUNT];
    size_t function_count;
    struct pak_pool pool;
};

/* Fills the paths and figures from the inputs. False after a message. */
bool pak_comparison_align(struct pak_comparison *comparison);
void pak_comparison_find_facts(struct pak_comparison *comparison);
void pak_comparison_pair_functions(struct pak_comparison *comparison);
void pak_comparison_free(struct pak_comparison *comparison);

/* Returns the path's figures, one for each run. */
static inline struct pak_diff_figure *
pak_comparison_figures(struct pak_comparison const *comparison, int path)
{
    return comparison->figures + (size_t)path * comparison->run_count;
}

static inline bool pak_comparison_has_samples(struct pak_comparison const *comparison, size_t run)
{
    return comparison->inputs[run].samples.component_count > 0;
}

bool pak_comparison_regressed(struct pak_comparison const *comparison, int path, size_t run);
size_t pak_comparison_regressions(struct pak_comparison const *comparison);

/* Whether the run has no component in common with the baseline. */
bool pak_comparison_is_unrelated(struct pak_comparison const *comparison, size_t run);

#endif
