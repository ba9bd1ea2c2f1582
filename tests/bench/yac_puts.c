/* The atmosphere for coupled.py's case of YAC's puts, of which only the first moves data. */
#ifdef WITH_YAC
#include <yac.h>
#else
#include "../couplers/stand_in/yac.h"
#endif

#include "put_cost.h"

/* It is relinked, as YAC builds only archives. */
extern __typeof__(yac_cput_) real_put __asm__("__real_yac_cput_");

static int field;

static inline void put(__typeof__(yac_cput_) *function, int count)
{
    double values[4] = {0};
    int info = 0;
    int error = 0;
    for (int i = 0; i < count; i++)
        function(field, 1, values, &info, &error);
}

static void traced(int count)
{
    put(yac_cput_, count);
}

static void direct(int count)
{
    put(real_put, count);
}

/* ARGUMENTS: the seconds of a step and of the period. */
int main(int argc, char **argv)
{
    int component = 0;
    int grid = 0;
    int points = 0;
    int stack = 0;
    int counts[] = {2, 2};
    double x[] = {0, 0.1};
    if (argc != 3)
        return 2;
    yac_cinit();
    yac_cdef_calendar(YAC_PROLEPTIC_GREGORIAN);
    yac_cdef_comp("atmos", &component);
    yac_cdef_grid_reg2d("atmos", counts, (int[]){0, 0}, x, x, &grid);
    yac_cdef_points_reg2d(grid, counts, YAC_LOCATION_CORNER, x, x, &points);
    yac_cdef_field("AFLUX", component, &points, 1, 1, argv[1], YAC_TIME_UNIT_SECOND, &field);
    yac_cget_interp_stack_config(&stack);
    yac_cadd_interp_stack_config_nnn(stack, YAC_NNN_AVG, 1, 0.0, 1.0);
    yac_cdef_couple("atmos", "atmos", "AFLUX", "ocean", "ocean", "OFLUX", argv[2],
                    YAC_TIME_UNIT_SECOND, YAC_REDUCTION_TIME_NONE, stack, 0, 0);
    yac_cenddef();

    traced(1);
    bench_put_cost(traced, direct);
    yac_cfinalize();
    return 0;
}
