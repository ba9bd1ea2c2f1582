/* The atmosphere and the ocean. Each rank runs one of them. */
#ifndef DEMO_MODEL_H
#define DEMO_MODEL_H

#include "coupler.h"
#include "options.h"

enum component { ATMOSPHERE, OCEAN, COMPONENT_COUNT };

struct model {
    struct pak *pak;
    enum component component;
    MPI_Comm comm;
    int sweeps;
    double sleep_seconds; /* of a sweep over the whole grid */
    int deadlock_step;    /* -1 for none */
    struct slab slab;
    struct coupler coupler;
    struct field sst, heat_flux;
    double *flux; /* the heat that the atmosphere gives up in this step */
    struct {
        int step, dynamics, halo, diffusion, surface, coupling;
    } timers;
};

struct budget {
    double heat;
    double mean_kelvin[COMPONENT_COUNT];
};

/* These three are collective over MPI_COMM_WORLD. */
void model_init(struct model *model, struct pak *pak, struct options const *options);
struct budget model_budget(struct model const *model);
void model_free(struct model *model);

void model_step(struct model *model, int step);

#endif
