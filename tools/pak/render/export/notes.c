#include "render/export/export.h"

#include "model/missing_ranks.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

bool export_has_any_rank(struct timeline_selection const *selection)
{
    for (size_t i = 0; i < selection->snapshots->process_count; i++)
        if (timeline_selects(selection, selection->snapshots->processes[i].rank))
            return true;
    pak_message("%s has no readable files%s", selection->run->path,
                selection->ranks.range_count > 0 ? " of the ranks in --ranks" : "");
    return false;
}

static void note_ranks(struct timeline_selection const *selection)
{
    struct pak_missing_ranks absent = pak_missing_ranks_find(selection->run, selection->snapshots);
    int64_t const missing = absent.missing + absent.untraced;
    if (missing > 0)
        pak_message("ranks that left no readable files, and are not in the export: %" PRId64,
                    missing);
    if (absent.left_out > 0)
        pak_message("ranks that YAC_PAK_TRACE_STRIDE left out: %" PRId64, absent.left_out);
    pak_missing_ranks_free(&absent);
}

static void note_rows(struct timeline_selection const *selection)
{
    uint64_t dropped = 0;
    bool is_truncated = false;
    bool keeps_every_row = true;
    for (size_t i = 0; i < selection->snapshots->count; i++) {
        struct pak_snapshot const *const snapshot = &selection->snapshots->ranks[i];
        struct pak_comments const *const comments = &snapshot->comments;
        if (!snapshot->readable || !timeline_selects(selection, comments->header.world_rank))
            continue;
        dropped += comments->status.dropped > 0 ? (uint64_t)comments->status.dropped : 0;
        is_truncated |= comments->truncated[0] != '\0';
        keeps_every_row &= !pak_has_mode(snapshot, "flight");
    }
    if (dropped > 0)
        pak_message("events that the run dropped, and that the export lacks: %" PRIu64 "; %s",
                    dropped,
                    is_truncated && keeps_every_row ? "raise YAC_PAK_TRACE_MAX_BYTES"
                                                    : "YAC_PAK_TRACE_WRITE_MODE=live keeps all");
    struct pak_stretch const *const stretch = selection->only_totals;
    if (stretch && stretch->exists)
        pak_message("from %.3f s to %.3f s there are only totals for the events that lack rows",
                    pak_seconds(stretch->from), pak_seconds(stretch->to));
}

void export_note_gaps(struct timeline_selection const *selection, bool from_totals)
{
    note_ranks(selection);
    if (!from_totals)
        note_rows(selection);
}

/* The result is rounded up, as it is an upper bound. */
static double milliseconds(pak_ns_t time)
{
    pak_ns_t const microseconds = time / PAK_MICROSECOND + (time % PAK_MICROSECOND > 0);
    return (double)microseconds / 1000;
}

char *export_uncertainty_text(struct timeline_causality const *causality)
{
    double const uncertainty = milliseconds(timeline_uncertainty(causality));
    if (causality->early_count == 0)
        return pak_format("times of different ranks are uncertain by %.3f ms", uncertainty);
    return pak_format("times of different ranks are uncertain by %.3f ms; receives that end "
                      "before their send starts: %" PRIu64 ", by up to %.3f ms",
                      uncertainty, causality->early_count, milliseconds(causality->earliest));
}

static void note_uncertainty(struct timeline_causality const *causality)
{
    if (!timeline_uncertainty_matters(causality))
        return;
    char *const text = export_uncertainty_text(causality);
    pak_message("%s", text);
    free(text);
    if (causality->earliest > causality->estimate)
        pak_message("the clock readings account for only %.3f ms, so the true error may be larger "
                    "still; each pak_report compares the clocks again",
                    milliseconds(causality->estimate));
    if (causality->rests_on_wall_clocks)
        pak_message("times on different hosts agree only as well as their wall clocks; "
                    "`pak run --sync` aligns them");
}

void export_note_links(struct timeline_links const *links)
{
    static char const *const plurals[] = {
        [TIMELINE_MESSAGE] = "received messages are not linked to their send",
        [TIMELINE_FIELD] = "received fields are not linked to their PUT"};
    if (links->sources->is_empty)
        pak_message("no event lies within the selection; the export is empty");
    for (size_t kind = 0; kind < PAK_COUNT_OF(plurals); kind++)
        if (links->linked[kind] < links->wanted[kind] &&
            (links->as_arrows || kind != TIMELINE_FIELD))
            pak_message("%" PRIu64 " of %" PRIu64 " %s, which is not in the export, cannot be "
                        "told for certain, or seems to come later",
                        links->wanted[kind] - links->linked[kind], links->wanted[kind],
                        plurals[kind]);
    note_uncertainty(&links->causality);
}
