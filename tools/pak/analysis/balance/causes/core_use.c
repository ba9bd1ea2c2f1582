#include "analysis/balance/causes/core_use.h"

#include "util/numbers.h"

#include <math.h>

struct core_use core_use_of(struct pak_read_totals const *totals, double other_waiting)
{
    struct pak_read_cores const *const cores = &totals->cores;
    if (cores->busy_threads < 0)
        return (struct core_use){0};
    struct core_use use = {.threads = pak_clamp(cores->busy_threads, 1, INT32_MAX),
                           .allowed = cores->allowed,
                           .free_cores = (double)pak_max(cores->idle_percent, 0) / 100};
    double const threads = (double)use.threads;
    for (size_t i = 0; i < totals->bin_count; i++) {
        struct pak_read_bin const *const bin = &totals->bins[i];
        double const cpu = pak_seconds(pak_max(bin->cpu, 0));
        double const queued = pak_seconds(pak_max(bin->queued, 0));
        double const mpi = pak_seconds(pak_max(bin->mpi, 0));
        use.computing += fmax(cpu + fmin(queued - threads * mpi, 0), 0);
        use.queued += queued;
        use.held_up += fmax(queued / threads - mpi, 0);
    }
    use.computing = fmax(use.computing - threads * fmax(other_waiting - use.held_up, 0), 0);
    use.held_up = fmax(use.held_up - other_waiting, 0);
    return use;
}
