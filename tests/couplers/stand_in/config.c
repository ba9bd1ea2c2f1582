#include "config.h"

#include <mpi.h>
#include <string.h>

struct config instance;

void yac_instance_setup(struct config *own)
{
    (void)own;
    MPI_Barrier(MPI_COMM_WORLD);
}

void yac_instance_setup_and_emit_config(struct config *own)
{
    yac_instance_setup(own);
}

struct config *yac_instance_get_couple_config(struct config *own)
{
    return own;
}

/* Each coupling is a pair of its own. */
size_t yac_couple_config_get_num_couples(struct config *config)
{
    return config->count;
}

size_t yac_couple_config_get_num_couple_fields(struct config *config, size_t pair)
{
    return pair < config->count;
}

#define GET_NAMES(function, member)                                                                \
    void function(struct config *config, size_t pair, size_t at, char const **source,              \
                  char const **target)                                                             \
    {                                                                                              \
        *source = config->couplings[pair + at].member[SOURCE];                                     \
        *target = config->couplings[pair + at].member[TARGET];                                     \
    }
GET_NAMES(yac_couple_config_get_field_couple_component_names, components)
GET_NAMES(yac_couple_config_get_field_grid_names, grids)
GET_NAMES(yac_couple_config_get_field_names, fields)

char const *yac_couple_config_get_coupling_period(struct config *config, size_t pair, size_t at)
{
    return config->couplings[pair + at].period_text;
}

char *yac_couple_config_get_start_datetime(struct config *config)
{
    (void)config;
    return strdup("2000-01-01T00:00:00.000");
}

int yac_couple_config_get_source_lag(struct config *config, size_t pair, size_t at)
{
    return config->couplings[pair + at].lags[SOURCE];
}

int yac_couple_config_get_target_lag(struct config *config, size_t pair, size_t at)
{
    return config->couplings[pair + at].lags[TARGET];
}
