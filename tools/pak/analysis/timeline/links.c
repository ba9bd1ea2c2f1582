#include "analysis/timeline/links.h"

PAK_DEFINE_ORDER(order_links, timeline_link,
                 PAK_BY(end.source) || PAK_BY(end.thread) || PAK_BY(end.start) || PAK_BY(end.id) ||
                     PAK_BY(number))

static void match(struct timeline_links *links)
{
    memset(links->wanted, 0, sizeof links->wanted);
    timeline_match_mpi(links);
    if (links->as_arrows || links->causality.has_several_clocks)
        timeline_match_fields(links);
}

struct timeline_links timeline_links_find(struct timeline_sources const *sources, bool as_arrows)
{
    struct timeline_links links = {.sources = sources,
                                   .sorter =
                                       pak_sorter_new(sizeof(struct timeline_link), order_links),
                                   .as_arrows = as_arrows,
                                   .causality = timeline_causality_new(sources)};
    if (!as_arrows)
        links.comms = timeline_comms(sources);
    match(&links);
    for (size_t i = 0; i < sources->count; i++)
        links.is_second_round |= timeline_has_two_ranges(&sources->items[i]);
    if (links.is_second_round)
        match(&links);
    return links;
}

void timeline_links_free(struct timeline_links *links)
{
    pak_sorter_free(links->sorter);
    pak_comms_free(&links->comms);
}

struct timeline_end timeline_end_of(struct timeline_source const *source,
                                    struct pak_slice const *slice)
{
    return (struct timeline_end){.source = source,
                                 .thread = slice->row.thread,
                                 .id = slice->row.id,
                                 .start = slice->row.tstart,
                                 .done = pak_slice_is_done(slice) ? slice->done : PAK_NO_TIME,
                                 .bytes = slice->row.bytes};
}

bool timeline_links_join(struct timeline_links *links, enum timeline_link_kind kind,
                         struct timeline_end const *from, struct timeline_end const *to)
{
    struct timeline_sources const *const sources = links->sources;
    if (!timeline_in_window(sources, from->start) || !timeline_in_window(sources, to->done))
        return false;
    if (links->is_second_round && !timeline_has_two_ranges(from->source) &&
        !timeline_has_two_ranges(to->source))
        return false;
    /* On one clock, an early get just means that a restart file or another rank gave its data. */
    if (kind != TIMELINE_FIELD || !timeline_share_clock(from->source, to->source))
        timeline_causality_check(&links->causality, from->start, to->done);
    if (links->as_arrows ? timeline_arrival_time(to) <= from->start : kind == TIMELINE_FIELD)
        return false;
    struct timeline_link departure = {*from, ++links->count, kind, false};
    departure.end.bytes = to->bytes; /* which a pending send lacks */
    pak_sorter_add(links->sorter, &departure);
    pak_sorter_add(links->sorter, &(struct timeline_link){*to, links->count, kind, true});
    return true;
}
