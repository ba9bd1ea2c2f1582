/* The couplings of a YAC instance, as it holds them once all components have agreed on them. */
#ifndef PAK_INTERCEPT_YAC_CONFIG_H
#define PAK_INTERCEPT_YAC_CONFIG_H

#include "intercept/coupler/field.h"
#include "intercept/yac/dates.h"

struct pak_yac_field {
    struct pak_coupler_field field;
    char const *component;       /* as YAC calls it */
    int64_t step;                /* 0 if its length varies */
    struct pak_model_date start; /* of the run, if a target's period is in months; else 0 */
    int64_t calls;
    struct pak_time_of_day time_of_day;
    int last_action;
    int setup; /* the one, from 1, that has given it its couplings */
};

/* YAC lists the pairs of components, and for each pair its couplings. */
typedef void pak_yac_get_names(void *config, size_t pair, size_t coupling, char const **source,
                               char const **target);
typedef int pak_yac_get_lag(void *config, size_t pair, size_t coupling);

/* YAC's own functions. Any may be NULL. */
struct pak_yac_config {
    void *(*of_instance)(void *instance);
    size_t (*count_pairs)(void *config);
    size_t (*count_couplings)(void *config, size_t pair);
    pak_yac_get_names *components, *grids, *fields;
    char const *(*period)(void *config, size_t pair, size_t coupling);
    pak_yac_get_lag *source_lag, *target_lag;
    char *(*start)(void *config); /* for the caller to free */
};

/* Gives the adapter's fields their couplings, unless a function is missing. */
void pak_yac_config_connect(struct pak_yac_config const *yac, void *instance,
                            struct pak_adapter const *adapter);

#endif
