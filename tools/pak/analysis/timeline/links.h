/* Which events of different ranks belong together. The matchers add links in any order; a
 * timeline then takes them in the order of its slices. */
#ifndef PAK_ANALYSIS_TIMELINE_LINKS_H
#define PAK_ANALYSIS_TIMELINE_LINKS_H

#include "analysis/timeline/causality.h"
#include "util/sorter.h"

/* One event, as a matcher remembers it. */
struct timeline_end {
    struct timeline_source const *source;
    int64_t thread;
    int64_t id;
    pak_ns_t start;
    pak_ns_t done; /* PAK_NO_TIME unless pak_slice_is_done */
    int64_t bytes;
};

enum timeline_link_kind { TIMELINE_MESSAGE, TIMELINE_FIELD, TIMELINE_COLLECTIVE };

struct timeline_link {
    struct timeline_end end;
    uint64_t number; /* the same at both ends of an arrow */
    enum timeline_link_kind kind;
    bool is_arrival;
};

struct timeline_links {
    struct timeline_sources const *sources;
    struct pak_sorter *sorter;
    struct pak_comms comms; /* none for arrows, which do not show collectives */
    /* Arrows lead only forward in time, and include fields, which are otherwise only checked. */
    bool as_arrows;
    struct timeline_causality causality;
    bool is_second_round; /* which links the later range of the sources that have two */
    uint64_t count;
    /* These count the arrivals within the window, by kind. */
    uint64_t wanted[TIMELINE_COLLECTIVE];
    uint64_t linked[TIMELINE_COLLECTIVE];
};

/* Reads the traces once more for each kind of link. It would rather miss a link than guess. */
struct timeline_links timeline_links_find(struct timeline_sources const *sources, bool as_arrows);
void timeline_links_free(struct timeline_links *links);

/* The rest is for the matchers. */

static inline struct timeline_range const *timeline_range_of(struct timeline_links const *links,
                                                             struct timeline_source const *source)
{
    return &source->gap_free[links->is_second_round];
}

static inline bool timeline_is_gap_free(struct timeline_links const *links,
                                        struct timeline_source const *source, pak_ns_t time)
{
    struct timeline_range const *const range = timeline_range_of(links, source);
    return time >= range->since && time <= range->until;
}

/* Links sends to receives, and marks the collectives that all exported members have. */
void timeline_match_mpi(struct timeline_links *links);

/* Links PUTs to GETs, and to the WAITs of AGETs. */
void timeline_match_fields(struct timeline_links *links);

struct timeline_end timeline_end_of(struct timeline_source const *source,
                                    struct pak_slice const *slice);

/* The last moment inside the receiving slice, since a viewer closes that at `done`. */
static inline pak_ns_t timeline_arrival_time(struct timeline_end const *end)
{
    return end->done - (end->done > end->start);
}

/* Checks the order of the two and links them, if both lie within the window. Returns whether it
 * linked them. */
bool timeline_links_join(struct timeline_links *links, enum timeline_link_kind kind,
                         struct timeline_end const *from, struct timeline_end const *to);

#endif
