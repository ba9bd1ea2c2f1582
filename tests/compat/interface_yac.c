/* The same for yac_pak.h. Only add to it: see the README. */
#include <yac_pak.h>

#include <assert.h>
#include <string.h>

#define PIN(name, value) static_assert((name) == (value), #name)
PIN(YAC_PAK_EVENT_TYPE_INIT, 0);
PIN(YAC_PAK_EVENT_TYPE_DEF_COMP, 1);
PIN(YAC_PAK_EVENT_TYPE_SYNC_DEF, 2);
PIN(YAC_PAK_EVENT_TYPE_ENDDEF, 3);
PIN(YAC_PAK_EVENT_TYPE_FINALIZE, 4);
PIN(YAC_PAK_EVENT_TYPE_GET, 5);
PIN(YAC_PAK_EVENT_TYPE_AGET, 6);
PIN(YAC_PAK_EVENT_TYPE_PUT, 7);
PIN(YAC_PAK_EVENT_TYPE_REGION, 8);
PIN(YAC_PAK_EVENT_TYPE_UPDATE, 9);
PIN(YAC_PAK_EVENT_TYPE_WAIT, 10);
PIN(YAC_PAK_TRACE_LEVEL_COARSE, 1);
PIN(YAC_PAK_TRACE_LEVEL_MEDIUM, 2);
PIN(YAC_PAK_TRACE_LEVEL_FINE, 3);
PIN(YAC_PAK_ACTION_NONE, 0);
PIN(YAC_PAK_ACTION_REDUCTION, 1);
PIN(YAC_PAK_ACTION_COUPLING, 2);
PIN(YAC_PAK_ACTION_GET_FOR_RESTART, 4);
PIN(YAC_PAK_ACTION_PUT_FOR_RESTART, 5);
PIN(YAC_PAK_ACTION_OUT_OF_BOUND, 8);
PIN(YAC_PAK_SUCCESS, 0);
PIN(YAC_PAK_NOT_RECORDED, -1);
PIN(YAC_PAK_ERR_ARGUMENT, -2);
PIN(YAC_PAK_ERR_TIMER_INDEX, -3);
PIN(YAC_PAK_ERR_NOT_RUNNING, -4);
PIN(YAC_PAK_ERR_HANDLE, -5);
PIN(YAC_PAK_ERR_NAME_TOO_LONG, -6);
PIN(YAC_PAK_ERR_TOO_MANY_NAMES, -7);
PIN(YAC_PAK_ERR_TOO_MANY_OPEN, -8);
PIN(YAC_PAK_ERR_TOO_MANY_PATHS, -9);
PIN(YAC_PAK_ERR_NO_MEMORY, -10);
PIN(YAC_PAK_ERR_IO, -11);
PIN(YAC_PAK_ERR_MPI, -12);
PIN(YAC_PAK_ERR_TOO_MANY_KEYS, -13);

static int failures;

static void expect(int holds, char const *text)
{
    if (!holds) {
        fprintf(stderr, "not so: %s\n", text);
        failures++;
    }
}

#define EXPECT(condition) expect(condition, #condition)

static void ask(struct yac_pak *pak)
{
    yac_pak_trace_level_t const fine = YAC_PAK_TRACE_LEVEL_FINE;
    EXPECT(yac_pak_to_pak(pak) == pak_default());
    EXPECT(strcmp(yac_pak_strerror(YAC_PAK_ERR_IO), pak_strerror(PAK_ERR_IO)) == 0);
    EXPECT(yac_pak_trace_is_enabled(pak) == 1 && yac_pak_setup_trace_is_enabled(pak) == 1);
    EXPECT(yac_pak_region_trace_is_enabled(pak, fine) == 0);
    EXPECT(yac_pak_get_config_output_path(pak) == NULL);
}

static void exchange(struct yac_pak *pak)
{
    yac_pak_event_type_t const init = YAC_PAK_EVENT_TYPE_INIT;
    EXPECT(yac_pak_declare_coupling(pak, "ice", "albedo", 0, "air", "surface") == 0);
    EXPECT(yac_pak_trace_stop(pak, yac_pak_trace_start_setup(pak, "init", init)) == 0);

    int const step = yac_pak_register(pak, "step");
    EXPECT(step >= 0 && yac_pak_start(pak, step) == 0);
    int const put = yac_pak_trace_start_ex(pak, "albedo", NULL, "grid", YAC_PAK_EVENT_TYPE_PUT, 0,
                                           "2000-02-30T00:00:00", YAC_PAK_ACTION_COUPLING,
                                           YAC_PAK_TRACE_LEVEL_COARSE);
    EXPECT(put >= 0 && yac_pak_trace_stop(pak, put) == 0);
    EXPECT(yac_pak_stop(pak, step) == 0);
    double const start = MPI_Wtime();
    EXPECT(yac_pak_trace_record(pak, "wind", NULL, NULL, YAC_PAK_EVENT_TYPE_GET, start,
                                MPI_Wtime()) == 0);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct yac_pak *const pak = yac_pak_new(MPI_COMM_WORLD, 0);
    yac_pak_set_component(pak, "ice", rank, 2);
    ask(pak);
    exchange(pak);
    EXPECT(yac_pak_flush_trace(pak) == 0);
    EXPECT(yac_pak_report(pak, NULL) == 0);
    yac_pak_delete(pak);
    MPI_Finalize();
    return failures;
}
