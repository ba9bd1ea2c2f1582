/* Timers, a traced exchange, time steps and metadata in C.
 *
 *     mpicc ocean.c $(pkg-config --cflags --libs pak) -o ocean
 *     YAC_PAK_TRACE=1 mpiexec -n 2 ./ocean
 */
#include <pak.h>

enum { CELLS = 10000, DAYS = 5 };

static double temperature[CELLS];

static void diffuse(struct pak *pak)
{
    PAK_FUNCTION(pak);
    for (int i = 1; i < CELLS - 1; i++)
        temperature[i] += 0.1 * (temperature[i - 1] - 2 * temperature[i] + temperature[i + 1]);
}

/* Stands for a coupler's get. */
static void get_heat_flux(struct pak *pak, char const *date)
{
    double flux = 1;
    int get = pak_trace_start_ex(pak, "heat_flux", "ocean", "ocean_grid", PAK_EVENT_TYPE_GET, -1,
                                 date, PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
    MPI_Bcast(&flux, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    pak_trace_stop(pak, get);
    temperature[0] += flux;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    struct pak *pak = pak_new(MPI_COMM_WORLD, 0);
    pak_set_component(pak, "ocean", rank, size);
    pak_set_metadata(pak, "calendar", "360_day");

    for (int day = 1; day <= DAYS; day++) {
        char date[32];
        (void)snprintf(date, sizeof date, "2000-01-%02dT00:00:00", day);

        pak_begin(pak, "step");
        get_heat_flux(pak, date);
        diffuse(pak);
        pak_end(pak, "step");
        pak_step(pak, date);
    }

    pak_report(pak, stdout);
    pak_delete(pak);
    MPI_Finalize();
    return 0;
}
