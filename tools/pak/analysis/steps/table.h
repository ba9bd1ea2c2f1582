/* The table of steps by timers. A first reading finds its columns and a second prints it, so
 * that memory does not grow with the steps. */
#ifndef PAK_ANALYSIS_STEPS_TABLE_H
#define PAK_ANALYSIS_STEPS_TABLE_H

#include "analysis/timeline/selection.h"
#include "model/steps.h"
#include "util/numbering.h"

enum pak_step_metric { PAK_STEP_INCLUSIVE, PAK_STEP_EXCLUSIVE, PAK_STEP_CALLS, PAK_STEP_METRICS };

extern char const *const pak_step_metric_names[PAK_STEP_METRICS];

struct pak_step_column {
    char const *timer;
    bool applies;  /* the series being read has that timer */
    int64_t value; /* in the step being read; of merged steps, their sum */
};

/* One file's steps. */
struct pak_step_series {
    char const *file;
    char *label; /* the component, with its pak if that is not the first */
    struct pak_step_source source;
    int64_t step_count; /* a running job's later steps may have other timers, and are left out */
    size_t *columns;    /* those of the table that it has */
    size_t column_count;
};

struct pak_step_table {
    struct pak_run *run;
    struct timeline_selection const *selection; /* if not NULL, times are on the run's axis */
    enum pak_step_metric metric;
    struct pak_step_series *series;
    size_t series_count;
    struct pak_step_column *columns; /* in order of first appearance */
    size_t column_count;
    bool has_merged_steps;
    struct pak_numbering timers; /* to their columns */
};

/* These two give the mean per step of a sum over `step`. */
static inline pak_ns_t pak_step_mean_time(struct pak_step const *step, pak_ns_t sum)
{
    return sum / step->count + (sum % step->count > step->count / 2);
}

static inline double pak_step_mean_calls(struct pak_step const *step, int64_t sum)
{
    return (double)sum / (double)step->count;
}

/* Adds a file, unless `component` is given and is not the file's. Returns the file's component,
 * or NULL if it cannot be read. */
char const *pak_step_table_add(struct pak_step_table *table, char const *file,
                               char const *component);
void pak_step_table_free(struct pak_step_table *table);

/* Calls `visit` for each step of a series, with the columns set to it. False if the file
 * has lost steps since it was added. */
typedef void pak_step_visitor(struct pak_step_table const *table,
                              struct pak_step_series const *series, struct pak_step const *step,
                              size_t index, FILE *out);
bool pak_step_table_visit(struct pak_step_table const *table, struct pak_step_series const *series,
                          pak_step_visitor *visit, FILE *out);

#endif
