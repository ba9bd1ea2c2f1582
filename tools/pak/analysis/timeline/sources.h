/* The selected ranks, and their rows as slices of one time axis: that of the run's first pak. */
#ifndef PAK_ANALYSIS_TIMELINE_SOURCES_H
#define PAK_ANALYSIS_TIMELINE_SOURCES_H

#include "model/events.h"
#include "model/lost_rows.h"
#include "render/export/export.h"

/* One pak of one rank. */
struct export_source {
    struct pak_snapshot const *snapshot;
    int rank;
    size_t process; /* numbers the selected ranks */
    int pak;        /* 1, or the N of pak-N */
    pak_ns_t offset;
    struct export_whole whole;
};

struct export_sources {
    struct pak_export const *export;
    struct export_source *items; /* by rank, then pak */
    size_t count;
    size_t process_count;
    pak_ns_t origin; /* since 1970, or PAK_NO_TIME */
    /* The part of the window that has events. */
    pak_ns_t first;
    pak_ns_t last;
    /* Neither format has negative times, so they add this. */
    pak_ns_t shift;
};

/* Takes the snapshots, and reads the selected traces once. Fails as a format's `write` does. */
bool export_sources_survey(struct export_sources *sources, struct pak_export const *export);
void export_sources_free(struct export_sources *sources);

/* The source that has that world rank's MPI calls, or NULL. */
struct export_source const *export_mpi_source(struct export_sources const *sources, int64_t rank);

/* "ocean rank 3", to be freed. */
char *export_process_name(struct export_source const *source);

static inline bool export_in_window(struct export_sources const *sources, pak_ns_t time)
{
    return time >= sources->first && time <= sources->last;
}

/* A row that always has a tend: if it is unfinished, the rank's last sign of life. */
struct export_slice {
    struct pak_row row;
    pak_ns_t done; /* when its request completed, or was last seen pending; else tend */
    bool is_unfinished;
};

/* Whether the operation is known to have ended at `done`, unlike a freed request. */
static inline bool export_is_done(struct export_slice const *slice)
{
    return !slice->is_unfinished &&
           (!pak_row_is_request(&slice->row) || slice->row.completed != PAK_NO_TIME);
}

struct export_reader {
    struct pak_events events;
    pak_ns_t offset;
    pak_ns_t last_seen;
};

/* For a trace that the survey has read, whose problems are not reported again. */
void export_reader_open(struct export_reader *reader, struct export_sources const *sources,
                        struct export_source const *source);
bool export_reader_next(struct export_reader *reader, struct export_slice *slice);
void export_reader_close(struct export_reader *reader);

#endif
