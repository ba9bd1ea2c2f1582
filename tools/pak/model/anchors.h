/* A rank's drift against its wall clock, found from anchors: paired readings of both clocks. */
#ifndef PAK_MODEL_ANCHORS_H
#define PAK_MODEL_ANCHORS_H

#include "model/polyline.h"
#include "read/comments.h"

struct pak_pace {
    /* How far the rank's times have run ahead of its wall clock since the first anchor, leaving out
     * any jumps of that clock. It is empty if the drift is negligible. */
    struct pak_polyline gain;
    pak_ns_t ignored; /* the largest gain, if it was dropped as negligible */
    pak_ns_t stepped; /* the sum of the wall clock's jumps */
};

struct pak_pace pak_pace_from_anchors(struct pak_read_totals const *totals);

#endif
