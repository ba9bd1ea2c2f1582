#include "yac.h"

#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NONE, REDUCTION, COUPLING, NO_ROLE = 0, DAY = 86400, YEAR_2000 = 946684800 };

static char component[NAME_BYTES], components[MOST][NAME_BYTES], grid[NAME_BYTES];
static MPI_Comm own_comm;
static int points;

static struct field {
    char name[NAME_BYTES], step_text[NAME_BYTES], date[NAME_BYTES];
    int step, calls;
    int role; /* its end, plus 1 */
    size_t couplings[MOST], count;
    MPI_Request request;
} fields[MOST];
static int field_count;

static void copy(char to[NAME_BYTES], char const *from)
{
    (void)snprintf(to, NAME_BYTES, "%s", from);
}

static int take_seconds(char duration[NAME_BYTES], char const *text)
{
    int const seconds = (int)strtol(text, NULL, 10);
    (void)snprintf(duration, NAME_BYTES, "PT%02dH%02dM%02d.000S", seconds / 3600, seconds / 60 % 60,
                   seconds % 60);
    return seconds;
}

static int first_rank_of(char const *name)
{
    int rank = 0;
    while (strcmp(components[rank], name) != 0)
        rank++;
    return rank;
}

void yac_cinit(void)
{
    MPI_Init(NULL, NULL);
}

void yac_cdef_comp(char const *name, int *id)
{
    copy(component, name);
    MPI_Allgather(component, NAME_BYTES, MPI_CHAR, components, NAME_BYTES, MPI_CHAR,
                  MPI_COMM_WORLD);
    MPI_Comm_split(MPI_COMM_WORLD, first_rank_of(name), 0, &own_comm);
    *id = 0;
}

void yac_cget_comp_comm(int id, MPI_Comm *comm)
{
    (void)id;
    *comm = own_comm;
}

void yac_cdef_grid_reg2d(char const *name, int const counts[2], int const cyclic[2],
                         double const *x, double const *y, int *id)
{
    (void)cyclic, (void)x, (void)y;
    copy(grid, name);
    points = counts[0] * counts[1];
    *id = 0;
}

void yac_cdef_field(char const *name, int component_id, int const *point_ids, int point_sets,
                    int levels, char const *step, int unit, int *id)
{
    (void)component_id, (void)point_ids, (void)point_sets, (void)levels, (void)unit;
    struct field *const field = &fields[ *id = field_count++];
    copy(field->name, name);
    field->step = take_seconds(field->step_text, step);
    field->request = MPI_REQUEST_NULL;
}

void yac_cdef_couple(char const *source_component, char const *source_grid,
                     char const *source_field, char const *target_component,
                     char const *target_grid, char const *target_field, char const *period,
                     int unit, int reduction, int interpolation, int source_lag, int target_lag)
{
    (void)interpolation;
    struct coupling *const coupling = &instance.couplings[instance.count++];
    *coupling = (struct coupling){.lags = {source_lag, target_lag}, .reduction = reduction};
    copy(coupling->components[SOURCE], source_component);
    copy(coupling->components[TARGET], target_component);
    copy(coupling->grids[SOURCE], source_grid);
    copy(coupling->grids[TARGET], target_grid);
    copy(coupling->fields[SOURCE], source_field);
    copy(coupling->fields[TARGET], target_field);
    coupling->period = take_seconds(coupling->period_text, period);
    if (unit == YAC_TIME_UNIT_ISO_FORMAT) {
        coupling->months = (int)strtol(period + 1, NULL, 10);
        copy(coupling->period_text, period);
    }
}

static void give_roles(void)
{
    for (struct field *field = fields; field < fields + field_count; field++)
        for (size_t i = 0; i < instance.count; i++)
            for (int end = SOURCE; end <= TARGET; end++)
                if (strcmp(instance.couplings[i].components[end], component) == 0 &&
                    strcmp(instance.couplings[i].fields[end], field->name) == 0) {
                    field->role = end + 1;
                    field->couplings[field->count++] = i;
                }
}

void yac_cenddef(void)
{
    yac_instance_setup(&instance);
    give_roles();
}

void yac_cenddef_and_emit_config(int flags, char **text)
{
    (void)flags;
    *text = NULL;
    yac_instance_setup_and_emit_config(&instance);
    give_roles();
}

void yac_cfinalize(void)
{
    MPI_Finalize();
}

static int time_of(struct field const *field, size_t at)
{
    return (field->calls + instance.couplings[field->couplings[at]].lags[field->role - 1]) *
           field->step;
}

static int action_of(struct field const *field, size_t at)
{
    struct coupling const *const coupling = &instance.couplings[field->couplings[at]];
    int const seconds = time_of(field, at);
    struct tm date;
    if (coupling->months ? seconds % DAY == 0 && gmtime_r(&(time_t){YEAR_2000 + seconds}, &date) &&
                               date.tm_mday == 1 && date.tm_mon % coupling->months == 0
                         : seconds % coupling->period == 0)
        return COUPLING;
    return coupling->reduction && field->role == SOURCE + 1 ? REDUCTION : NONE;
}

void yac_cget_action(int id, int *action)
{
    *action = NONE;
    for (size_t i = 0; i < fields[id].count; i++)
        *action = action_of(&fields[id], i) > *action ? action_of(&fields[id], i) : *action;
}

void yac_cupdate(int id)
{
    fields[id].calls++;
}

void yac_cwait(int id)
{
    MPI_Wait(&fields[id].request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.*) */
}

static void transfer(int id, double *values, int *info, int *error)
{
    struct field *const field = &fields[id];
    yac_cget_action(id, info);
    for (size_t i = 0; i < field->count; i++) {
        if (action_of(field, i) != COUPLING)
            continue;
        int const tag = (int)field->couplings[i];
        int const far = field->role == SOURCE + 1 ? TARGET : SOURCE;
        int peer = 0;
        MPI_Comm_rank(own_comm, &peer);
        peer += first_rank_of(instance.couplings[tag].components[far]);
        if (far == TARGET)
            MPI_Send(values, points, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD);
        else /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.*) */
            MPI_Irecv(values, points, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &field->request);
    }
    yac_cupdate(id);
    *error = 0;
}

void yac_cput_(int id, int levels, double *values, int *info, int *error)
{
    (void)levels;
    transfer(id, values, info, error);
}

void yac_cget_async_(int id, int levels, double *values, int *info, int *error)
{
    (void)levels;
    transfer(id, values, info, error);
}

/* Like YAC's, these call other public functions. */
void yac_cget_(int id, int levels, double *values, int *info, int *error)
{
    yac_cget_async_(id, levels, values, info, error);
    yac_cwait(id);
}

void yac_cexchange_(int put, int get, int levels, double *sent, double *received, int *put_info,
                    int *get_info, int *error)
{
    yac_cput_(put, levels, sent, put_info, error);
    yac_cget_(get, levels, received, get_info, error);
}

char const *yac_cget_version(void)
{
    char const *const version = getenv("STAND_IN_VERSION");
    return version ? version : "v3.4.0";
}

char const *yac_cget_component_name_from_field_id(int id)
{
    (void)id;
    return component;
}

char const *yac_cget_grid_name_from_field_id(int id)
{
    (void)id;
    return grid;
}

char const *yac_cget_field_name_from_field_id(int id)
{
    return fields[id].name;
}

char const *yac_cget_timestep_from_field_id(int id)
{
    return fields[id].step_text;
}

char const *yac_cget_field_datetime(int id)
{
    struct field *const field = &fields[id];
    if (field->role == NO_ROLE) /* as YAC does */
        abort();
    time_t const time = YEAR_2000 + time_of(field, 0);
    struct tm parts;
    (void)strftime(field->date, NAME_BYTES, "%Y-%m-%dT%H:%M:%S.000", gmtime_r(&time, &parts));
    return field->date;
}

int yac_cget_role_from_field_id(int id)
{
    return fields[id].role;
}

void yac_cget_comp_rank_c2py(int id, int *rank)
{
    (void)id;
    MPI_Comm_rank(own_comm, rank);
}

void yac_cget_comp_size_c2py(int id, int *size)
{
    (void)id;
    MPI_Comm_size(own_comm, size);
}
