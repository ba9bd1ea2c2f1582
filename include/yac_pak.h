/* pak under the names that the YAC coupler publishes for its PAK module.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * Each name means what it does without the prefix in pak.h. This is a header
 * only: libpak exports no yac_ symbol, so a model may link YAC itself as well.
 */
#ifndef PAK_YAC_PAK_H
#define PAK_YAC_PAK_H

#include "pak.h"

struct yac_pak;

typedef pak_event_type_t yac_pak_event_type_t;
typedef pak_trace_level_t yac_pak_trace_level_t;

#define YAC_PAK_EVENT_TYPE_INIT PAK_EVENT_TYPE_INIT
#define YAC_PAK_EVENT_TYPE_DEF_COMP PAK_EVENT_TYPE_DEF_COMP
#define YAC_PAK_EVENT_TYPE_SYNC_DEF PAK_EVENT_TYPE_SYNC_DEF
#define YAC_PAK_EVENT_TYPE_ENDDEF PAK_EVENT_TYPE_ENDDEF
#define YAC_PAK_EVENT_TYPE_FINALIZE PAK_EVENT_TYPE_FINALIZE
#define YAC_PAK_EVENT_TYPE_GET PAK_EVENT_TYPE_GET
#define YAC_PAK_EVENT_TYPE_AGET PAK_EVENT_TYPE_AGET
#define YAC_PAK_EVENT_TYPE_PUT PAK_EVENT_TYPE_PUT
#define YAC_PAK_EVENT_TYPE_REGION PAK_EVENT_TYPE_REGION
#define YAC_PAK_EVENT_TYPE_UPDATE PAK_EVENT_TYPE_UPDATE
#define YAC_PAK_EVENT_TYPE_WAIT PAK_EVENT_TYPE_WAIT

#define YAC_PAK_TRACE_LEVEL_COARSE PAK_TRACE_LEVEL_COARSE
#define YAC_PAK_TRACE_LEVEL_MEDIUM PAK_TRACE_LEVEL_MEDIUM
#define YAC_PAK_TRACE_LEVEL_FINE PAK_TRACE_LEVEL_FINE

#define YAC_PAK_ACTION_NONE PAK_ACTION_NONE
#define YAC_PAK_ACTION_REDUCTION PAK_ACTION_REDUCTION
#define YAC_PAK_ACTION_COUPLING PAK_ACTION_COUPLING
#define YAC_PAK_ACTION_GET_FOR_RESTART PAK_ACTION_GET_FOR_RESTART
#define YAC_PAK_ACTION_PUT_FOR_RESTART PAK_ACTION_PUT_FOR_RESTART
#define YAC_PAK_ACTION_OUT_OF_BOUND PAK_ACTION_OUT_OF_BOUND

#define YAC_PAK_SUCCESS PAK_SUCCESS
#define YAC_PAK_NOT_RECORDED PAK_NOT_RECORDED
#define YAC_PAK_ERR_ARGUMENT PAK_ERR_ARGUMENT
#define YAC_PAK_ERR_TIMER_INDEX PAK_ERR_TIMER_INDEX
#define YAC_PAK_ERR_NOT_RUNNING PAK_ERR_NOT_RUNNING
#define YAC_PAK_ERR_HANDLE PAK_ERR_HANDLE
#define YAC_PAK_ERR_NAME_TOO_LONG PAK_ERR_NAME_TOO_LONG
#define YAC_PAK_ERR_TOO_MANY_NAMES PAK_ERR_TOO_MANY_NAMES
#define YAC_PAK_ERR_TOO_MANY_OPEN PAK_ERR_TOO_MANY_OPEN
#define YAC_PAK_ERR_TOO_MANY_PATHS PAK_ERR_TOO_MANY_PATHS
#define YAC_PAK_ERR_NO_MEMORY PAK_ERR_NO_MEMORY
#define YAC_PAK_ERR_IO PAK_ERR_IO
#define YAC_PAK_ERR_MPI PAK_ERR_MPI
#define YAC_PAK_ERR_TOO_MANY_KEYS PAK_ERR_TOO_MANY_KEYS

#ifdef __cplusplus
#define PAK_YAC_CAST(type, pointer) reinterpret_cast<type>(pointer)
#else
#define PAK_YAC_CAST(type, pointer) ((type)(pointer))
#endif

static inline char const *yac_pak_strerror(int code)
{
    return pak_strerror(code);
}

#ifndef PAK_WITHOUT_MPI
static inline struct yac_pak *yac_pak_new(MPI_Comm comm, int capacity)
{
    return PAK_YAC_CAST(struct yac_pak *, pak_new(comm, capacity));
}
#endif

static inline void yac_pak_delete(struct yac_pak *pak)
{
    pak_delete(PAK_YAC_CAST(struct pak *, pak));
}

static inline void yac_pak_set_component(struct yac_pak *pak, char const *comp_name, int comp_rank,
                                         int comp_size)
{
    pak_set_component(PAK_YAC_CAST(struct pak *, pak), comp_name, comp_rank, comp_size);
}

static inline int yac_pak_register(struct yac_pak *pak, char const *name)
{
    return pak_register(PAK_YAC_CAST(struct pak *, pak), name);
}

static inline int yac_pak_start(struct yac_pak *pak, int idx)
{
    return pak_start(PAK_YAC_CAST(struct pak *, pak), idx);
}

static inline int yac_pak_stop(struct yac_pak *pak, int idx)
{
    return pak_stop(PAK_YAC_CAST(struct pak *, pak), idx);
}

static inline int yac_pak_report(struct yac_pak *pak, FILE *out)
{
    return pak_report(PAK_YAC_CAST(struct pak *, pak), out);
}

static inline int yac_pak_trace_is_enabled(struct yac_pak const *pak)
{
    return pak_trace_is_enabled(PAK_YAC_CAST(struct pak const *, pak));
}

static inline int yac_pak_setup_trace_is_enabled(struct yac_pak const *pak)
{
    return pak_setup_trace_is_enabled(PAK_YAC_CAST(struct pak const *, pak));
}

static inline int yac_pak_region_trace_is_enabled(struct yac_pak const *pak,
                                                  yac_pak_trace_level_t level)
{
    return pak_region_trace_is_enabled(PAK_YAC_CAST(struct pak const *, pak), level);
}

static inline char const *yac_pak_get_config_output_path(struct yac_pak const *pak)
{
    return pak_get_config_output_path(PAK_YAC_CAST(struct pak const *, pak));
}

static inline int yac_pak_trace_start_setup(struct yac_pak *pak, char const *name,
                                            yac_pak_event_type_t type)
{
    return pak_trace_start_setup(PAK_YAC_CAST(struct pak *, pak), name, type);
}

static inline int yac_pak_trace_start_ex(struct yac_pak *pak, char const *field,
                                         char const *component, char const *grid,
                                         yac_pak_event_type_t type, int put_idx,
                                         char const *datetime, int action,
                                         yac_pak_trace_level_t level)
{
    return pak_trace_start_ex(PAK_YAC_CAST(struct pak *, pak), field, component, grid, type,
                              put_idx, datetime, action, level);
}

static inline int yac_pak_trace_stop(struct yac_pak *pak, int handle)
{
    return pak_trace_stop(PAK_YAC_CAST(struct pak *, pak), handle);
}

static inline int yac_pak_trace_record(struct yac_pak *pak, char const *field,
                                       char const *component, char const *grid,
                                       yac_pak_event_type_t type, double tstart, double tend)
{
    return pak_trace_record(PAK_YAC_CAST(struct pak *, pak), field, component, grid, type, tstart,
                            tend);
}

static inline int yac_pak_declare_coupling(struct yac_pak *pak, char const *source_component,
                                           char const *source_field, int put_idx,
                                           char const *target_component, char const *target_field)
{
    return pak_declare_coupling(PAK_YAC_CAST(struct pak *, pak), source_component, source_field,
                                put_idx, target_component, target_field);
}

static inline int yac_pak_flush_trace(struct yac_pak *pak)
{
    return pak_flush_trace(PAK_YAC_CAST(struct pak *, pak));
}

/* The same object, for the calls that only pak.h has. */
static inline struct pak *yac_pak_to_pak(struct yac_pak *pak)
{
    return PAK_YAC_CAST(struct pak *, pak);
}

#undef PAK_YAC_CAST

#endif
