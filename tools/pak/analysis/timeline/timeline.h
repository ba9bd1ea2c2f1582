/* One source's slices within the window, thread by thread in order of start, each on a track on
 * which it nests properly. */
#ifndef PAK_ANALYSIS_TIMELINE_TIMELINE_H
#define PAK_ANALYSIS_TIMELINE_TIMELINE_H

#include "analysis/timeline/links.h"

/* A stretch of a track, cut to the window. A thread's lane 0 has all that nests; an event that
 * crosses another goes to the first lane on which it does not. */
struct export_span {
    bool is_shown;
    bool is_cut;
    size_t lane;
    pak_ns_t start;
    pak_ns_t end;
};

struct export_placed {
    struct export_slice slice;  /* its texts are pooled */
    struct export_span call;    /* which a MESSAGE row lacks */
    struct export_span request; /* while in flight, on lanes of their own, with no nesting */
    struct export_link const *links;
    size_t link_count;
};

typedef void export_visitor(void *context, struct export_placed const *placed);

/* Call it for the sources in their order. */
void export_timeline_walk(struct export_links *links, struct export_source const *source,
                          export_visitor *visit, void *context);

/* "GET sst", or the bare name of a region, MPI call or step; to be freed. */
char *export_title(struct pak_row const *row);

/* "thread 0", "thread 0 crossed 1", "pak-2 thread 0 requests 3"; to be freed. */
char *export_track_name(struct export_source const *source, int64_t thread, size_t lane,
                        bool of_requests);

#endif
