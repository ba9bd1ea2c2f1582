/* The public calls that make, name, question and end a pak. */
#include "object.h"

#include "base/guard.h"
#include "base/log.h"
#include "collective/wtime.h"
#include "format/escape.h"
#include "output/file.h"
#include "output/launch.h"

#include <stdlib.h>
#include <unistd.h>

/* What rank 0 decides for all. */
struct decisions {
    struct pak_settings settings;
    struct pak_run run;
    bool lacks_directory;
};

char const *pak_version(void)
{
    return PACKAGE_VERSION;
}

static void decide(struct pak *pak, struct decisions *decisions)
{
    struct pak_settings *const settings = &decisions->settings;
    pak_settings_read(settings);
    int const error =
        settings->trace ? pak_run_claim(&decisions->run, settings, pak->group.place.world_rank) : 0;
    decisions->lacks_directory = error != 0;
    if (error)
        pak_problem_with_file(&pak->plan.problems, "tracing is off, as no run can be created in",
                              settings->dir, error);
}

static void agree_on_plan(struct pak *pak, int capacity)
{
    struct pak_output_plan *const plan = &pak->plan;
    struct decisions decisions = {0};
    if (pak->group.place.rank == 0)
        decide(pak, &decisions);
    if (pak_group_broadcast(&pak->group, &decisions, sizeof decisions) < 0) {
        pak_problem(&plan->problems, PAK_ERR_MPI, "pak_new cannot share the settings");
        memset(&decisions, 0, sizeof decisions);
    }
    plan->settings = decisions.settings;
    plan->run = decisions.run;
    pak->lacks_directory = decisions.lacks_directory;
    pak_settings_apply_capacity(&plan->settings, capacity);
}

static void start_tracing(struct pak *pak)
{
    struct pak_output_plan *const plan = &pak->plan;
    if (pak_group_measure_clock(&pak->group, pak_launch()->host, &plan->alignment) < 0)
        pak_problem(&plan->problems, PAK_ERR_MPI, "pak_new cannot align the clocks");
    pak_mpi_describe(plan->mpi_version, sizeof plan->mpi_version);
    pak->has_wtime_offset = pak_mpi_is_running() && pak_wtime_measure_offset(&pak->wtime_offset);
    if (plan->settings.config &&
        pak_path_format(pak->config_path, "%s/coupling_config.json", plan->run.directory))
        pak->config_path[0] = '\0';

    pak->is_tracing = true;
    pak->keeps_setup = plan->settings.setup;
    pak->finest_level = (uint8_t)plan->settings.level;
    pak->recorder->options.capacity = (uint64_t)plan->settings.capacity;
    pak->recorder->options.traces_timers = plan->settings.level >= PAK_TRACE_LEVEL_COARSE;
    pak->output = pak_output_new(plan);
    if (!pak->output)
        pak_problem(&plan->problems, PAK_ERR_NO_MEMORY, "pak_new cannot set up this rank's files");
}

static void tell_settings(struct pak const *pak)
{
    pak_settings_log(&pak->plan.settings);
    if (pak->is_tracing)
        pak_log(-1, "writing traces to %s", pak->plan.run.directory);
    if (pak->config_path[0])
        pak_log(-1, "the coupling configuration goes to %s", pak->config_path);
}

static void set_up(struct pak *pak, int capacity)
{
    struct pak_settings const *const settings = &pak->plan.settings;
    pak->serial = pak->recorder->serial;
    pak->pid = getpid();
    pak->plan.place = pak->group.place;
    pak->plan.recorder = pak->recorder;

    agree_on_plan(pak, capacity);
    pak_clock_init(settings->clock == PAK_CLOCK_AUTO);
    if (settings->trace && !pak->lacks_directory)
        start_tracing(pak);
    if (settings->verbose && pak->group.place.rank == 0)
        tell_settings(pak);
    pak->created = pak_clock_now_ns();
    pak_at_exit_add(pak);
}

static struct pak *create(MPI_Comm comm, int capacity)
{
    struct pak_launch const *const launch = pak_launch();
    struct pak_group group;
    int const joined =
        pak_group_join(&group, comm, (struct pak_place){0, 1, launch->rank, launch->size});

    struct pak *const pak = calloc(1, sizeof *pak);
    struct pak_recorder *const recorder = pak ? pak_recorder_new(pak_put_cell) : NULL;
    /* All or none, since a rank without a pak would stay away from the report. */
    if (!pak_group_all(&group, recorder != NULL) || !recorder) {
        if (!recorder)
            pak_log(group.place.world_rank, "out of memory in pak_new; nothing will be timed");
        pak_recorder_delete(recorder);
        free(pak);
        pak_group_leave(&group);
        return NULL;
    }

    pak->recorder = recorder;
    pak->group = group;
    pak->plan.problems.world_rank = group.place.world_rank;
    if (joined < 0)
        pak_problem(&pak->plan.problems, joined,
                    "pak_new cannot use the communicator, so this rank is a run of its own");
    set_up(pak, capacity);
    return pak;
}

struct pak *pak_new(MPI_Comm comm, int capacity)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    struct pak *const pak = create(comm, capacity);
    pak_guard_leave(&guard);
    return pak;
}

void pak_delete(struct pak *pak)
{
    if (!pak_is_usable(pak))
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    bool const is_unlisted = pak_at_exit_remove(pak);
    bool const is_closed = !pak->output || pak_output_delete(pak->output);
    pak_problems_summarize(&pak->plan.problems);
    pak_group_leave(&pak->group);
    if (is_unlisted && is_closed) {
        pak_recorder_delete(pak->recorder);
        free(pak);
    }
    pak_guard_leave(&guard);
}

int pak_refuse(struct pak *pak, int error, char const *function, char const *name)
{
    if (error == PAK_NOT_RECORDED)
        return error;
    atomic_fetch_add(&pak->recorder->refused, 1);
    return pak_problem(&pak->plan.problems, error, "%s(\"%.80s\")", function, name ? name : "");
}

static void follow_component(struct pak *pak)
{
    PAK_SET(pak->is_named, true);
    PAK_SET(pak->ignores_events, !pak->is_tracing);
    if (!pak->output)
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_output_follow_component(pak->output);
    pak_guard_leave(&guard);
}

void pak_suggest_component(struct pak *pak, struct pak_name const *component)
{
    if (!PAK_GET(pak->is_named) && pak_component_suggest(&pak->recorder->component, component))
        follow_component(pak);
}

void pak_set_component(struct pak *pak, char const *comp_name, int comp_rank, int comp_size)
{
    if (!pak_is_usable(pak))
        return;
    if (comp_rank < 0 || comp_rank >= comp_size) {
        pak_problem(&pak->plan.problems, PAK_ERR_ARGUMENT, "pak_set_component with rank %d of %d",
                    comp_rank, comp_size);
        return;
    }
    struct pak_component component = {NULL, comp_rank, comp_size};
    int const status = pak_names_intern(&pak->recorder->names, comp_name, &component.name);
    if (status < 0)
        pak_refuse(pak, status, __func__, comp_name);
    else if (pak_component_declare(&pak->recorder->component, component))
        follow_component(pak);
}

int pak_declare_coupling(struct pak *pak, char const *source_component, char const *source_field,
                         int put_idx, char const *target_component, char const *target_field)
{
    if (!pak_trace_is_enabled(pak))
        return 0;
    struct pak_names *const names = &pak->recorder->names;
    struct pak_coupling coupling = {.put_idx = put_idx < 0 ? -1 : put_idx};
    int status = pak_names_intern(names, source_component, &coupling.source_component);
    status = status ? status : pak_names_intern(names, source_field, &coupling.source_field);
    status =
        status ? status : pak_names_intern(names, target_component, &coupling.target_component);
    status = status ? status : pak_names_intern(names, target_field, &coupling.target_field);
    status = status ? status : pak_couplings_add(&pak->recorder->couplings, &coupling);
    return status ? pak_refuse(pak, status, __func__, source_field) : 0;
}

int pak_flush_trace(struct pak *pak)
{
    if (!pak_is_usable(pak))
        return 0;
    if (!pak->output)
        return pak->plan.settings.trace ? PAK_ERR_IO : 0;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    int const status = pak_output_flush(pak->output);
    pak_guard_leave(&guard);
    return status;
}

int pak_trace_is_enabled(struct pak const *pak)
{
    return pak_is_usable(pak) && pak->is_tracing;
}

int pak_setup_trace_is_enabled(struct pak const *pak)
{
    return pak_is_usable(pak) && pak->keeps_setup;
}

int pak_region_trace_is_enabled(struct pak const *pak, pak_trace_level_t level)
{
    return pak_is_usable(pak) && level >= PAK_TRACE_LEVEL_COARSE && level <= pak->finest_level;
}

char const *pak_get_config_output_path(struct pak const *pak)
{
    return pak_is_usable(pak) && pak->config_path[0] ? pak->config_path : NULL;
}
