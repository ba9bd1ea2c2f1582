/* The lines `site.N` of the totals. There may be hundreds, of which few still change once the model
 * has started up, so the open file can add just those. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_SITE_LINES_H
#define PAK_OUTPUT_FILES_SITE_LINES_H

#include "output/files/stream.h"
#include "record/recorder.h"

enum pak_site_selection {
    PAK_SITES_ALL,
    PAK_SITES_AS_BASE, /* all, and changes are from now on measured against these lines */
    PAK_SITES_CHANGED,
    PAK_SITES_NONE
};

struct pak_site_survey {
    int64_t bytes; /* about what all lines take */
    int64_t changed_bytes;
    int64_t active_bytes; /* the part of that whose sites have changed since their last line */
};

/* Writes the selected lines, and describes all. `stream` may be NULL with PAK_SITES_NONE. */
struct pak_site_survey pak_site_lines_write(struct pak_recorder *recorder,
                                            enum pak_site_selection selection,
                                            struct pak_stream *stream);

#endif
