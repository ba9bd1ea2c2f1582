#include "render/export/formats.h"

#include "render/export/otf2_records.h"

static OTF2_ErrorCode write_enter(OTF2_EvtWriter *events, OTF2_AttributeList *list,
                                  OTF2_TimeStamp time, struct export_record const *record)
{
    for (OTF2_AttributeRef i = 0; i < EXPORT_ATTRIBUTE_COUNT; i++) {
        int64_t const value = record->attributes[i];
        if (value >= 0)
            export_otf2_check(i < EXPORT_PUT_IDX
                                  ? OTF2_AttributeList_AddStringRef(list, i, (OTF2_StringRef)value)
                                  : OTF2_AttributeList_AddInt64(list, i, value));
    }
    return OTF2_EvtWriter_Enter(events, list, time, record->region);
}

static OTF2_ErrorCode write_record(OTF2_EvtWriter *events, OTF2_AttributeList *list,
                                   OTF2_TimeStamp time, struct export_record const *record)
{
    struct export_operation const *const op = &record->operation;
    switch (record->kind) {
    case EXPORT_ENTER:
        return write_enter(events, list, time, record);
    case EXPORT_LEAVE:
        return OTF2_EvtWriter_Leave(events, NULL, time, record->region);
    case EXPORT_SEND:
        return OTF2_EvtWriter_MpiSend(events, NULL, time, op->peer, op->comm, op->tag, op->bytes);
    case EXPORT_RECV:
        return OTF2_EvtWriter_MpiRecv(events, NULL, time, op->peer, op->comm, op->tag, op->bytes);
    case EXPORT_ISEND:
        return OTF2_EvtWriter_MpiIsend(events, NULL, time, op->peer, op->comm, op->tag, op->bytes,
                                       op->request);
    case EXPORT_ISEND_COMPLETE:
        return OTF2_EvtWriter_MpiIsendComplete(events, NULL, time, op->request);
    case EXPORT_IRECV_REQUEST:
        return OTF2_EvtWriter_MpiIrecvRequest(events, NULL, time, op->request);
    case EXPORT_IRECV:
        return OTF2_EvtWriter_MpiIrecv(events, NULL, time, op->peer, op->comm, op->tag, op->bytes,
                                       op->request);
    case EXPORT_COLLECTIVE_BEGIN:
        return OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, time);
    case EXPORT_COLLECTIVE_END:
        return OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, time, op->collective, op->comm,
                                               op->peer, op->bytes, op->received);
    case EXPORT_ICOLLECTIVE_REQUEST:
        return OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, time, op->request);
    case EXPORT_ICOLLECTIVE_COMPLETE:
        return OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, time, op->collective,
                                                            op->comm, op->peer, op->bytes,
                                                            op->received, op->request);
    }
    return OTF2_ERROR_INVALID_ARGUMENT;
}

static void write_location(struct export_recorder const *recorder, OTF2_AttributeList *list,
                           int64_t thread, size_t lane)
{
    struct export_archive *const archive = recorder->archive;
    OTF2_EvtWriter *const events = export_locations_begin(&archive->locations);
    for (struct export_record const *record; (record = pak_sorter_peek(recorder->records)) &&
                                             record->thread == thread && record->lane == lane;
         pak_sorter_pop(recorder->records))
        export_otf2_check(write_record(
            events, list, (OTF2_TimeStamp)(record->time + archive->sources->shift), record));
    export_archive_end_location(archive, events, recorder->source, thread, lane);
}

/* A source without events still gets a location, for its rank. */
static void write_source(struct export_recorder *recorder, struct timeline_links *links,
                         OTF2_AttributeList *list)
{
    recorder->records = pak_sorter_new(sizeof(struct export_record), export_order_records);
    timeline_walk(links, recorder->source, export_record_slice, recorder);
    struct export_record const *next = pak_sorter_peek(recorder->records);
    if (!next)
        write_location(recorder, list, 0, 0);
    for (; next; next = pak_sorter_peek(recorder->records))
        write_location(recorder, list, next->thread, next->lane);
    pak_sorter_free(recorder->records);
}

static void write_archive(struct timeline_links *links,
                          struct export_destination const *destination)
{
    struct timeline_sources const *const sources = links->sources;

    struct export_archive archive;
    export_archive_open(&archive, sources, destination->directory);
    export_archive_state_uncertainty(&archive, &links->causality);
    struct export_recorder recorder = {.archive = &archive, .comms = &links->comms};
    OTF2_AttributeList *const list = export_otf2_checked(OTF2_AttributeList_New());
    for (size_t i = 0; i < sources->count; i++) {
        struct timeline_source const *const source = recorder.source = &sources->items[i];
        bool const is_new_rank = i == 0 || source->rank != source[-1].rank;
        if (is_new_rank)
            export_archive_define_process(&archive, source);
        if (is_new_rank || source->has_mpi_calls)
            archive.main_locations[source->process] = archive.locations.count;
        write_source(&recorder, links, list);
    }
    export_otf2_check(OTF2_AttributeList_Delete(list));
    export_archive_define_comms(&archive, &links->comms, recorder.needs_stand_in);
    export_archive_close(&archive);
}

struct pak_export_format const pak_format_otf2 = {
    .name = "otf2", .is_directory = true, .write_timeline = write_archive};
