/* A stand-in for the few of YAC's functions that yac_model.c and pak's adapter call. It sends a
 * field from each rank of one component to the same rank of another, and interpolates nothing. */
#ifndef PAK_TESTS_STAND_IN_YAC_H
#define PAK_TESTS_STAND_IN_YAC_H

#include <mpi.h>
#include <stddef.h>

enum {
    YAC_LOCATION_CORNER,
    YAC_TIME_UNIT_SECOND,
    YAC_TIME_UNIT_ISO_FORMAT, /* only for a period in months */
    YAC_PROLEPTIC_GREGORIAN,
    YAC_NNN_AVG,
    YAC_REDUCTION_TIME_NONE = 0,
    YAC_REDUCTION_TIME_AVERAGE
};

/* These only keep the model's source the same as for YAC. The run starts on 2000-01-01. */
#define yac_cdef_calendar(calendar) ((void)0)
#define yac_cdef_datetime(start, end) ((void)0)
#define yac_cdef_points_reg2d(grid, counts, location, x, y, id) ((void)(*(id) = (grid)))
#define YAC_YAML_EMITTER_DEFAULT 0
#define yac_cget_interp_stack_config(id) ((void)(*(id) = 0))
#define yac_cadd_interp_stack_config_nnn(id, type, count, distance, scale) ((void)0)

void yac_cinit(void);
void yac_cdef_comp(char const *name, int *id);
void yac_cget_comp_comm(int id, MPI_Comm *comm);
void yac_cdef_grid_reg2d(char const *name, int const counts[2], int const cyclic[2],
                         double const *x, double const *y, int *id);
void yac_cdef_field(char const *name, int component_id, int const *point_ids, int point_sets,
                    int levels, char const *step, int unit, int *id);
void yac_cdef_couple(char const *source_component, char const *source_grid,
                     char const *source_field, char const *target_component,
                     char const *target_grid, char const *target_field, char const *period,
                     int unit, int reduction, int interpolation, int source_lag, int target_lag);
void yac_cenddef(void);
void yac_cenddef_and_emit_config(int flags, char **text);
void yac_cfinalize(void);

void yac_cput_(int id, int levels, double *values, int *info, int *error);
void yac_cget_(int id, int levels, double *values, int *info, int *error);
void yac_cget_async_(int id, int levels, double *values, int *info, int *error);
void yac_cexchange_(int put, int get, int levels, double *sent, double *received, int *put_info,
                    int *get_info, int *error);
void yac_cwait(int id);
void yac_cupdate(int id);

char const *yac_cget_version(void); /* $STAND_IN_VERSION, or v3.4.0 */
char const *yac_cget_component_name_from_field_id(int id);
char const *yac_cget_grid_name_from_field_id(int id);
char const *yac_cget_field_name_from_field_id(int id);
char const *yac_cget_timestep_from_field_id(int id);
char const *yac_cget_field_datetime(int id);
int yac_cget_role_from_field_id(int id);
void yac_cget_action(int id, int *action);
void yac_cget_comp_rank_c2py(int id, int *rank);
void yac_cget_comp_size_c2py(int id, int *size);

#endif
