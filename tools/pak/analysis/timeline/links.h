/* Which events of different ranks belong together. The matchers add links in any order; a
 * timeline then takes them in the order of its slices. */
#ifndef PAK_ANALYSIS_TIMELINE_LINKS_H
#define PAK_ANALYSIS_TIMELINE_LINKS_H

#include "analysis/timeline/causality.h"
#include "util/sorter.h"

/* One event, as a matcher remembers it. */
struct export_end {
    struct export_source const *source;
    int64_t thread;
    int64_t id;
    pak_ns_t start;
    pak_ns_t done; /* PAK_NO_TIME unless export_is_done */
    int64_t bytes;
};

enum export_link_kind { EXPORT_MESSAGE, EXPORT_FIELD, EXPORT_COLLECTIVE };

struct export_link {
    struct export_end end;
    uint64_t number; /* the same at both ends of an arrow */
    enum export_link_kind kind;
    bool is_arrival;
};

struct export_links {
    struct export_sources const *sources;
    struct pak_sorter *sorter;
    /* Arrows lead forward only, and also from PUTs. Otherwise fields are merely checked. */
    bool as_arrows;
    struct export_causality causality;
    uint64_t count;
    /* Of the arrivals within the window, by kind. */
    uint64_t wanted[EXPORT_COLLECTIVE];
    uint64_t linked[EXPORT_COLLECTIVE];
};

struct export_links export_links_new(struct export_sources const *sources, bool as_arrows);

/* Says on stderr how many arrivals stayed without a link, and how uncertain the times are. */
void export_links_close(struct export_links *links);

struct export_end export_end_of(struct export_source const *source,
                                struct export_slice const *slice);

/* The last moment inside the receiving slice, since a viewer closes that at `done`. */
static inline pak_ns_t export_arrival_time(struct export_end const *end)
{
    return end->done - (end->done > end->start);
}

/* Checks the order of the two and links them, if both lie within the window. Returns whether it
 * linked them. */
bool export_links_join(struct export_links *links, enum export_link_kind kind,
                       struct export_end const *from, struct export_end const *to);

#endif
