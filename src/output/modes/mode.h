/* The write modes. Each is a table that says which thread writes a rank's files, and when. */
#ifndef PAK_OUTPUT_MODES_MODE_H
#define PAK_OUTPUT_MODES_MODE_H

#include "output/modes/helper.h"

struct pak_mode {
    /* Gives what the recording threads are to call. NULL if they call nothing. */
    struct pak_listener (*listener)(struct pak_helper *helper);
    enum pak_helper_duty helper_duty;
    /* The files have a fixed size: the trace keeps only the start and the newest rows, and a busy
     * rank writes little. Ranks that the stride leaves out are on standby. */
    bool is_sparing;
    bool writes_behind; /* a call may return before its step or metadata is written */
    unsigned jobs_after_naming;
};

extern struct pak_mode const pak_mode_at_finalize;
extern struct pak_mode const pak_mode_flight;
extern struct pak_mode const pak_mode_instant;
extern struct pak_mode const pak_mode_live;

#endif
