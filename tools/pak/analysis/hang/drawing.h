/* The wait-for graph as people see it: a box for each rank of a small job, else for each group. */
#ifndef PAK_ANALYSIS_HANG_DRAWING_H
#define PAK_ANALYSIS_HANG_DRAWING_H

#include "analysis/hang/groups.h"

struct hang_box {
    char *label; /* of several lines */
    bool is_culprit;
};

struct hang_arrow {
    size_t from;
    size_t to;
    bool is_choice; /* any one such box would release the wait */
    bool is_on_cycle;
};

struct hang_drawing {
    struct hang_box *boxes;
    size_t box_count;
    struct hang_arrow *arrows;
    size_t arrow_count;
    bool has_unknown; /* an arrow goes to `box_count`: to what the files do not show */
};

struct hang_drawing hang_draw(struct hang_diagnosis const *diagnosis,
                              struct hang_groups const *groups);
void hang_drawing_free(struct hang_drawing *drawing);

#endif
