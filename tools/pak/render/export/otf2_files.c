/* For each new location a handle searches all earlier ones, and clears a chunk that is large
 * enough for a group of all ranks. Both take quadratic time. So the locations are written through
 * short-lived handles, to which the archive lends its directory of event files. */
#include "render/export/otf2_files.h"

#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARCHIVE "traces"
#define BATCH "batch"

enum { BYTES_PER_MEMBER = 10, LOCATIONS_PER_BATCH = 512 };

void export_otf2_check(OTF2_ErrorCode code)
{
    if (code == OTF2_SUCCESS || code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return;
    pak_message("cannot write the OTF2 archive: %s", OTF2_Error_GetDescription(code));
    exit(PAK_EXIT_ERROR);
}

/* libotf2 reports some failed writes only to this callback, not in a return value. */
static OTF2_ErrorCode on_error(void *data, char const *file, uint64_t line, char const *function,
                               OTF2_ErrorCode code, char const *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    export_otf2_check(code);
    return code;
}

void *export_otf2_checked(void *handle)
{
    export_otf2_check(handle ? OTF2_SUCCESS : OTF2_ERROR_PROCESSED_WITH_FAULTS);
    return handle;
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes libotf2 write the first. It would hold 128 MB otherwise. */
static void *allocate_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            uint64_t bytes)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = pak_reallocate(NULL, bytes, 1));
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)data, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static OTF2_Archive *create(char const *directory, char const *name, uint64_t definition_chunk)
{
    static OTF2_FlushCallbacks const flushing = {.otf2_pre_flush = always_flush};
    static OTF2_MemoryCallbacks const memory = {allocate_chunk, free_chunk};
    OTF2_Error_RegisterCallback(on_error, NULL);
    OTF2_Archive *const handle = export_otf2_checked(
        OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
    export_otf2_check(OTF2_Archive_SetFlushCallbacks(handle, &flushing, NULL));
    export_otf2_check(OTF2_Archive_SetMemoryCallbacks(handle, &memory, NULL));
    export_otf2_check(OTF2_Archive_SetSerialCollectiveCallbacks(handle));
    return handle;
}

OTF2_Archive *export_otf2_create(char const *directory, uint64_t largest_group)
{
    uint64_t const chunk = OTF2_CHUNK_SIZE_MIN + BYTES_PER_MEMBER * largest_group;
    return create(directory, ARCHIVE, chunk < OTF2_CHUNK_SIZE_MAX ? chunk : OTF2_CHUNK_SIZE_MAX);
}

/* Renames an entry of the directory, or removes it if `new_name` is NULL. */
static void move(char const *directory, char const *name, char const *new_name)
{
    char *const from = pak_format("%s/%s", directory, name);
    char *const to = new_name ? pak_format("%s/%s", directory, new_name) : NULL;
    if ((to ? rename(from, to) : remove(from)) != 0) {
        pak_message("cannot write the OTF2 archive: %s: %s", from, strerror(errno));
        exit(PAK_EXIT_ERROR);
    }
    free(from);
    free(to);
}

OTF2_EvtWriter *export_locations_begin(struct export_locations *locations)
{
    if (!locations->batch) {
        locations->batch = create(locations->directory, BATCH, OTF2_CHUNK_SIZE_MIN);
        move(locations->directory, ARCHIVE, BATCH);
        export_otf2_check(OTF2_Archive_OpenEvtFiles(locations->batch));
        export_otf2_check(OTF2_Archive_OpenDefFiles(locations->batch));
    }
    return export_otf2_checked(OTF2_Archive_GetEvtWriter(locations->batch, locations->count));
}

uint64_t export_locations_end(struct export_locations *locations, OTF2_EvtWriter *events)
{
    OTF2_Archive *const batch = locations->batch;
    uint64_t count = 0;
    export_otf2_check(OTF2_EvtWriter_GetNumberOfEvents(events, &count));
    export_otf2_check(OTF2_Archive_CloseEvtWriter(batch, events));
    /* Readers expect a location's own definitions, even if there are none. */
    export_otf2_check(OTF2_Archive_CloseDefWriter(
        batch, export_otf2_checked(OTF2_Archive_GetDefWriter(batch, locations->count))));
    if (++locations->count % LOCATIONS_PER_BATCH == 0)
        export_locations_close(locations);
    return count;
}

void export_locations_close(struct export_locations *locations)
{
    if (!locations->batch)
        return;
    export_otf2_check(OTF2_Archive_CloseEvtFiles(locations->batch));
    export_otf2_check(OTF2_Archive_CloseDefFiles(locations->batch));
    export_otf2_check(OTF2_Archive_Close(locations->batch));
    locations->batch = NULL;
    move(locations->directory, BATCH, ARCHIVE);
    move(locations->directory, BATCH ".otf2", NULL);
}
