#include "intercept/yac/config.h"

#include <stdio.h>
#include <stdlib.h>

enum { SOURCE, TARGET, LAG_BYTES = 16 };

/* The arrays are by end. A lag is in time steps of that end's field. */
struct coupling {
    struct pak_yac_config const *yac;
    void *config;
    int setup;
    int entry;
    char const *components[2];
    char const *grids[2];
    char const *fields[2];
    int lags[2];
    char const *period;
};

static struct pak_schedule schedule_of(struct coupling const *coupling,
                                       struct pak_yac_field *source)
{
    struct pak_yac_duration const period = pak_yac_duration(coupling->period);
    char *const start =
        period.months && coupling->yac->start ? coupling->yac->start(coupling->config) : NULL;
    bool const has_months = start && pak_model_date_parse(start, &source->start);
    free(start);
    return (struct pak_schedule){.period = source->step ? period.milliseconds : 0,
                                 .lag = coupling->lags[SOURCE] * source->step,
                                 .months = has_months ? period.months : 0};
}

static void connect_end(struct coupling const *coupling, int end, struct pak_yac_field *own)
{
    if (!own || (own->setup && own->setup != coupling->setup) ||
        strcmp(own->field.label.name->text, coupling->fields[end]) != 0 ||
        strcmp(own->field.label.grid->text, coupling->grids[end]) != 0 ||
        strcmp(own->component, coupling->components[end]) != 0)
        return;
    own->setup = coupling->setup;
    char lags[2][LAG_BYTES];
    for (int i = SOURCE; i <= TARGET; i++)
        (void)snprintf(lags[i], LAG_BYTES, "%d", coupling->lags[i]);
    int const far = end == SOURCE ? TARGET : SOURCE;
    struct pak_schedule const schedule =
        end == SOURCE ? schedule_of(coupling, own) : (struct pak_schedule){0};
    pak_coupler_field_connect(&own->field,
                              &(struct pak_field_coupling){end == SOURCE, coupling->entry,
                                                           coupling->components[far],
                                                           coupling->fields[far], coupling->period,
                                                           lags[SOURCE], lags[TARGET], schedule});
}

void pak_yac_config_connect(struct pak_yac_config const *yac, void *instance,
                            struct pak_adapter const *adapter)
{
    if (!yac->of_instance || !yac->count_pairs || !yac->count_couplings || !yac->components ||
        !yac->grids || !yac->fields || !yac->period || !yac->source_lag || !yac->target_lag)
        return;
    static int setups; /* of other instances, or of this one where one call is within another */
    void *const config = yac->of_instance(instance);
    struct coupling each = {.yac = yac, .config = config, .setup = ++setups};
    for (size_t pair = 0; pair < yac->count_pairs(config); pair++) {
        for (size_t i = 0; i < yac->count_couplings(config, pair); i++, each.entry++) {
            yac->components(config, pair, i, &each.components[SOURCE], &each.components[TARGET]);
            yac->grids(config, pair, i, &each.grids[SOURCE], &each.grids[TARGET]);
            yac->fields(config, pair, i, &each.fields[SOURCE], &each.fields[TARGET]);
            each.lags[SOURCE] = yac->source_lag(config, pair, i);
            each.lags[TARGET] = yac->target_lag(config, pair, i);
            each.period = yac->period(config, pair, i);
            for (int id = 0; id < adapter->field_limit; id++)
                for (int end = SOURCE; end <= TARGET; end++)
                    connect_end(&each, end, (struct pak_yac_field *)pak_coupler_field(adapter, id));
        }
    }
}
