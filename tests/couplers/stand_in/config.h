/* The stand-in's couplings. As in YAC they are in an object file of their own, so that the linker
 * can wrap yac_instance_setup. */
#ifndef PAK_TESTS_STAND_IN_CONFIG_H
#define PAK_TESTS_STAND_IN_CONFIG_H

#include <stddef.h>

enum { SOURCE, TARGET, MOST = 16, NAME_BYTES = 64 };

/* The arrays are by end. */
struct coupling {
    char components[2][NAME_BYTES], grids[2][NAME_BYTES], fields[2][NAME_BYTES];
    int lags[2];
    int period, months, reduction;
    char period_text[NAME_BYTES];
};

struct config {
    struct coupling couplings[MOST];
    size_t count;
};

extern struct config instance;

typedef void get_names(struct config *config, size_t pair, size_t at, char const **source,
                       char const **target);

void yac_instance_setup(struct config *own);
void yac_instance_setup_and_emit_config(struct config *own);
struct config *yac_instance_get_couple_config(struct config *own);
size_t yac_couple_config_get_num_couples(struct config *config);
size_t yac_couple_config_get_num_couple_fields(struct config *config, size_t pair);
get_names yac_couple_config_get_field_couple_component_names;
get_names yac_couple_config_get_field_grid_names, yac_couple_config_get_field_names;
char const *yac_couple_config_get_coupling_period(struct config *config, size_t pair, size_t at);
char *yac_couple_config_get_start_datetime(struct config *config);
int yac_couple_config_get_source_lag(struct config *config, size_t pair, size_t at);
int yac_couple_config_get_target_lag(struct config *config, size_t pair, size_t at);

#endif
