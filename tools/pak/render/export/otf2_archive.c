#include "render/export/otf2_archive.h"

#include "analysis/timeline/timeline.h"
#include "format/escape.h"
#include "format/number.h"
#include "format/row.h"
#include "render/export/export.h"
#include "render/export/otf2_calls.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MACHINE_NODE = 0 };

static char const *const attributes[EXPORT_ATTRIBUTE_COUNT] = {
    "component", "grid",  "datetime", "put_idx",    "action", "peer",
    "tag",       "bytes", "polls",    "unfinished", "cut"};

OTF2_StringRef export_archive_string(struct export_archive *archive, char const *text)
{
    size_t const length = strlen(text);
    char const *const kept = pak_pool_keep(&archive->sources->selection->run->pool, text, length);
    size_t number = 0;
    if (pak_number(&archive->strings, &(struct pak_key){.texts = {kept}}, &number)) {
        char *const valid = pak_allocate(3 * length + PAK_FORMAT_SLACK + 1, 1);
        *pak_put_utf8(valid, text, length) = '\0';
        export_otf2_check(
            OTF2_GlobalDefWriter_WriteString(archive->definitions, (OTF2_StringRef)number, valid));
        free(valid);
    }
    return (OTF2_StringRef)number;
}

static OTF2_StringRef string_freeing(struct export_archive *archive, char *text)
{
    OTF2_StringRef const string = export_archive_string(archive, text);
    free(text);
    return string;
}

static OTF2_RegionRole role_of(struct pak_row const *row)
{
    if (row->type == PAK_EVENT_TYPE_STEP)
        return OTF2_REGION_ROLE_ARTIFICIAL;
    if (row->type != PAK_EVENT_TYPE_MPI)
        return row->type == PAK_EVENT_TYPE_REGION ? OTF2_REGION_ROLE_CODE
                                                  : OTF2_REGION_ROLE_FUNCTION;
    struct export_collective const *const collective = export_collective_of(row);
    if (collective)
        return collective->role;
    if (pak_call_object(row) != PAK_OBJECT_COMM)
        return pak_call_object(row) == PAK_OBJECT_FILE ? OTF2_REGION_ROLE_FILE_IO
                                                       : OTF2_REGION_ROLE_RMA;
    int const role = pak_row_traits(row)->role;
    return role == PAK_ROLE_SEND || role == PAK_ROLE_RECV ? OTF2_REGION_ROLE_POINT2POINT
                                                          : OTF2_REGION_ROLE_FUNCTION;
}

OTF2_RegionRef export_archive_region(struct export_archive *archive, struct pak_row const *row)
{
    size_t number = 0;
    if (pak_number(&archive->regions,
                   &(struct pak_key){.texts = {row->name.text}, .numbers = {row->type}}, &number)) {
        OTF2_StringRef const name = string_freeing(archive, timeline_title(row));
        OTF2_StringRef const type =
            export_archive_string(archive, pak_event_type_name((int)row->type));
        export_otf2_check(OTF2_GlobalDefWriter_WriteRegion(
            archive->definitions, (OTF2_RegionRef)number, name, name, type, role_of(row),
            row->type == PAK_EVENT_TYPE_MPI ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
            OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0));
    }
    return (OTF2_RegionRef)number;
}

static void define_node(struct export_archive *archive, OTF2_SystemTreeNodeRef node,
                        char const *name)
{
    bool const is_root = node == MACHINE_NODE;
    OTF2_StringRef const kind = export_archive_string(archive, is_root ? "machine" : "node");
    export_otf2_check(OTF2_GlobalDefWriter_WriteSystemTreeNode(
        archive->definitions, node, export_archive_string(archive, name), kind,
        is_root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : MACHINE_NODE));
    export_otf2_check(OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
        archive->definitions, node,
        is_root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY));
}

static void define_clock_and_attributes(struct export_archive *archive)
{
    struct timeline_sources const *const sources = archive->sources;
    pak_ns_t const origin = sources->selection->snapshots->origin;
    export_otf2_check(OTF2_GlobalDefWriter_WriteClockProperties(
        archive->definitions, PAK_SECOND, (uint64_t)(sources->first + sources->shift),
        (uint64_t)(sources->last - sources->first),
        origin == 0 ? OTF2_UNDEFINED_TIMESTAMP : (uint64_t)(origin + sources->first)));
    OTF2_StringRef const empty = export_archive_string(archive, "");
    for (OTF2_AttributeRef i = 0; i < EXPORT_ATTRIBUTE_COUNT; i++)
        export_otf2_check(OTF2_GlobalDefWriter_WriteAttribute(
            archive->definitions, i, export_archive_string(archive, attributes[i]), empty,
            i < EXPORT_PUT_IDX ? OTF2_TYPE_STRING : OTF2_TYPE_INT64));
    define_node(archive, MACHINE_NODE, sources->selection->run->id);
}

void export_archive_open(struct export_archive *archive, struct timeline_sources const *sources,
                         char const *directory)
{
    OTF2_Archive *const handle = export_otf2_create(directory, sources->process_count);
    export_otf2_check(OTF2_Archive_SetCreator(handle, "pak " PACKAGE_VERSION));
    *archive = (struct export_archive){
        .sources = sources,
        .handle = handle,
        .locations.directory = directory,
        .definitions = export_otf2_checked(OTF2_Archive_GetGlobalDefWriter(handle)),
        .main_locations = pak_allocate(sources->process_count, sizeof(uint64_t))};
    define_clock_and_attributes(archive);
}

static void set_property(struct export_archive *archive, char const *name, uint64_t number)
{
    char text[PAK_FORMAT_SLACK];
    *pak_put_uint(text, number) = '\0';
    export_otf2_check(OTF2_Archive_SetProperty(archive->handle, name, text, false));
}

void export_archive_state_uncertainty(struct export_archive *archive,
                                      struct timeline_causality const *causality)
{
    char *const text = export_uncertainty_text(causality);
    export_otf2_check(OTF2_Archive_SetDescription(archive->handle, text));
    free(text);
    set_property(archive, "PAK::CLOCK_UNCERTAINTY_NS", (uint64_t)timeline_uncertainty(causality));
    set_property(archive, "PAK::CLOCK_ESTIMATE_NS", (uint64_t)causality->estimate);
    set_property(archive, "PAK::EARLY_RECEIVES", causality->early_count);
}

void export_archive_close(struct export_archive *archive)
{
    export_locations_close(&archive->locations);
    export_otf2_check(OTF2_Archive_Close(archive->handle));
    pak_numbering_free(&archive->strings);
    pak_numbering_free(&archive->regions);
    pak_numbering_free(&archive->hosts);
    free(archive->main_locations);
}

void export_archive_define_process(struct export_archive *archive,
                                   struct timeline_source const *source)
{
    char const *const host = source->snapshot->comments.header.host;
    size_t number = 0;
    bool const is_new = pak_number(&archive->hosts, &(struct pak_key){.texts = {host}}, &number);
    OTF2_SystemTreeNodeRef const node = (OTF2_SystemTreeNodeRef)number + 1;
    if (is_new)
        define_node(archive, node, host);
    export_otf2_check(OTF2_GlobalDefWriter_WriteLocationGroup(
        archive->definitions, (OTF2_LocationGroupRef)source->process,
        string_freeing(archive, timeline_process_name(source)), OTF2_LOCATION_GROUP_TYPE_PROCESS,
        node, OTF2_UNDEFINED_LOCATION_GROUP));
}

void export_archive_end_location(struct export_archive *archive, OTF2_EvtWriter *events,
                                 struct timeline_source const *source, int64_t thread, size_t lane)
{
    OTF2_LocationRef const location = archive->locations.count;
    uint64_t const count = export_locations_end(&archive->locations, events);
    export_otf2_check(OTF2_GlobalDefWriter_WriteLocation(
        archive->definitions, location,
        string_freeing(archive, timeline_track_name(source, thread, lane, false)),
        OTF2_LOCATION_TYPE_CPU_THREAD, count, (OTF2_LocationGroupRef)source->process));
}

struct groups {
    struct export_archive *archive;
    OTF2_GroupRef count;
};

static OTF2_GroupRef define_group(struct groups *groups, OTF2_GroupType type,
                                  uint64_t const *members, size_t count)
{
    export_otf2_check(OTF2_GlobalDefWriter_WriteGroup(
        groups->archive->definitions, groups->count, export_archive_string(groups->archive, ""),
        type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, (uint32_t)count, members));
    return groups->count++;
}

static OTF2_GroupRef define_side(struct groups *groups, struct pak_comm const *comm, int side)
{
    uint64_t *const members = pak_allocate(comm->count, sizeof *members);
    size_t count = 0;
    for (size_t i = 0; i < comm->count; i++)
        if (comm->members[i].side == side)
            members[count++] = comm->members[i].process;
    OTF2_GroupRef const group = define_group(groups, OTF2_GROUP_TYPE_COMM_GROUP, members, count);
    free(members);
    return group;
}

static void define_comm(struct groups *groups, OTF2_CommRef reference, struct pak_comm const *comm)
{
    OTF2_GlobalDefWriter *const definitions = groups->archive->definitions;
    OTF2_StringRef const name =
        string_freeing(groups->archive, comm->id == 0 ? pak_format("MPI_COMM_WORLD")
                                                      : pak_format("comm %" PRId64, comm->id));
    OTF2_GroupRef const group = define_side(groups, comm, 0);
    export_otf2_check(
        pak_comm_is_inter(comm)
            ? OTF2_GlobalDefWriter_WriteInterComm(definitions, reference, name, group,
                                                  define_side(groups, comm, 1), OTF2_UNDEFINED_COMM,
                                                  OTF2_COMM_FLAG_NONE)
            : OTF2_GlobalDefWriter_WriteComm(definitions, reference, name, group,
                                             OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

void export_archive_define_comms(struct export_archive *archive, struct pak_comms const *comms,
                                 bool needs_stand_in)
{
    size_t const count = archive->sources->process_count;
    struct groups groups = {archive, 0};
    export_otf2_check(OTF2_GlobalDefWriter_WriteParadigm(archive->definitions, OTF2_PARADIGM_MPI,
                                                         export_archive_string(archive, "MPI"),
                                                         OTF2_PARADIGM_CLASS_PROCESS));
    define_group(&groups, OTF2_GROUP_TYPE_COMM_LOCATIONS, archive->main_locations, count);
    for (size_t i = 0; i < comms->count; i++)
        define_comm(&groups, (OTF2_CommRef)i, &comms->items[i]);
    if (needs_stand_in || comms->count == 0) {
        uint64_t *const members = pak_allocate(count, sizeof *members);
        for (size_t i = 0; i < count; i++)
            members[i] = i;
        OTF2_GroupRef const all = define_group(&groups, OTF2_GROUP_TYPE_COMM_GROUP, members, count);
        free(members);
        export_otf2_check(
            OTF2_GlobalDefWriter_WriteComm(archive->definitions, (OTF2_CommRef)comms->count,
                                           export_archive_string(archive, "all ranks"), all,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
}
