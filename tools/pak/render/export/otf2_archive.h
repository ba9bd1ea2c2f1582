/* An OTF2 archive being written, and its definitions. */
#ifndef PAK_RENDER_EXPORT_OTF2_ARCHIVE_H
#define PAK_RENDER_EXPORT_OTF2_ARCHIVE_H

#include "analysis/timeline/causality.h"
#include "render/export/otf2_files.h"

enum export_attribute {
    /* Strings */
    EXPORT_COMPONENT,
    EXPORT_GRID,
    EXPORT_DATETIME,
    /* Numbers */
    EXPORT_PUT_IDX,
    EXPORT_ACTION,
    EXPORT_PEER,
    EXPORT_TAG,
    EXPORT_BYTES,
    EXPORT_POLLS,
    EXPORT_UNFINISHED,
    EXPORT_CUT,
    EXPORT_ATTRIBUTE_COUNT
};

struct export_archive {
    struct timeline_sources const *sources;
    OTF2_Archive *handle;
    OTF2_GlobalDefWriter *definitions;
    struct pak_numbering strings;
    struct pak_numbering regions;
    struct pak_numbering hosts;
    struct export_locations locations;
    uint64_t *main_locations; /* by process: the one that stands for its MPI rank */
};

void export_archive_open(struct export_archive *archive, struct timeline_sources const *sources,
                         char const *directory);
void export_archive_close(struct export_archive *archive);

void export_archive_state_uncertainty(struct export_archive *archive,
                                      struct timeline_causality const *causality);

/* These two return a reference, and write the definition on first use. */
OTF2_StringRef export_archive_string(struct export_archive *archive, char const *text);
OTF2_RegionRef export_archive_region(struct export_archive *archive, struct pak_row const *row);

void export_archive_define_process(struct export_archive *archive,
                                   struct timeline_source const *source);

/* `events` is the writer that export_locations_begin returned. */
void export_archive_end_location(struct export_archive *archive, OTF2_EvtWriter *events,
                                 struct timeline_source const *source, int64_t thread, size_t lane);

/* Call it after the locations. A communicator's reference is its index. Those with unknown members
 * use reference `comms->count`, a stand-in that holds all processes. */
void export_archive_define_comms(struct export_archive *archive, struct pak_comms const *comms,
                                 bool needs_stand_in);

#endif
