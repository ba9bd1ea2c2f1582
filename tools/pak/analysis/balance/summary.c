#include "analysis/balance/summary.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/text.h"

#include <stdlib.h>

enum { PAIRS_SHOWN = 10, SITES_SHOWN = 10, FUNCTIONS_SHOWN = 15 };

double summary_exchange_waiting(struct summary_exchange const *exchange)
{
    return pak_seconds(exchange->latest_end - exchange->latest_start);
}

double summary_exchange_jitter(struct summary_exchange const *exchange)
{
    return pak_seconds(exchange->latest_start - exchange->earliest_start);
}

char const *summary_split_assumption(struct summary_split const *split)
{
    return split->takes_turns ? "the components take turns, computing time is inversely "
                                "proportional to ranks, and all other time stays as it is"
                              : "the components run side by side, computing time is inversely "
                                "proportional to ranks, and all other time stays as it is";
}

char *summary_partner_names(struct pak_partners const *partners)
{
    char *names = pak_format("%s", partners->count ? partners->names[0] : "an unknown component");
    for (size_t i = 1; i < partners->count; i++)
        pak_append(&names, "%s%s", i + 1 < partners->count ? ", " : " and ", partners->names[i]);
    return names;
}

static size_t shown(size_t count, size_t limit, bool shows_all)
{
    return shows_all || count < limit ? count : limit;
}

size_t summary_pairs_shown(struct summary_traffic const *traffic, unsigned details)
{
    return shown(traffic->rank_count, PAIRS_SHOWN, details & SUMMARY_EACH_PAIR);
}

size_t summary_sites_shown(struct summary_sites const *sites, unsigned details)
{
    return shown(sites->count, SITES_SHOWN, details & SUMMARY_EACH_SITE);
}

size_t summary_functions_shown(struct pak_sampled_component const *component, unsigned details)
{
    return shown(component->function_count, FUNCTIONS_SHOWN, details & SUMMARY_EACH_FUNCTION);
}

bool summary_is_in_doubt(struct pak_summary const *summary,
                         struct summary_component const *component)
{
    double const tolerated_share = 0.05;
    return summary_unattributed(component) > tolerated_share * summary->run_time;
}

void pak_summary_free(struct pak_summary *summary)
{
    pak_samples_free(&summary->samples);
    pak_sites_free(summary->sites);
    pak_run_filters_free(&summary->filters);
    pak_report_destroy(&summary->report);
    for (size_t i = 0; i < summary->component_count; i++) {
        for (size_t k = 0; k < summary->components[i].wait_count; k++)
            free(summary->components[i].waits[k].parts);
        free(summary->components[i].waits);
        free(summary->components[i].sites.rows);
    }
    for (size_t i = 0; i < summary->field_count; i++)
        free(summary->fields[i].exchanges);
    for (size_t i = 0; i < summary->finding_count; i++) {
        struct summary_cause *const cause = summary->findings[i].cause;
        free(cause ? cause->ranks : NULL);
        free(cause);
        free(summary->findings[i].text);
    }
    free(summary->components);
    free(summary->fields);
    free(summary->traffic.ranks);
    free(summary->traffic.components);
    free(summary->short_regions);
    free(summary->findings);
}
