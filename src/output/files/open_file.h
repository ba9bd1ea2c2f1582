/* The open file: a rank's events in progress, its status and its totals. It is rewritten in
 * place, each section within one write, so these are padded with blanks to cover what was there
 * before. The section of the totals is laid out like this:
 *
 *     all sites | full bins, and sites that have changed | the other totals | checksum | changes
 *                 <-------------- the log ------------->
 *
 * Text that moves must be written again, so a sparing update only adds to the log, or replaces the
 * sites at its end. A site's later line overrides its earlier ones.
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
    uint64_t log_begin;
    uint64_t log_end;
    uint64_t last_sites_begin; /* of changed sites at the log's end; `log_end` if there are none */
    uint64_t buried_bytes;     /* of changed sites that bins have followed */
    pak_ns_t sites_updated;
    uint64_t totals_end;   /* where their checksum's line starts */
    uint64_t checksum_end; /* where that line's padding starts */
    size_t open_count;     /* as of the last update */
    struct pak_stream stream;
    struct pak_open_entry entries[PAK_MAX_OPEN_EVENTS];
    char buffer[PAK_STREAM_BYTES];
    char scratch[PAK_LINE_BYTES];
    struct pak_mirror mirror;
};

/* The first update must bring the header. */
int pak_open_file_create_draft(struct pak_open_file *open, char const *path);

/* An update has two steps, so that finished rows can be written in between: an event
 * is then in one file or both, never in neither. `header` may be NULL. `last_rows` is how many
 * finished rows to show, for a trace that may lack them. */
void pak_open_file_begin_update(struct pak_open_file *open, struct pak_header const *header,
                                struct pak_recorder *recorder,
                                struct pak_row_context const *context, size_t last_rows);

/* Returns whether the update under way must rewrite the totals, as its rows reach into them. */
bool pak_open_file_needs_totals(struct pak_open_file const *open);

/* After an update was cut off for good, this makes the next one with totals overwrite all of it. */
static inline void pak_open_file_recover(struct pak_open_file *open)
{
    open->totals.used = open->totals.end;
    open->mirror.known = 0;
}

/* `totals` may be NULL unless they are needed. */
int pak_open_file_end_update(struct pak_open_file *open, struct pak_status const *status,
                             struct pak_totals const *totals);

/* The bytes that sparing updates have left unused; negative for a debt. The sites have their own
 * account, so that they hold up nothing else. */
struct pak_credit {
    int64_t general;
    int64_t sites;
    int64_t history; /* set aside while it is overdue, or a busy rank would never afford it */
    /* New sites are part of the start-up. Each adds to a reserve for writing the totals whole. */
    int64_t reserve;
    int64_t known_site_bytes;
};

/* Brings the totals up to date with few bytes: as changes to those on the disk if that is shorter,
 * and with the history's full bins and the sites only as far as the credit goes. Charges it. */
int pak_open_file_amend_totals(struct pak_open_file *open, struct pak_totals const *totals,
                               struct pak_credit *credit);

#endif
