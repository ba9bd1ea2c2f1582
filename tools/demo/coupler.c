#include "coupler.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    START_DATE = 946684800, /* 2000-01-01T00:00:00 */
    STEP_SECONDS = 1800,
    NOT_GIVEN = -1
};

struct band {
    int component_id, first_row, end_row;
};

static void find_links(struct coupler *coupler, struct band own, struct band const *all, int size)
{
    coupler->links = allocate((size_t)size, sizeof *coupler->links);
    for (int rank = 0; rank < size; rank++) {
        int first = all[rank].first_row > own.first_row ? all[rank].first_row : own.first_row;
        int end = all[rank].end_row < own.end_row ? all[rank].end_row : own.end_row;
        if (all[rank].component_id != own.component_id && first < end)
            coupler->links[coupler->link_count++] = (struct link){
                rank, (first - own.first_row) * SLAB_COLUMNS, (end - first) * SLAB_COLUMNS};
    }
}

void coupler_init(struct coupler *coupler, struct pak *pak, int component_id, char const *component,
                  char const *grid, struct slab const *slab)
{
    *coupler = (struct coupler){
        .pak = pak, .component = component, .grid = grid, .cells = slab_cells(slab)};
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct band own = {component_id, slab->first_row, slab->first_row + slab->rows};
    struct band *all = allocate((size_t)size, sizeof *all);

    int event = pak_trace_start_setup(pak, "share_decompositions", PAK_EVENT_TYPE_SYNC_DEF);
    MPI_Allgather(&own, 3, MPI_INT, all, 3, MPI_INT, MPI_COMM_WORLD);
    pak_trace_stop(pak, event);

    event = pak_trace_start_setup(pak, "find_links", PAK_EVENT_TYPE_ENDDEF);
    find_links(coupler, own, all, size);
    pak_trace_stop(pak, event);
    free(all);
}

void coupler_free(struct coupler *coupler)
{
    free(coupler->links);
}

static void set_step(struct field *field, int step)
{
    time_t seconds = START_DATE + (time_t)step * STEP_SECONDS;
    struct tm date;
    field->step = step;
    strftime(field->date, sizeof field->date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &date));
}

static void complete_requests(struct field *field)
{
    for (int i = 0; i < field->coupler->link_count; i++)
        MPI_Wait(&field->requests[i], MPI_STATUS_IGNORE);
}

void field_init(struct field *field, struct coupler const *coupler, char const *name,
                enum field_kind kind, int tag)
{
    *field = (struct field){.coupler = coupler, .name = name, .kind = kind, .tag = tag};
    field->data = allocate(coupler->cells, sizeof(double));
    field->message = allocate(coupler->cells, sizeof(double));
    field->requests = allocate((size_t)coupler->link_count, sizeof(MPI_Request));
    for (int i = 0; i < coupler->link_count; i++)
        field->requests[i] = MPI_REQUEST_NULL;
    set_step(field, 0);
}

void field_free(struct field *field)
{
    complete_requests(field);
    free(field->requests);
    free(field->message);
    free(field->data);
}

static bool is_due(struct field const *field)
{
    return field->step % COUPLING_PERIOD == (field->kind == FIELD_SUM ? COUPLING_PERIOD - 1 : 0);
}

static int start_event(struct field const *field, pak_event_type_t type, int action)
{
    struct coupler const *coupler = field->coupler;
    int put_idx = type == PAK_EVENT_TYPE_PUT ? 0 : NOT_GIVEN;
    return pak_trace_start_ex(coupler->pak, field->name, coupler->component, coupler->grid, type,
                              put_idx, field->date, action, PAK_TRACE_LEVEL_COARSE);
}

static void start_sends(struct field *field)
{
    struct coupler const *coupler = field->coupler;
    complete_requests(field);
    memcpy(field->message, field->data, coupler->cells * sizeof(double));
    memset(field->data, 0, coupler->cells * sizeof(double));
    for (int i = 0; i < coupler->link_count; i++) {
        struct link link = coupler->links[i];
        MPI_Isend(field->message + link.offset, link.cells, MPI_DOUBLE, link.world_rank, field->tag,
                  MPI_COMM_WORLD, &field->requests[i]);
    }
}

static void start_receives(struct field *field)
{
    for (int i = 0; i < field->coupler->link_count; i++) {
        struct link link = field->coupler->links[i];
        MPI_Irecv(field->data + link.offset, link.cells, MPI_DOUBLE, link.world_rank, field->tag,
                  MPI_COMM_WORLD, &field->requests[i]);
    }
}

void field_put(struct field *field, double const *values)
{
    int otherwise = field->kind == FIELD_SUM ? PAK_ACTION_REDUCTION : PAK_ACTION_NONE;
    int action = is_due(field) ? PAK_ACTION_COUPLING : otherwise;
    int event = start_event(field, PAK_EVENT_TYPE_PUT, action);
    if (action != PAK_ACTION_NONE)
        for (size_t i = 0; i < field->coupler->cells; i++)
            field->data[i] += values[i];
    if (action == PAK_ACTION_COUPLING)
        start_sends(field);
    pak_trace_stop(field->coupler->pak, event);
}

static int receive(struct field *field, pak_event_type_t type)
{
    int action = is_due(field) ? PAK_ACTION_COUPLING : PAK_ACTION_NONE;
    int event = start_event(field, type, action);
    if (action == PAK_ACTION_COUPLING)
        start_receives(field);
    if (type == PAK_EVENT_TYPE_GET)
        complete_requests(field);
    pak_trace_stop(field->coupler->pak, event);
    return action;
}

int field_get(struct field *field)
{
    return receive(field, PAK_EVENT_TYPE_GET);
}

int field_get_async(struct field *field)
{
    return receive(field, PAK_EVENT_TYPE_AGET);
}

void field_wait(struct field *field)
{
    int event = start_event(field, PAK_EVENT_TYPE_WAIT, PAK_ACTION_COUPLING);
    complete_requests(field);
    pak_trace_stop(field->coupler->pak, event);
}

void field_update(struct field *field)
{
    int event = start_event(field, PAK_EVENT_TYPE_UPDATE, PAK_ACTION_NONE);
    set_step(field, field->step + 1);
    pak_trace_stop(field->coupler->pak, event);
}
