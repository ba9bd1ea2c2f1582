/* The selected ranks' traces, and what a first reading shows of them. */
#ifndef PAK_ANALYSIS_TIMELINE_SOURCES_H
#define PAK_ANALYSIS_TIMELINE_SOURCES_H

#include "model/events.h"

#include "analysis/timeline/selection.h"
#include "model/communicators.h"

/* No event that started in this range is lost, so events can be numbered by counting. The range
 * extends to the rank's first event, or else to its last. */
struct timeline_range {
    pak_ns_t since, until;
    bool lacks_start; /* if set, count back from the totals */
    bool lacks_end;
};

/* One pak of one rank. */
struct timeline_source {
    struct pak_snapshot const *snapshot;
    int rank;
    bool has_mpi_calls; /* it is the preloaded pak of its process */
    size_t process;     /* numbers the selected ranks */
    int pak;            /* 1, or the N of pak-N */

    /* A trace with a gap in the middle has a range at each end. Any other has one, twice. */
    struct timeline_range gap_free[2];
};

static inline bool timeline_has_two_ranges(struct timeline_source const *source)
{
    return source->gap_free[0].lacks_end && source->gap_free[1].lacks_start;
}

struct timeline_sources {
    struct timeline_selection const *selection;
    struct timeline_source *items; /* by rank, then pak; to be freed */
    size_t count;
    size_t process_count;
    /* The part of the window that has events. */
    pak_ns_t first;
    pak_ns_t last;
    bool is_empty;

    /* Neither OTF2 nor Perfetto takes negative times, so both add this. */
    pak_ns_t shift;
};

/* Only says which they are, and reads nothing. */
struct timeline_sources timeline_sources_list(struct timeline_selection const *selection);

/* Reads the selected traces once. The snapshots need PAK_READ_EVENTS. */
void timeline_sources_survey(struct timeline_sources *sources,
                             struct timeline_selection const *selection);

/* The source that has that world rank's MPI calls, or NULL. */
struct timeline_source const *timeline_mpi_source(struct timeline_sources const *sources,
                                                  int64_t rank);

/* "ocean rank 3", to be freed. */
char *timeline_process_name(struct timeline_source const *source);

/* The communicators whose members are all known, reduced to the selected ranks. */
struct pak_comms timeline_comms(struct timeline_sources const *sources);

static inline bool timeline_in_window(struct timeline_sources const *sources, pak_ns_t time)
{
    return time >= sources->first && time <= sources->last;
}

/* Announces a walk over all the sources' traces; see pak_run_end_walk. */
void timeline_expect_all(struct timeline_sources const *sources);

/* For a trace that the survey has read, whose problems are not reported again. */
void timeline_reread(struct pak_events *events, struct timeline_sources const *sources,
                     struct timeline_source const *source);

#endif
