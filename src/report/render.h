/* A profile as a table for people, and as JSON. */
#ifndef PAK_REPORT_RENDER_H
#define PAK_REPORT_RENDER_H

#include "report/profile.h"

#include <cJSON.h>
#include <stdio.h>

struct pak_timer_report {
    struct pak_profile profile;
    char const *run_id; /* NULL with tracing off */
    int size;
    int world_rank;
    bool is_local; /* one rank's own figures, as after MPI_Finalize */
};

static inline int64_t pak_report_ranks(struct pak_timer_report const *report)
{
    int64_t ranks = 0;
    for (int node = pak_profile_first_component(&report->profile); node != PAK_NO_NODE;
         node = report->profile.nodes[node].next_sibling)
        ranks += report->profile.nodes[node].stats.ranks;
    return ranks;
}

void pak_report_print(struct pak_timer_report const *report, FILE *out);

/* NULL without memory. */
cJSON *pak_report_to_json(struct pak_timer_report const *report);

#endif
