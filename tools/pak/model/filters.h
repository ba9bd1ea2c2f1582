/* The filter files that a run's ranks used, with the rules that matched on any of them. */
#ifndef PAK_MODEL_FILTERS_H
#define PAK_MODEL_FILTERS_H

#include "model/processes.h"
#include "record/filter.h"

struct pak_run_filter {
    /* It has only the rules that the files tell of, and without `has_text` they have no pattern. */
    struct pak_filter filter;
    bool has_text;
    int64_t rule_count; /* of the whole file */
};

/* A zeroed struct is empty. */
struct pak_run_filters {
    struct pak_run_filter *all;
    size_t count;
};

void pak_run_filters_add(struct pak_run_filters *filters, struct pak_run const *run,
                         struct pak_process const *process);
void pak_run_filters_free(struct pak_run_filters *filters);

#endif
