/* Turns Fortran's strings and communicators into C's. Copies live on the caller's stack. */
#include "bindings/fortran/glue.h"

#include "collective/foreign_mpi.h"

/* Declares `copy`, which ends in a NUL. */
#define C_STRING(copy, text, length)                                                               \
    char copy##_buffer[PAK_FORTRAN_STRING_BYTES];                                                  \
    char const *const copy = pak_fortran_terminate(copy##_buffer, text, length)

/* The library picks a field's cache entry by the address of its name. So that all fields do
 * not compete for one entry, a copy's place in its buffer follows from the original's address. */
enum { FIELD_PLACE_BITS = 10, FIELD_BYTES = PAK_FORTRAN_STRING_BYTES + (1 << FIELD_PLACE_BITS) };

static char const *copy_field(char buffer[FIELD_BYTES], char const *text, size_t length)
{
    size_t const place = (uintptr_t)text * UINT64_C(0x9E3779B97F4A7C15) >> (64 - FIELD_PLACE_BITS);
    return pak_fortran_terminate(buffer + place, text, length);
}

/* Converting a handle is fatal unless our MPI is running. */
struct pak *pak_fortran_new(int const *comm, int capacity)
{
    int has_started = 0;
    int has_ended = 0;
    PMPI_Initialized(&has_started);
    PMPI_Finalized(&has_ended);
    bool const can_convert = comm && has_started && !has_ended && !pak_foreign_mpi();
    return pak_new(can_convert ? MPI_Comm_f2c(*comm) : MPI_COMM_NULL, capacity);
}

void pak_fortran_assign(char *variable, size_t length, char const *text)
{
    memset(variable, ' ', length);
    if (text)
        memcpy(variable, text, strnlen(text, length));
}

void pak_fortran_set_component(struct pak *pak, char const *name, size_t length, int rank, int size)
{
    C_STRING(c_name, name, length);
    pak_set_component(pak, c_name, rank, size);
}

int pak_fortran_set_metadata(struct pak *pak, char const *key, size_t key_length, char const *value,
                             size_t value_length)
{
    C_STRING(c_key, key, key_length);
    C_STRING(c_value, value, value_length);
    return pak_set_metadata(pak, c_key, c_value);
}

int pak_fortran_step(struct pak *pak, char const *datetime, size_t length)
{
    C_STRING(c_datetime, datetime, length);
    return pak_step(pak, c_datetime);
}

int pak_fortran_register(struct pak *pak, char const *name, size_t length)
{
    C_STRING(c_name, name, length);
    return pak_register(pak, c_name);
}

int pak_fortran_begin(struct pak *pak, char const *name, size_t length)
{
    return pak_begin_n(pak, name, pak_fortran_trim(name, length));
}

int pak_fortran_end(struct pak *pak, char const *name, size_t length)
{
    return pak_end_n(pak, name, pak_fortran_trim(name, length));
}

int pak_fortran_add_time(struct pak *pak, char const *name, size_t length, double seconds)
{
    C_STRING(c_name, name, length);
    return pak_add_time(pak, c_name, seconds);
}

int pak_fortran_query(struct pak *pak, char const *name, size_t length, struct pak_timer_info *info)
{
    C_STRING(c_name, name, length);
    return pak_query(pak, c_name, info);
}

int pak_fortran_is_filtered(struct pak const *pak, char const *name, size_t name_length,
                            char const *symbol, size_t symbol_length)
{
    C_STRING(c_name, name, name_length);
    C_STRING(c_symbol, symbol, symbol_length);
    return pak_is_filtered(pak, c_name, c_symbol);
}

int pak_fortran_trace_start_setup(struct pak *pak, char const *name, size_t length, int type)
{
    C_STRING(c_name, name, length);
    return pak_trace_start_setup(pak, c_name, (pak_event_type_t)type);
}

int pak_fortran_trace_start_ex(struct pak *pak, char const *field, size_t field_length,
                               char const *component, size_t component_length, char const *grid,
                               size_t grid_length, int type, int put_idx, char const *datetime,
                               size_t datetime_length, int action, int level)
{
    C_STRING(c_component, component, component_length);
    char buffer[FIELD_BYTES];
    char const *const c_field = copy_field(buffer, field, field_length);
    /* With tracing off an event only names the component or is forwarded, which needs no more. */
    if (!pak_trace_is_enabled(pak))
        return pak_trace_start_ex(pak, c_field, c_component, NULL, (pak_event_type_t)type, put_idx,
                                  NULL, action, (pak_trace_level_t)level);
    C_STRING(c_grid, grid, grid_length);
    C_STRING(c_datetime, datetime, datetime_length);
    return pak_trace_start_ex(pak, c_field, c_component, c_grid, (pak_event_type_t)type, put_idx,
                              c_datetime, action, (pak_trace_level_t)level);
}

int pak_fortran_trace_record(struct pak *pak, char const *field, size_t field_length,
                             char const *component, size_t component_length, char const *grid,
                             size_t grid_length, int type, double tstart, double tend)
{
    char buffer[FIELD_BYTES];
    C_STRING(c_component, component, component_length);
    C_STRING(c_grid, grid, grid_length);
    return pak_trace_record(pak, copy_field(buffer, field, field_length), c_component, c_grid,
                            (pak_event_type_t)type, tstart, tend);
}

int pak_fortran_declare_coupling(struct pak *pak, char const *source, size_t source_length,
                                 char const *source_field, size_t source_field_length, int put_idx,
                                 char const *target, size_t target_length, char const *target_field,
                                 size_t target_field_length)
{
    C_STRING(c_source, source, source_length);
    C_STRING(c_source_field, source_field, source_field_length);
    C_STRING(c_target, target, target_length);
    C_STRING(c_target_field, target_field, target_field_length);
    return pak_declare_coupling(pak, c_source, c_source_field, put_idx, c_target, c_target_field);
}
