/* One source's slices within the window, thread by thread in order of start, each on a track on
 * which it nests properly. */
#ifndef PAK_ANALYSIS_TIMELINE_TIMELINE_H
#define PAK_ANALYSIS_TIMELINE_TIMELINE_H

#include "analysis/timeline/links.h"

/* A stretch of a track, cut to the window. A thread's lane 0 has all that nests; an event that
 * crosses another goes to the first lane on which it does not. */
struct timeline_span {
    bool is_shown;
    bool is_cut;
    size_t lane;
    pak_ns_t start;
    pak_ns_t end;
};

struct timeline_placed {
    struct pak_slice slice;       /* its texts are pooled */
    struct timeline_span call;    /* which a MESSAGE row lacks */
    struct timeline_span request; /* while in flight, on lanes of their own, with no nesting */
    struct timeline_link const *links;
    size_t link_count;
};

typedef void timeline_visitor(void *context, struct timeline_placed const *placed);

/* Call it for the sources in their order. */
void timeline_walk(struct timeline_links *links, struct timeline_source const *source,
                   timeline_visitor *visit, void *context);

/* "GET sst", or the bare name of a region, MPI call or step; to be freed. */
char *timeline_title(struct pak_row const *row);

/* "thread 0", "thread 0 crossed 1", "pak-2 thread 0 requests 3"; to be freed. */
char *timeline_track_name(struct timeline_source const *source, int64_t thread, size_t lane,
                          bool of_requests);

#endif
