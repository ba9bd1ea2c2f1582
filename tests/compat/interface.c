/* A model written against release 0.1, which uses all of pak.h. Run it on 2 ranks with tracing on.
 * It is C and C++ at once. Only add to it: see the README. */
#include <pak.h>

#include <assert.h>
#include <string.h>

/* These are compiled into models, and so may never change. */
#define PIN(name, value) static_assert((name) == (value), #name)
PIN(PAK_EVENT_TYPE_INIT, 0);
PIN(PAK_EVENT_TYPE_DEF_COMP, 1);
PIN(PAK_EVENT_TYPE_SYNC_DEF, 2);
PIN(PAK_EVENT_TYPE_ENDDEF, 3);
PIN(PAK_EVENT_TYPE_FINALIZE, 4);
PIN(PAK_EVENT_TYPE_GET, 5);
PIN(PAK_EVENT_TYPE_AGET, 6);
PIN(PAK_EVENT_TYPE_PUT, 7);
PIN(PAK_EVENT_TYPE_REGION, 8);
PIN(PAK_EVENT_TYPE_UPDATE, 9);
PIN(PAK_EVENT_TYPE_WAIT, 10);
PIN(PAK_TRACE_LEVEL_COARSE, 1);
PIN(PAK_TRACE_LEVEL_MEDIUM, 2);
PIN(PAK_TRACE_LEVEL_FINE, 3);
PIN(PAK_ACTION_NONE, 0);
PIN(PAK_ACTION_REDUCTION, 1);
PIN(PAK_ACTION_COUPLING, 2);
PIN(PAK_ACTION_GET_FOR_RESTART, 4);
PIN(PAK_ACTION_PUT_FOR_RESTART, 5);
PIN(PAK_ACTION_OUT_OF_BOUND, 8);
PIN(PAK_SUCCESS, 0);
PIN(PAK_NOT_RECORDED, -1);
PIN(PAK_ERR_ARGUMENT, -2);
PIN(PAK_ERR_TIMER_INDEX, -3);
PIN(PAK_ERR_NOT_RUNNING, -4);
PIN(PAK_ERR_HANDLE, -5);
PIN(PAK_ERR_NAME_TOO_LONG, -6);
PIN(PAK_ERR_TOO_MANY_NAMES, -7);
PIN(PAK_ERR_TOO_MANY_OPEN, -8);
PIN(PAK_ERR_TOO_MANY_PATHS, -9);
PIN(PAK_ERR_NO_MEMORY, -10);
PIN(PAK_ERR_IO, -11);
PIN(PAK_ERR_MPI, -12);
PIN(PAK_ERR_TOO_MANY_KEYS, -13);
PIN(sizeof(pak_event_type_t), 4);
PIN(sizeof(pak_trace_level_t), 4);
PIN(sizeof(struct pak_site), 8);

#define AT_LEAST(name, value) static_assert((name) >= (value), #name)
AT_LEAST(PAK_API_VERSION, 1);
AT_LEAST(PAK_MAX_NAME_BYTES, 4096);
AT_LEAST(PAK_MAX_NAMES, 65536);
AT_LEAST(PAK_MAX_OPEN_EVENTS, 4096);
AT_LEAST(PAK_MAX_METADATA_KEYS, 256);
AT_LEAST(PAK_MAX_CALL_PATHS, 262144);

/* Declared again, so that a changed signature does not compile. */
/* NOLINTBEGIN(readability-redundant-declaration) */
#ifndef __cplusplus
char const *pak_strerror(int);
char const *pak_version(void);
struct pak *pak_new(MPI_Comm, int);
void pak_delete(struct pak *);
void pak_set_component(struct pak *, char const *, int, int);
struct pak *pak_default(void);
int pak_set_metadata(struct pak *, char const *, char const *);
int pak_step(struct pak *, char const *);
int pak_register(struct pak *, char const *);
int pak_start(struct pak *, int);
int pak_stop(struct pak *, int);
int pak_begin(struct pak *, char const *);
int pak_end(struct pak *, char const *);
int pak_begin_n(struct pak *, char const *, size_t);
int pak_end_n(struct pak *, char const *, size_t);
int pak_is_filtered(struct pak const *, char const *, char const *);
int pak_report(struct pak *, FILE *);
int pak_report_with(struct pak *, FILE *, char const *);
int pak_trace_is_enabled(struct pak const *);
int pak_setup_trace_is_enabled(struct pak const *);
int pak_region_trace_is_enabled(struct pak const *, pak_trace_level_t);
char const *pak_get_config_output_path(struct pak const *);
int pak_trace_start_setup(struct pak *, char const *, pak_event_type_t);
int pak_trace_start_ex(struct pak *, char const *, char const *, char const *, pak_event_type_t,
                       int, char const *, int, pak_trace_level_t);
int pak_trace_stop(struct pak *, int);
int pak_trace_record(struct pak *, char const *, char const *, char const *, pak_event_type_t,
                     double, double);
int pak_declare_coupling(struct pak *, char const *, char const *, int, char const *, char const *);
int pak_flush_trace(struct pak *);
int pak_scope_start(struct pak *, struct pak_site *, char const *);
int pak_function_start(struct pak *, struct pak_site *, char const *);
uint64_t pak_serial(struct pak const *);
#endif
/* NOLINTEND(readability-redundant-declaration) */

static int failures;

static void expect(int holds, char const *text)
{
    if (!holds) {
        fprintf(stderr, "not so: %s\n", text);
        failures++;
    }
}

#define EXPECT(condition) expect(condition, #condition)

static void set_up(struct pak *pak, int rank)
{
    pak_set_component(pak, "ice", rank, 2);
    EXPECT(pak_set_metadata(pak, "calendar", "360_day") == PAK_SUCCESS);
    EXPECT(pak_declare_coupling(pak, "ice", "albedo", 0, "air", "surface") == PAK_SUCCESS);
    EXPECT(pak_trace_stop(pak, pak_trace_start_setup(pak, "init", PAK_EVENT_TYPE_INIT)) == 0);
}

static void ask(struct pak *pak)
{
    EXPECT(pak_default() == pak && pak_serial(pak) > 0);
    EXPECT(strchr(pak_version(), '.') != NULL);
    EXPECT(strcmp(pak_strerror(PAK_ERR_HANDLE), pak_strerror(PAK_SUCCESS)) != 0);
    EXPECT(pak_trace_is_enabled(pak) == 1 && pak_setup_trace_is_enabled(pak) == 1);
    EXPECT(pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_COARSE) == 1);
    EXPECT(pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_FINE) == 0);
    EXPECT(pak_get_config_output_path(pak) == NULL);
    EXPECT(pak_is_filtered(pak, "step", NULL) == 0);
}

static void exchange(struct pak *pak)
{
    int const step = pak_register(pak, "step");
    EXPECT(step >= 0 && pak_register(pak, "step") == step);
    EXPECT(pak_start(pak, step) == PAK_SUCCESS);
    int const put =
        pak_trace_start_ex(pak, "albedo", NULL, "grid", PAK_EVENT_TYPE_PUT, 0,
                           "2000-02-30T00:00:00", PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
    EXPECT(put >= 0 && pak_trace_stop(pak, put) == PAK_SUCCESS);
    int const fine = pak_trace_start_ex(pak, "detail", NULL, NULL, PAK_EVENT_TYPE_REGION, -1, NULL,
                                        -1, PAK_TRACE_LEVEL_FINE);
    EXPECT(fine == PAK_NOT_RECORDED && pak_trace_stop(pak, fine) == PAK_SUCCESS);
    EXPECT(pak_stop(pak, step) == PAK_SUCCESS);
    double const start = MPI_Wtime();
    EXPECT(pak_trace_record(pak, "wind", NULL, NULL, PAK_EVENT_TYPE_GET, start, MPI_Wtime()) == 0);
}

static void melt(struct pak *pak)
{
    PAK_FUNCTION(pak);
    PAK_SCOPE(pak, "ponds");
}

static void time_by_name(struct pak *pak)
{
    static struct pak_site scope_site;
    static struct pak_site function_site;
    EXPECT(pak_begin(pak, "drift") == PAK_SUCCESS && pak_end_n(pak, "drifting", 5) == PAK_SUCCESS);
    EXPECT(pak_begin_n(pak, "drifting", 5) == PAK_SUCCESS && pak_end(pak, "drift") == PAK_SUCCESS);
    melt(pak);
    EXPECT(pak_stop(pak, pak_scope_start(pak, &scope_site, "melt")) == PAK_SUCCESS);
    EXPECT(pak_stop(pak, pak_function_start(pak, &function_site, "void melt(int)")) == 0);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    EXPECT(pak_start(NULL, 0) == PAK_SUCCESS && pak_register(NULL, "x") == PAK_NOT_RECORDED);

    struct pak *const pak = pak_new(MPI_COMM_WORLD, 0);
    set_up(pak, rank);
    ask(pak);
    exchange(pak);
    time_by_name(pak);
    EXPECT(pak_step(pak, "2000-02-30T00:00:00") == PAK_SUCCESS);
    EXPECT(pak_flush_trace(pak) == PAK_SUCCESS);
    EXPECT(pak_report_with(pak, stdout, "flat,csv,width=20") == PAK_SUCCESS);
    EXPECT(pak_report(pak, NULL) == PAK_SUCCESS);
    pak_delete(pak);
    MPI_Finalize();
    return failures;
}
