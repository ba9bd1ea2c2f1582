/* Creates and ends paks: the ranks agree on the settings and a directory, and set up the output. */
#include "api/object.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/time_limits.h"
#include "collective/foreign_mpi.h"
#include "collective/wtime.h"
#include "format/escape.h"
#include "output/files/file.h"
#include "output/files/launch.h"

#include <stdlib.h>

/* What rank 0 decides for all. */
struct decisions {
    struct pak_settings settings;
    struct pak_run_directory directory;
    bool has_directory;
};

/* What a rank can do in pak_new. All ranks do what the lowest of them can. A preloaded pak belongs
 * to one world, so a rank from another keeps all from joining it. */
enum readiness { NO_MEMORY, FROM_OTHER_WORLD, CAN_CREATE, CAN_JOIN };

static bool must_not_communicate(struct pak_preload const *preload)
{
    return preload && !preload->may_communicate;
}

static void decide(struct pak *pak, struct pak_preload const *preload, struct decisions *decisions)
{
    struct pak_place const *const place = &pak->plan.place;
    struct pak_settings *const settings = &decisions->settings;
    pak_ns_t const began = preload ? preload->began : pak_ns_monotonic();
    pak_settings_read(settings, place->rank == 0 && !(preload && preload->is_quiet));
    struct pak_claimant const claimant = {
        .world_rank = place->world_rank,
        .world_size = place->world_size,
        .sharers = must_not_communicate(preload) ? place->size : 0,
        .began = began,
        .is_left_out = place->rank % settings->stride != 0,
        .has_whole_world = place->size == place->world_size,
    };
    bool const is_claimed = preload && preload->directory;
    if (is_claimed) {
        decisions->directory = *preload->directory;
        decisions->directory.made_shared = false;
    }
    int const error =
        settings->trace && !is_claimed
            ? pak_run_directory_claim(&decisions->directory, settings->dir, settings->run, claimant)
            : 0;
    decisions->has_directory = settings->trace && !error;
    if (error)
        pak_problem_with_file(&pak->plan.problems, "tracing is off, as no run can be created in",
                              settings->dir, error);
}

/* Returns whether there is a run to trace into. */
static bool agree_on_plan(struct pak *pak, struct pak_preload const *preload, int capacity)
{
    struct pak_output_plan *const plan = &pak->plan;
    struct decisions decisions = {0};
    if (pak->group.place.rank == 0)
        decide(pak, preload, &decisions);
    if (pak_group_broadcast(&pak->group, &decisions, sizeof decisions) < 0) {
        pak_problem(&plan->problems, PAK_ERR_MPI, "pak_new cannot share the settings");
        memset(&decisions, 0, sizeof decisions);
    }
    pak->settings = decisions.settings;
    plan->directory = decisions.directory;
    pak_settings_apply_capacity(&pak->settings, capacity);
    plan->options = pak_settings_for_output(&pak->settings);
    return decisions.has_directory;
}

static void align_clocks(struct pak *pak, struct pak_preload const *preload)
{
    struct pak_output_plan *const plan = &pak->plan;
    if (must_not_communicate(preload))
        plan->alignment.uncertainty = -1;
    else if (pak_group_measure_clock(&pak->group, pak_launch()->host, 0, &plan->alignment) < 0)
        pak_problem(&plan->problems, PAK_ERR_MPI, "pak_new cannot align the clocks");
}

int pak_check_clocks(struct pak *pak, struct pak_group const *group)
{
    if (!pak->is_tracing || group->place.size != pak->plan.place.size)
        return 0;
    struct pak_clock_offset offset;
    int const status =
        pak_group_measure_clock(group, pak_launch()->host, pak_plan_origin(&pak->plan), &offset);
    if (status == 0 && pak->output)
        pak_output_add_clock_check(pak->output, offset);
    return status;
}

/* MPI installs its own signal handlers only if it finds none, so ours must come after. */
void pak_follow_init(struct pak *pak)
{
    pak->has_wtime_offset = pak_mpi_is_callable() && pak_wtime_measure_offset(&pak->wtime_offset);
    if (pak->output)
        pak_output_catch_signals(pak->output);
}

static void start_tracing(struct pak *pak)
{
    struct pak_output_plan *const plan = &pak->plan;
    pak_mpi_describe(plan->mpi_version, sizeof plan->mpi_version);
    if (pak->settings.config &&
        pak_path_format(pak->config_path, "%s/coupling_config.json", plan->directory.path))
        pak->config_path[0] = '\0';

    pak->is_tracing = pak->takes_events = true;
    pak->recorder->options.capacity = (uint64_t)pak->settings.capacity;
    pak->recorder->options.traces_timers = pak->settings.level >= PAK_TRACE_LEVEL_COARSE;
    pak->output = pak_output_new(plan);
    if (!pak->output)
        pak_problem(&plan->problems, PAK_ERR_NO_MEMORY, "pak_new cannot set up this rank's files");
}

static void log_settings(struct pak const *pak)
{
    pak_settings_log(&pak->settings);
    if (pak->is_tracing)
        pak_log(-1, "writing traces to %s", pak->plan.directory.path);
    if (pak->config_path[0])
        pak_log(-1, "the coupling configuration goes to %s", pak->config_path);
}

static void set_up(struct pak *pak, struct pak_preload const *preload, int capacity)
{
    struct pak_settings const *const settings = &pak->settings;
    struct pak_place *const place = &pak->plan.place;
    pak->serial = pak->recorder->serial;
    pak->plan.recorder = pak->recorder;
    *place = pak->group.place;
    if (preload) {
        place->rank = place->world_rank;
        place->size = place->world_size;
    }

    bool const has_directory = agree_on_plan(pak, preload, capacity);
    pak_load_filter(pak, has_directory);
    struct pak_name const *component = NULL;
    if (preload && pak_names_intern(&pak->recorder->names, preload->component, &component) == 0)
        pak_suggest_component(pak, component);
    pak_clock_init(settings->clock == PAK_CLOCK_AUTO);
    pak->recorder->options.costs = pak_measure_costs();
    bool const may_log = place->rank == 0 && !(preload && preload->is_quiet);
    pak_choose_handler(pak, may_log);
    if (has_directory) {
        align_clocks(pak, preload);
        start_tracing(pak);
        if (!(preload && preload->is_before_init))
            pak_follow_init(pak);
    }
    if (settings->verbose && may_log)
        log_settings(pak);
    pak->started = pak_clock_now_ns();
    pak_at_exit_add(pak);
}

static void discard(struct pak *pak)
{
    if (pak) {
        pak_baseline_destroy(&pak->baseline);
        pak_recorder_delete(pak->recorder);
    }
    free(pak);
}

static struct pak *allocate(bool is_preloaded)
{
    struct pak *const pak = calloc(1, sizeof *pak);
    struct pak_recorder *const recorder = pak ? pak_recorder_new(pak_put_cell) : NULL;
    if (recorder) {
        pak->recorder = recorder;
        pak->launch_group.comm = MPI_COMM_NULL;
        recorder->mpi = is_preloaded ? pak_allocate_zeroed(1, sizeof *recorder->mpi) : NULL;
    }
    if (recorder && (recorder->mpi || !is_preloaded))
        return pak;
    discard(pak);
    return NULL;
}

/* All ranks get a pak or none does, since a rank without one would miss the report. */
static enum readiness agree_on_readiness(struct pak_group const *group, struct pak const *fresh,
                                         struct pak const *preloaded)
{
    if (!fresh)
        pak_log(group->place.world_rank, "out of memory in pak_new; nothing will be timed");
    enum readiness const with_memory = group->is_from_other_world ? FROM_OTHER_WORLD
                                       : preloaded                ? CAN_JOIN
                                                                  : CAN_CREATE;
    return pak_group_minimum(group, (int)(fresh ? with_memory : NO_MEMORY));
}

static void hold(struct pak *pak, struct pak_group const *group, int group_status, bool by_model)
{
    atomic_fetch_add(&pak->holders, 1);
    atomic_store(&pak->is_held_by_model, by_model);
    pak->group = *group;
    if (by_model && group->place.size > 1) {
        PAK_SET(pak->recorder->own_collectives.group_size, group->place.size);
        PAK_SET(pak->recorder->own_collectives.group, group->id);
    }
    if (group_status < 0)
        pak_problem(&pak->plan.problems, group_status,
                    "pak_new cannot use the communicator, so this rank is a run of its own");
}

static bool has_our_mpi(struct pak_launch const *launch)
{
    static atomic_flag has_logged = ATOMIC_FLAG_INIT;
    char const *const foreign = pak_foreign_mpi();
    if (foreign && launch->rank == 0 && !atomic_flag_test_and_set(&has_logged))
        pak_log(-1,
                "the program uses %s, but this pak was built for " PAK_MPI_FAMILY
                "; nothing will be timed. Build pak with that MPI: configure MPICC=...",
                foreign);
    return !foreign;
}

struct pak *pak_create(MPI_Comm comm, int capacity, struct pak_preload const *preload)
{
    struct pak_launch const *const launch = pak_launch();
    if (!has_our_mpi(launch))
        return NULL;
    pak_time_limits_init();
    struct pak_group group;
    int const group_status =
        pak_group_join(&group, must_not_communicate(preload) ? MPI_COMM_NULL : comm,
                       (struct pak_place){0, 1, launch->rank, launch->size});
    struct pak *const preloaded = pak_preloaded_reserve();
    struct pak *const pak = allocate(preload != NULL);
    enum readiness const readiness = agree_on_readiness(&group, pak, preloaded);

    if (preloaded && readiness == CAN_JOIN) {
        discard(pak);
        hold(preloaded, &group, group_status, true);
        if (pak_check_clocks(preloaded, &group) < 0)
            pak_problem(&preloaded->plan.problems, PAK_ERR_MPI, "pak_new cannot align the clocks");
        return preloaded;
    }
    pak_preloaded_unreserve(preloaded);
    if (!pak || readiness == NO_MEMORY) {
        discard(pak);
        pak_group_leave(&group);
        return NULL;
    }

    if (readiness == FROM_OTHER_WORLD)
        pak_group_merge_worlds(&group);
    pak->plan.problems.world_rank = group.place.world_rank;
    hold(pak, &group, group_status, !preload);
    set_up(pak, preload, capacity);
    if (preload) { /* `group` is for the model that joins */
        pak->launch_group = group;
        pak->group = pak_group_alone(&group);
    }
    return pak;
}

void pak_release(struct pak *pak)
{
    if (atomic_fetch_sub(&pak->holders, 1) > 1) {
        pak_flush_trace(pak);
        return;
    }
    bool const is_unlisted = pak_at_exit_remove(pak);
    bool const is_closed = !pak->output || pak_output_delete(pak->output);
    pak_problems_summarize(&pak->plan.problems);
    pak_group_leave(&pak->launch_group);
    if (is_unlisted && is_closed)
        discard(pak);
}
