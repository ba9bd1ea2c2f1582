/* What the formats of `pak export` share. */
#ifndef PAK_RENDER_EXPORT_EXPORT_H
#define PAK_RENDER_EXPORT_EXPORT_H

#include "analysis/timeline/links.h"

/* A new, empty file or directory. It is moved to the user's path only once it is complete, and
 * removed if the program exits before that. Only one may exist at a time. */
struct export_destination {
    FILE *out;             /* for a format that is one file; may be stdout */
    char const *directory; /* for a format that is a directory */
};

/* Both calls return false after a message. */
bool export_destination_open(struct export_destination *destination, char const *path,
                             bool is_directory);
bool export_destination_commit(struct export_destination *destination);

struct pak_export_format {
    char const *name;
    bool is_directory;
    /* Without a time window the format uses only totals, so dropped rows do not affect it. */
    bool from_totals;
    bool needs_no_rows; /* not even with a window */
    /* Takes the snapshots itself. Returns false after a message, or on run->refusal. */
    bool (*write)(struct timeline_selection const *selection,
                  struct export_destination const *destination);
    /* In place of `write`, for a format that shows each event. */
    void (*write_timeline)(struct timeline_links *links,
                           struct export_destination const *destination);
    bool has_arrows;
};

/* These tell the user, on stderr, what an export lacks. */

/* Says so if none of the selected ranks has readable files. */
bool export_has_any_rank(struct timeline_selection const *selection);
void export_note_gaps(struct timeline_selection const *selection, bool from_totals);

/* How many arrivals stayed without a link, and how uncertain the times are. */
void export_note_links(struct timeline_links const *links);

/* "times of different ranks are uncertain by 1.2 ms", and any early receives; to be freed. */
char *export_uncertainty_text(struct timeline_causality const *causality);

#endif
