#include "render/export/gaps.h"

#include "model/missing_ranks.h"
#include "util/message.h"

#include <inttypes.h>

static void mention_ranks(struct pak_export const *export)
{
    struct pak_missing_ranks census = pak_missing_ranks_find(export->run, export->snapshots);
    int64_t missing = 0;
    int64_t left_out = 0;
    for (size_t i = 0; i < census.count; i++) {
        missing += census.components[i].missing;
        left_out += census.components[i].left_out;
    }
    pak_missing_ranks_free(&census);
    if (missing > 0)
        pak_message("ranks that left no readable files, and are not in the export: %" PRId64,
                    missing);
    if (left_out > 0)
        pak_message("ranks that YAC_PAK_TRACE_STRIDE left out: %" PRId64, left_out);
}

static void mention_rows(struct pak_export const *export)
{
    uint64_t dropped = 0;
    bool is_truncated = false;
    for (size_t i = 0; i < export->snapshots->count; i++) {
        struct pak_snapshot const *const snapshot = &export->snapshots->ranks[i];
        struct pak_comments const *const comments = &snapshot->comments;
        if (!pak_export_has_rank(export, snapshot))
            continue;
        dropped += comments->status.dropped > 0 ? (uint64_t)comments->status.dropped : 0;
        is_truncated |= comments->truncated[0] != '\0';
    }
    if (dropped > 0)
        pak_message("events that the run dropped, and that the export lacks: %" PRIu64 "; %s",
                    dropped,
                    is_truncated ? "raise YAC_PAK_TRACE_MAX_BYTES"
                                 : "YAC_PAK_TRACE_WRITE_MODE=live keeps all");
}

void export_mention_gaps(struct pak_export const *export, bool from_totals)
{
    mention_ranks(export);
    if (!from_totals)
        mention_rows(export);
}
