#include "model.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MIN_GLOBAL_ROWS = 384, SST_TAG = 1, HEAT_FLUX_TAG = 2 };

/* Heat is in units of one atmosphere cell warmed by 1 K; rates are per step. */
static double const surface_exchange_rate = 0.02;

static struct {
    char const *name, *grid;
    double heat_capacity, diffusion_rate, pole_kelvin, equator_kelvin;
} const components[COMPONENT_COUNT] = {
    [ATMOSPHERE] = {"atmosphere", "atmosphere_grid", 1, 0.2, 245, 295},
    [OCEAN] = {"ocean", "ocean_grid", 10, 0.05, 272, 302},
};

static void define_component(struct model *model, int world_rank)
{
    int event = pak_trace_start_setup(model->pak, "split_world", PAK_EVENT_TYPE_DEF_COMP);
    int rank, size;
    MPI_Comm_split(MPI_COMM_WORLD, (int)model->component, world_rank, &model->comm);
    MPI_Comm_rank(model->comm, &rank);
    MPI_Comm_size(model->comm, &size);
    pak_set_component(model->pak, components[model->component].name, rank, size);
    pak_trace_stop(model->pak, event);
}

static void set_initial_state(struct model *model, int global_rows)
{
    int event = pak_trace_start_setup(model->pak, "initial_state", PAK_EVENT_TYPE_INIT);
    struct slab *slab = &model->slab;
    slab_init(slab, model->comm, global_rows);
    double pole = components[model->component].pole_kelvin;
    double equator = components[model->component].equator_kelvin;
    double *cell = slab->values;
    for (int row = slab->first_row; row < slab->first_row + slab->rows; row++) {
        double warmth = sin(M_PI * (row + 0.5) / global_rows);
        for (int i = 0; i < SLAB_COLUMNS; i++)
            *cell++ = pole + warmth * (equator - pole + 3 * cos(8 * M_PI * i / SLAB_COLUMNS));
    }
    model->flux = allocate(slab_cells(slab), sizeof(double));
    pak_trace_stop(model->pak, event);
}

static void register_timers(struct model *model)
{
    struct pak *pak = model->pak;
    model->timers.step = pak_register(pak, "time_step");
    model->timers.dynamics = pak_register(pak, "dynamics");
    model->timers.halo = pak_register(pak, "halo_exchange");
    model->timers.diffusion = pak_register(pak, "diffusion");
    model->timers.coupling = pak_register(pak, "coupling");
    model->timers.surface =
        pak_register(pak, model->component == ATMOSPHERE ? "surface_flux" : "mixed_layer");
}

static void describe_number(struct pak *pak, char const *key, int value)
{
    char text[16];
    (void)snprintf(text, sizeof text, "%d", value);
    pak_set_metadata(pak, key, text);
}

static void describe_run(struct pak *pak, struct options const *options)
{
    pak_set_metadata(pak, "calendar", "proleptic_gregorian");
    describe_number(pak, "atmosphere_ranks", options->atmosphere_ranks);
    describe_number(pak, "atmosphere_work", options->atmosphere_work);
    describe_number(pak, "ocean_work", options->ocean_work);
}

/* The first step of a period, near the middle of the run. */
static int choose_deadlock_step(int steps)
{
    return steps / 2 / COUPLING_PERIOD * COUPLING_PERIOD;
}

void model_init(struct model *model, struct pak *pak, struct options const *options)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    enum component component = rank < options->atmosphere_ranks ? ATMOSPHERE : OCEAN;
    *model = (struct model){
        .pak = pak,
        .component = component,
        .sweeps = component == ATMOSPHERE ? options->atmosphere_work : options->ocean_work,
        .sleep_seconds = options->sleep_ms / 1e3,
        .deadlock_step = options->deadlock ? choose_deadlock_step(options->steps) : -1,
    };
    define_component(model, rank);
    describe_run(pak, options);
    set_initial_state(model, size > MIN_GLOBAL_ROWS ? size : MIN_GLOBAL_ROWS);
    coupler_init(&model->coupler, pak, (int)component, components[component].name,
                 components[component].grid, &model->slab);
    field_init(&model->sst, &model->coupler, "sea_surface_temperature", FIELD_SNAPSHOT, SST_TAG);
    field_init(&model->heat_flux, &model->coupler, "heat_flux", FIELD_SUM, HEAT_FLUX_TAG);
    register_timers(model);
}

void model_free(struct model *model)
{
    int event = pak_trace_start_setup(model->pak, "finalize", PAK_EVENT_TYPE_FINALIZE);
    field_free(&model->heat_flux);
    field_free(&model->sst);
    coupler_free(&model->coupler);
    free(model->flux);
    slab_free(&model->slab);
    MPI_Comm_free(&model->comm);
    pak_trace_stop(model->pak, event);
}

/* It keeps calling MPI, which may not move a large message otherwise: the other component would
 * then wait for this one's sleep to end. */
static void sleep_own_share(struct model const *model)
{
    if (model->sleep_seconds <= 0)
        return;
    double end = MPI_Wtime() + model->sleep_seconds * model->slab.rows / model->slab.global_rows;
    while (MPI_Wtime() < end) {
        int has_message;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, model->comm, &has_message, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static void run_dynamics(struct model *model)
{
    struct pak *pak = model->pak;
    double rate = components[model->component].diffusion_rate / model->sweeps;

    pak_start(pak, model->timers.dynamics);
    for (int sweep = 0; sweep < model->sweeps; sweep++) {
        /* Recorded only with YAC_PAK_TRACE_LEVEL=fine. */
        int event = pak_trace_start_ex(pak, "sweep", NULL, model->coupler.grid,
                                       PAK_EVENT_TYPE_REGION, -1, NULL, -1, PAK_TRACE_LEVEL_FINE);
        pak_start(pak, model->timers.halo);
        slab_exchange_halo(&model->slab);
        pak_stop(pak, model->timers.halo);

        pak_start(pak, model->timers.diffusion);
        slab_diffuse(&model->slab, rate);
        sleep_own_share(model);
        pak_stop(pak, model->timers.diffusion);
        pak_trace_stop(pak, event);
    }
    pak_stop(pak, model->timers.dynamics);
}

static void give_up_heat(struct model *model)
{
    pak_start(model->pak, model->timers.surface);
    double *air = model->slab.values;
    for (size_t i = 0; i < slab_cells(&model->slab); i++) {
        model->flux[i] = surface_exchange_rate * (air[i] - model->sst.data[i]);
        air[i] -= model->flux[i] / components[ATMOSPHERE].heat_capacity;
    }
    pak_stop(model->pak, model->timers.surface);
}

static void take_up_heat(struct model *model)
{
    pak_start(model->pak, model->timers.surface);
    for (size_t i = 0; i < slab_cells(&model->slab); i++)
        model->slab.values[i] += model->heat_flux.data[i] / components[OCEAN].heat_capacity;
    pak_stop(model->pak, model->timers.surface);
}

static void step_atmosphere(struct model *model)
{
    pak_start(model->pak, model->timers.coupling);
    field_get(&model->sst);
    pak_stop(model->pak, model->timers.coupling);

    run_dynamics(model);
    give_up_heat(model);

    pak_start(model->pak, model->timers.coupling);
    field_put(&model->heat_flux, model->flux);
    pak_stop(model->pak, model->timers.coupling);
}

/* The classic mistake: the ocean wants the period's heat before it has sent the temperature
 * from which the atmosphere computes that heat. */
static void receive_too_early(struct model *model)
{
    for (int lead = 1; lead < COUPLING_PERIOD; lead++)
        field_update(&model->heat_flux);
    field_get(&model->heat_flux);
}

static void step_ocean(struct model *model, int step)
{
    pak_start(model->pak, model->timers.coupling);
    if (step == model->deadlock_step)
        receive_too_early(model);
    field_put(&model->sst, model->slab.values);
    int action = field_get_async(&model->heat_flux);
    pak_stop(model->pak, model->timers.coupling);

    run_dynamics(model);

    if (action == PAK_ACTION_COUPLING) {
        pak_start(model->pak, model->timers.coupling);
        field_wait(&model->heat_flux);
        pak_stop(model->pak, model->timers.coupling);
        take_up_heat(model);
    }
}

void model_step(struct model *model, int step)
{
    pak_start(model->pak, model->timers.step);
    if (model->component == ATMOSPHERE)
        step_atmosphere(model);
    else
        step_ocean(model, step);
    field_update(&model->sst);
    field_update(&model->heat_flux);
    pak_stop(model->pak, model->timers.step);
    pak_step(model->pak, model->sst.date);
}

static double sum(double const *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

struct budget model_budget(struct model const *model)
{
    enum { UNSENT = COMPONENT_COUNT, SUM_COUNT };
    size_t cells = slab_cells(&model->slab);
    double own[SUM_COUNT] = {0}, all[SUM_COUNT];
    own[model->component] = sum(model->slab.values, cells);
    if (model->component == ATMOSPHERE)
        own[UNSENT] = sum(model->heat_flux.data, cells);
    MPI_Allreduce(own, all, SUM_COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    struct budget budget = {.heat = all[UNSENT]};
    for (int component = 0; component < COMPONENT_COUNT; component++) {
        budget.heat += components[component].heat_capacity * all[component];
        budget.mean_kelvin[component] = all[component] / model->slab.global_rows / SLAB_COLUMNS;
    }
    return budget;
}
