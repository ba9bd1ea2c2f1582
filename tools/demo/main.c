/* pak-demo: a small coupled climate model, instrumented the way a large one would be. */
#include "model.h"

#include <math.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static double const rounding_tolerance = 1e-9;

static bool check_budget(struct budget before, struct budget after, bool print)
{
    double change = fabs(after.heat - before.heat) / before.heat;
    bool conserved = change < rounding_tolerance;
    if (print) {
        printf("mean temperature: atmosphere %.4f -> %.4f K, ocean %.4f -> %.4f K\n",
               before.mean_kelvin[ATMOSPHERE], after.mean_kelvin[ATMOSPHERE],
               before.mean_kelvin[OCEAN], after.mean_kelvin[OCEAN]);
        printf("total heat: %s (relative change %.1e)\n\n",
               conserved ? "conserved" : "NOT conserved", change);
    }
    return conserved;
}

static int run(struct options const *options, int world_rank)
{
    struct pak *pak = pak_new(MPI_COMM_WORLD, 0);
    struct model model;
    model_init(&model, pak, options);

    struct budget before = model_budget(&model);
    for (int step = 0; step < options->steps; step++)
        model_step(&model, step);
    bool conserved = check_budget(before, model_budget(&model), world_rank == 0);

    model_free(&model);
    pak_report(pak, stdout);
    pak_delete(pak);
    return conserved ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    struct options options;
    enum options_result parsed = options_parse(&options, argc, argv, rank, size);
    int status = parsed == OPTIONS_BAD ? EXIT_USAGE : EXIT_SUCCESS;
    if (parsed == OPTIONS_RUN)
        status = run(&options, rank);

    MPI_Finalize();
    return status;
}
