/* Pairs the sampled functions of the runs by name, since their builds may differ. */
#include "analysis/diff/comparison.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

struct pairing {
    struct pak_comparison *comparison;
    struct pak_numbering names; /* numbers `parts` */
    int64_t *parts;             /* the most that the label of such a function has in any run */
    struct pak_numbering index; /* numbers the comparison's functions */
};

static int64_t *parts_of(struct pairing *pairing, char const *name)
{
    struct pak_key const key = {.texts = {pak_pool_text(&pairing->comparison->pool, name)}};
    size_t number = 0;
    if (pak_number(&pairing->names, &key, &number))
        pairing->parts = pak_grow(pairing->parts, number, sizeof *pairing->parts);
    return &pairing->parts[number];
}

/* An offset stands for the same code only within one build. */
static struct pak_diff_function *function_of(struct pairing *pairing, char const *component,
                                             struct pak_sampled_function const *function)
{
    struct pak_comparison *const comparison = pairing->comparison;
    struct pak_pool *const pool = &comparison->pool;
    char *const label =
        pak_sampled_function_label(function, (int)*parts_of(pairing, function->name));
    struct pak_key const key = {.texts = {pak_pool_text(pool, component),
                                          pak_pool_take(pool, label),
                                          pak_pool_text(pool, function->build_id)}};
    size_t number = 0;
    if (pak_number(&pairing->index, &key, &number)) {
        struct pak_diff_function *const added =
            PAK_APPEND(comparison->functions[PAK_DIFF_SELF], comparison->function_count);
        *added = (struct pak_diff_function){.component = key.texts[0], .label = key.texts[1]};
        for (int time = 0; time < PAK_DIFF_TIME_COUNT; time++)
            added->figures[time] = pak_allocate(comparison->run_count, sizeof **added->figures);
    }
    return &comparison->functions[PAK_DIFF_SELF][number];
}

static struct pak_diff_figure figure_of(struct pak_comparison const *comparison,
                                        struct pak_spread const *times)
{
    double const seconds =
        comparison->metric->takes_slowest_rank ? times->max : pak_spread_mean(times);
    pak_ns_t const longest = PAK_LONGEST_SECONDS;
    return (struct pak_diff_figure){true, llround(fmin(seconds, (double)longest) * PAK_SECOND), -1};
}

static void add_component(struct pairing *pairing, size_t run,
                          struct pak_sampled_component const *component)
{
    for (size_t i = 0; i < component->function_count; i++) {
        struct pak_function_times const *const times = &component->functions[i];
        struct pak_diff_function *const function =
            function_of(pairing, component->name, times->function);
        function->figures[PAK_DIFF_SELF][run] = figure_of(pairing->comparison, &times->self);
        function->figures[PAK_DIFF_TOTAL][run] = figure_of(pairing->comparison, &times->total);
    }
}

static pak_ns_t largest_change(struct pak_comparison const *comparison,
                               struct pak_diff_figure const *figures)
{
    pak_ns_t change = 0;
    for (size_t run = 1; run < comparison->run_count; run++)
        if (pak_comparison_has_samples(comparison, run))
            change = pak_max(change, llabs(figures[run].time - figures[0].time));
    return change;
}

#define BY_CHANGE_IN(which)                                                                        \
    PAK_BY_FALLING(change[which]) || PAK_BY_FALLING(figures[which]->time) ||                       \
        PAK_BY_TEXT(component) || PAK_BY_TEXT(label)
PAK_DEFINE_ORDER(by_self_change, pak_diff_function, BY_CHANGE_IN(PAK_DIFF_SELF))
PAK_DEFINE_ORDER(by_total_change, pak_diff_function, BY_CHANGE_IN(PAK_DIFF_TOTAL))

static void sort_by_change(struct pak_comparison *comparison)
{
    size_t const count = comparison->function_count;
    struct pak_diff_function *const by_self = comparison->functions[PAK_DIFF_SELF];
    struct pak_diff_function *const by_total = pak_allocate(count, sizeof *by_total);
    for (size_t i = 0; i < count; i++) {
        for (int time = 0; time < PAK_DIFF_TIME_COUNT; time++)
            by_self[i].change[time] = largest_change(comparison, by_self[i].figures[time]);
        by_total[i] = by_self[i];
    }
    PAK_SORT(by_self, count, by_self_change);
    PAK_SORT(by_total, count, by_total_change);
    comparison->functions[PAK_DIFF_TOTAL] = by_total;
}

void pak_comparison_pair_functions(struct pak_comparison *comparison)
{
    size_t sampled_runs = 0;
    for (size_t run = 0; run < comparison->run_count; run++)
        sampled_runs += pak_comparison_has_samples(comparison, run);
    if (sampled_runs < 2 || !pak_comparison_has_samples(comparison, 0))
        return;
    struct pairing pairing = {.comparison = comparison};
    for (size_t run = 0; run < comparison->run_count; run++) {
        struct pak_sampled_functions const *const all = &comparison->inputs[run].samples.functions;
        for (size_t i = 0; i < all->count; i++) {
            int64_t *const parts = parts_of(&pairing, all->all[i].name);
            *parts = pak_max(*parts, all->all[i].parts);
        }
    }
    for (size_t run = 0; run < comparison->run_count; run++)
        for (size_t i = 0; i < comparison->inputs[run].samples.component_count; i++)
            add_component(&pairing, run, &comparison->inputs[run].samples.components[i]);
    sort_by_change(comparison);
    pak_numbering_free(&pairing.names);
    pak_numbering_free(&pairing.index);
    free(pairing.parts);
}
