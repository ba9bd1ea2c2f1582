/* libotf2's handles and files. An error ends the program with a message and status 2. */
#ifndef PAK_RENDER_EXPORT_OTF2_FILES_H
#define PAK_RENDER_EXPORT_OTF2_FILES_H

#include <otf2/otf2.h>

void export_otf2_check(OTF2_ErrorCode code);
void *export_otf2_checked(void *handle);

/* Creates the archive "traces", whose definitions have room for a group of that many members. */
OTF2_Archive *export_otf2_create(char const *directory, uint64_t largest_group);

/* The archive's files for locations, which are numbered from 0 and written one at a time. */
struct export_locations {
    char const *directory;
    OTF2_Archive *batch;
    uint64_t count;
};

OTF2_EvtWriter *export_locations_begin(struct export_locations *locations);
/* Returns the number of events. */
uint64_t export_locations_end(struct export_locations *locations, OTF2_EvtWriter *events);
void export_locations_close(struct export_locations *locations);

#endif
