/* What `pak export` hands to the writer of a format. */
#ifndef PAK_RENDER_EXPORT_EXPORT_H
#define PAK_RENDER_EXPORT_EXPORT_H

#include "model/snapshot.h"

#include <stdio.h>

struct pak_export {
    struct pak_run *run; /* the command prints its problems afterwards */
    /* All ranks; see pak_export_has_rank. The format takes them, and the command frees them. */
    struct pak_snapshots *snapshots;

    /* --ranks, as world ranks; no ranges means all. */
    struct pak_rank_list ranks;
    /* --from and --to, in the run's times; INT64_MIN and INT64_MAX if not given. */
    pak_ns_t from;
    pak_ns_t to;

    /* Both are new and empty. The command checks and closes `out`, and moves the result to
     * the user's path only if all went well. */
    FILE *out;             /* for a format that is one file; may be stdout */
    char const *directory; /* for a format that is a directory */
};

struct pak_export_format {
    char const *name;
    bool is_directory;
    /* Without a time window it is made of the totals, so dropped rows take nothing from it. */
    bool from_totals;
    /* Returns false after a pak_message that names the cause, or on run->refusal. */
    bool (*write)(struct pak_export const *export);
};

/* Whether the snapshot is readable and its rank is selected. */
static inline bool pak_export_has_rank(struct pak_export const *export,
                                       struct pak_snapshot const *snapshot)
{
    return snapshot->readable &&
           (export->ranks.range_count == 0 ||
            pak_rank_list_find(&export->ranks, snapshot->comments.header.world_rank) >= 0);
}

/* Says so if there is none. */
bool export_has_any_rank(struct pak_export const *export);

/* What the run's times count from, since 1970: its first pak's origin. May be PAK_NO_TIME. */
pak_ns_t export_origin(struct pak_export const *export);
/* From the snapshot's corrected times to the run's. */
pak_ns_t export_offset(struct pak_snapshot const *snapshot, pak_ns_t origin);

/* Each format defines `struct pak_export_format const pak_format_NAME`, declared in its own
 * header and listed in command.c. */

#endif
