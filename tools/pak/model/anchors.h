/* What a rank's wall-clock anchors say about the pace of its times. */
#ifndef PAK_MODEL_ANCHORS_H
#define PAK_MODEL_ANCHORS_H

#include "model/polyline.h"
#include "read/comments.h"

struct pak_pace {
    /* What the times have gained on the wall clock since the first anchor, had that clock never
     * been set. Empty if it is too little to matter. */
    struct pak_polyline gain;
    pak_ns_t ignored; /* that little */
    pak_ns_t stepped; /* by how much the wall clock was set, in all */
};

struct pak_pace pak_pace_from_anchors(struct pak_read_totals const *totals);

#endif
