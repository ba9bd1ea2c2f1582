#include "render/export/otf2_records.h"

#include "render/export/otf2_calls.h"

/* A slice's records, in the order that they have if it takes no time. */
enum stage { ENTERING, BEGINNING, ENDING, LEAVING, STAGE_COUNT };

int export_order_records(void const *left, void const *right)
{
    struct export_record const *const a = left;
    struct export_record const *const b = right;
    int order = PAK_ORDER(a->thread, b->thread);
    order = order ? order : PAK_ORDER(a->lane, b->lane);
    order = order ? order : PAK_ORDER(a->time, b->time);
    return order ? order : PAK_ORDER(a->order, b->order);
}

/* Among records of one time, ends come first, innermost first, and then starts, outermost first. */
static struct export_record record_at(struct export_recorder const *recorder,
                                      struct timeline_placed const *placed, enum stage stage,
                                      enum export_record_kind kind)
{
    struct timeline_span const *const span =
        placed->call.is_shown ? &placed->call : &placed->request;
    pak_ns_t const time = stage < ENDING ? span->start : span->end;
    return (struct export_record){
        .thread = placed->slice.row.thread,
        .lane = placed->call.lane,
        .time = time,
        .order = (time > span->start ? -1 : 1) * recorder->slice_count * STAGE_COUNT + stage,
        .kind = kind};
}

static int64_t optional_string(struct export_recorder const *recorder, struct pak_text text)
{
    return text.length > 0 ? (int64_t)export_archive_string(recorder->archive, text.text)
                           : PAK_NO_NUMBER;
}

static void add_region(struct export_recorder const *recorder, struct timeline_placed const *placed)
{
    struct pak_row const *const row = &placed->slice.row;
    struct export_record enter = record_at(recorder, placed, ENTERING, EXPORT_ENTER);
    struct export_record leave = record_at(recorder, placed, LEAVING, EXPORT_LEAVE);
    enter.region = leave.region = export_archive_region(recorder->archive, row);
    int64_t *const attributes = enter.attributes;
    attributes[EXPORT_COMPONENT] =
        row->component.text == recorder->source->snapshot->comments.header.component
            ? PAK_NO_NUMBER
            : optional_string(recorder, row->component);
    attributes[EXPORT_GRID] = optional_string(recorder, row->grid);
    attributes[EXPORT_DATETIME] = optional_string(recorder, row->datetime);
    attributes[EXPORT_PUT_IDX] = row->put_idx;
    attributes[EXPORT_ACTION] = row->action;
    attributes[EXPORT_PEER] = row->peer;
    attributes[EXPORT_TAG] = row->tag;
    attributes[EXPORT_BYTES] = row->bytes;
    attributes[EXPORT_POLLS] = row->polls;
    attributes[EXPORT_UNFINISHED] = placed->slice.is_unfinished ? 1 : PAK_NO_NUMBER;
    attributes[EXPORT_CUT] = placed->call.is_cut ? 1 : PAK_NO_NUMBER;
    pak_sorter_add(recorder->records, &enter);
    pak_sorter_add(recorder->records, &leave);
}

static void add_operation(struct export_recorder const *recorder,
                          struct timeline_placed const *placed, enum stage stage,
                          enum export_record_kind kind, struct export_operation const *operation)
{
    struct export_record record = record_at(recorder, placed, stage, kind);
    record.operation = *operation;
    pak_sorter_add(recorder->records, &record);
}

/* A request completes in the call that waits for it, on that call's thread. */
static void add_request(struct export_recorder const *recorder,
                        struct timeline_placed const *placed, enum export_record_kind start,
                        enum export_record_kind completion,
                        struct export_operation const *operation)
{
    struct pak_slice const *const slice = &placed->slice;
    add_operation(recorder, placed, BEGINNING, start, operation);
    /* OTF2 needs a completion even for a freed send. No row has its time, so use the call's end. */
    if (start == EXPORT_ISEND && !slice->is_unfinished && !pak_slice_is_done(slice))
        add_operation(recorder, placed, ENDING, completion, operation);
    if (!pak_slice_is_done(slice) || slice->done > placed->request.end)
        return;
    struct export_record record = record_at(recorder, placed, ENDING, completion);
    record.operation = *operation;
    if (slice->done > placed->request.start) {
        record.thread = slice->row.awaited_by >= 0 ? slice->row.awaited_by : record.thread;
        record.lane = 0;
        record.time = slice->done;
        record.order = INT64_MIN + recorder->slice_count;
    }
    pak_sorter_add(recorder->records, &record);
}

static struct pak_comm_member const *member_of(struct export_recorder const *recorder,
                                               struct pak_comm const *comm, int64_t world_rank)
{
    struct timeline_source const *const source =
        timeline_mpi_source(recorder->archive->sources, world_rank);
    return comm && source ? pak_comm_member(comm, source->snapshot) : NULL;
}

static void add_message(struct export_recorder *recorder, struct timeline_placed const *placed)
{
    struct pak_row const *const row = &placed->slice.row;
    struct pak_comms const *const comms = recorder->comms;
    struct pak_comm const *const comm = pak_comm_find(comms, row->comm);
    struct pak_comm_member const *const peer = member_of(recorder, comm, row->peer);
    int64_t const bytes = placed->links->end.bytes;
    struct export_operation operation = {.tag = (uint32_t)row->tag,
                                         .bytes = bytes > 0 ? (uint64_t)bytes : 0,
                                         .request = (uint64_t)recorder->slice_count};
    if (peer && member_of(recorder, comm, recorder->source->rank)) {
        operation.comm = (OTF2_CommRef)(comm - comms->items);
        operation.peer = (uint32_t)pak_comm_position(comm, peer);
    } else {
        recorder->needs_stand_in = true;
        operation.comm = (OTF2_CommRef)comms->count;
        operation.peer =
            (uint32_t)timeline_mpi_source(recorder->archive->sources, row->peer)->process;
    }
    if (row->role == PAK_ROLE_SEND)
        add_operation(recorder, placed, BEGINNING, EXPORT_SEND, &operation);
    else if (row->role == PAK_ROLE_RECV)
        add_operation(recorder, placed, ENDING, EXPORT_RECV, &operation);
    else if (row->role == PAK_ROLE_ISEND)
        add_request(recorder, placed, EXPORT_ISEND, EXPORT_ISEND_COMPLETE, &operation);
    else
        add_request(recorder, placed, EXPORT_IRECV_REQUEST, EXPORT_IRECV, &operation);
}

static uint64_t bytes_of(enum export_blocks blocks, int64_t block, size_t ranks)
{
    if (blocks == EXPORT_NO_BLOCK || block < 0)
        return 0;
    return (uint64_t)block * (blocks == EXPORT_BLOCK_EACH ? ranks : 1);
}

/* On an intercommunicator, data goes only to and from the other group. */
static size_t count_peers(struct export_recorder const *recorder, struct pak_comm const *comm)
{
    struct pak_comm_member const *const own =
        pak_comm_is_inter(comm) ? member_of(recorder, comm, recorder->source->rank) : NULL;
    if (!own)
        return comm->count;
    return own->side == 0 ? comm->count - comm->first_side : comm->first_side;
}

/* False if the root is not exported. */
static bool find_root(struct export_recorder const *recorder, struct pak_comm const *comm,
                      struct pak_row const *row, uint32_t *root)
{
    struct pak_comm_member const *const member = member_of(recorder, comm, row->peer);
    if (pak_comm_is_inter(comm) && (row->peer < 0 || row->peer == recorder->source->rank))
        *root = row->peer < 0 ? OTF2_COLLECTIVE_ROOT_THIS_GROUP : OTF2_COLLECTIVE_ROOT_SELF;
    else if (member)
        *root = (uint32_t)pak_comm_position(comm, member);
    else
        return false;
    return true;
}

static void add_collective(struct export_recorder const *recorder,
                           struct timeline_placed const *placed)
{
    struct pak_row const *const row = &placed->slice.row;
    struct export_collective const *const call = export_collective_of(row);
    struct pak_comm const *const comm = pak_comm_find(recorder->comms, row->comm);
    if (!call || !comm)
        return;
    bool const has_root =
        call->role == OTF2_REGION_ROLE_COLL_ONE2ALL || call->role == OTF2_REGION_ROLE_COLL_ALL2ONE;
    struct export_traffic const traffic =
        has_root && row->peer == recorder->source->rank ? call->root : call->member;
    size_t const peers = count_peers(recorder, comm);
    struct export_operation operation = {.comm = (OTF2_CommRef)(comm - recorder->comms->items),
                                         .peer = OTF2_COLLECTIVE_ROOT_NONE,
                                         .collective = call->operation,
                                         .bytes = bytes_of(traffic.sent, row->bytes, peers),
                                         .received = bytes_of(traffic.received, row->bytes, peers),
                                         .request = (uint64_t)recorder->slice_count};
    if (has_root && !find_root(recorder, comm, row, &operation.peer))
        return;
    if (row->role == PAK_ROLE_ICOLLECTIVE) {
        add_request(recorder, placed, EXPORT_ICOLLECTIVE_REQUEST, EXPORT_ICOLLECTIVE_COMPLETE,
                    &operation);
        return;
    }
    add_operation(recorder, placed, BEGINNING, EXPORT_COLLECTIVE_BEGIN, &operation);
    add_operation(recorder, placed, ENDING, EXPORT_COLLECTIVE_END, &operation);
}

/* Readers pair messages and collectives by counting, so a record without its counterpart would
 * put all later ones out of step. Hence only those with a link are written. */
void export_record_slice(void *context, struct timeline_placed const *placed)
{
    struct export_recorder *const recorder = context;
    recorder->slice_count++;
    if (placed->call.is_shown)
        add_region(recorder, placed);
    if (placed->link_count == 0)
        return;
    if (placed->links->kind == TIMELINE_COLLECTIVE)
        add_collective(recorder, placed);
    else if (timeline_mpi_source(recorder->archive->sources, placed->slice.row.peer))
        add_message(recorder, placed);
}
