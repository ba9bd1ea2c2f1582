/* The open file: a rank's events in progress, its status and its totals. It is rewritten in
 * place with one write, so each section is padded with blanks to cover what was there before.
 *
 * Functions return 0 or an errno value. An update is async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_OPEN_FILE_H
#define PAK_OUTPUT_FILES_OPEN_FILE_H

#include "output/files/totals.h"

/* Blanks fill a section from `used` up to the line break that comes just before `end`. */
struct pak_section {
    uint64_t used;
    uint64_t end;
};

struct pak_open_file {
    struct pak_file file;
    uint64_t rows_begin;
    struct pak_section rows;
    struct pak_section totals;
    size_t open_count; /* as of the last update */
    struct pak_stream stream;
    struct pak_open_entry entries[PAK_MAX_OPEN_EVENTS];
    char buffer[PAK_STREAM_BYTES];
};

/* The first update must bring the header. */
int pak_open_file_create_draft(struct pak_open_file *open, char const *path);

/* An update has two steps, so that finished rows can be written in between: an event
 * is then in one file or both, never in neither. `header` may be NULL. */
void pak_open_file_begin_update(struct pak_open_file *open, struct pak_header const *header,
                                struct pak_recorder *recorder,
                                struct pak_row_context const *context);

/* Returns whether the update under way must rewrite the totals, as its rows reach into them. */
bool pak_open_file_needs_totals(struct pak_open_file const *open);

/* After an update was cut off for good, this makes the next one with totals overwrite all of it. */
static inline void pak_open_file_recover(struct pak_open_file *open)
{
    open->totals.used = open->totals.end;
}

/* `totals` may be NULL unless they are needed. */
int pak_open_file_end_update(struct pak_open_file *open, struct pak_status const *status,
                             struct pak_totals const *totals);

#endif
