#include "analysis/timeline/links.h"

#include "util/message.h"

#include <inttypes.h>

static int order_links(void const *left, void const *right)
{
    struct export_link const *const a = left;
    struct export_link const *const b = right;
    int order = PAK_ORDER(a->end.source, b->end.source);
    order = order ? order : PAK_ORDER(a->end.thread, b->end.thread);
    order = order ? order : PAK_ORDER(a->end.start, b->end.start);
    order = order ? order : PAK_ORDER(a->end.id, b->end.id);
    return order ? order : PAK_ORDER(a->number, b->number);
}

struct export_links export_links_new(struct export_sources const *sources, bool as_arrows)
{
    return (struct export_links){.sources = sources,
                                 .sorter = pak_sorter_new(sizeof(struct export_link), order_links),
                                 .as_arrows = as_arrows,
                                 .causality = export_causality_new(sources)};
}

void export_links_close(struct export_links *links)
{
    static char const *const plurals[] = {
        [EXPORT_MESSAGE] = "received messages are not linked to their send",
        [EXPORT_FIELD] = "received fields are not linked to their PUT"};
    for (size_t kind = 0; kind < PAK_COUNT_OF(plurals); kind++)
        if (links->linked[kind] < links->wanted[kind] && (links->as_arrows || kind != EXPORT_FIELD))
            pak_message("%" PRIu64 " of %" PRIu64 " %s, which is not in the export, cannot be "
                        "told for certain, or seems to come later",
                        links->wanted[kind] - links->linked[kind], links->wanted[kind],
                        plurals[kind]);
    export_causality_tell(&links->causality);
    pak_sorter_free(links->sorter);
}

struct export_end export_end_of(struct export_source const *source,
                                struct export_slice const *slice)
{
    return (struct export_end){.source = source,
                               .thread = slice->row.thread,
                               .id = slice->row.id,
                               .start = slice->row.tstart,
                               .done = export_is_done(slice) ? slice->done : PAK_NO_TIME,
                               .bytes = slice->row.bytes};
}

bool export_links_join(struct export_links *links, enum export_link_kind kind,
                       struct export_end const *from, struct export_end const *to)
{
    struct export_sources const *const sources = links->sources;
    if (!export_in_window(sources, from->start) || !export_in_window(sources, to->done))
        return false;
    /* A get may also be early since its data came from a restart file, or another rank. */
    if (kind != EXPORT_FIELD || !export_share_clock(from->source, to->source))
        export_causality_check(&links->causality, from->start, to->done);
    if (links->as_arrows ? export_arrival_time(to) <= from->start : kind == EXPORT_FIELD)
        return false;
    struct export_link departure = {*from, ++links->count, kind, false};
    departure.end.bytes = to->bytes; /* which a pending send lacks */
    pak_sorter_add(links->sorter, &departure);
    pak_sorter_add(links->sorter, &(struct export_link){*to, links->count, kind, true});
    return true;
}
