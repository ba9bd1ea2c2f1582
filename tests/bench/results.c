/* Prints the median of each case, and each goal with its verdict. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

struct spread {
    double lower_quartile, median, upper_quartile;
};

/* Ratios are taken round by round, so that a slow spell of the machine hits both sides. */
static struct spread spread_of(struct bench_entry const *subject,
                               struct bench_entry const *baseline)
{
    size_t count = subject->sample_count;
    if (baseline && baseline->sample_count != count)
        bench_fail("%s and %s are not comparable", subject->spec->name, baseline->spec->name);
    double *values = bench_alloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = subject->samples[i] / (baseline ? baseline->samples[i] : 1.0);
    qsort(values, count, sizeof *values, bench_compare_doubles);
    struct spread spread = {values[count / 4], (values[(count - 1) / 2] + values[count / 2]) / 2,
                            values[count * 3 / 4]};
    free(values);
    return spread;
}

static void print_spread(struct spread spread, size_t count, int decimals, char const *unit)
{
    char quartiles[64] = "";
    if (count > 1)
        snprintf(quartiles, sizeof quartiles, "%.*f-%.*f", decimals, spread.lower_quartile,
                 decimals, spread.upper_quartile);
    printf("%9.*f %-3s  %-15s", decimals, spread.median, unit, quartiles);
}

static char const *unit_of(struct bench_entry const *entry)
{
    return entry->spec->unit ? entry->spec->unit : "ns";
}

static void print_case(struct bench_entry const *entry)
{
    printf("%-16s", entry->spec->name);
    print_spread(spread_of(entry, NULL), entry->sample_count, 1, unit_of(entry));
    printf(" %s\n", entry->spec->summary);
}

static void print_verdict(struct bench_goal const *goal, double value)
{
    char const *relation = "";
    bool met = false;
    switch (goal->relation) {
    case BENCH_COMPARE:
        puts(" for scale");
        return;
    case BENCH_AT_MOST:
        relation = "<=";
        met = value <= goal->limit;
        break;
    case BENCH_BELOW:
        relation = "<";
        met = value < goal->limit;
        break;
    case BENCH_AT_LEAST:
        relation = ">=";
        met = value >= goal->limit;
        break;
    }
    printf(" %-2s %-6g %s\n", relation, goal->limit, met ? "met" : "MISSED");
}

static void print_goal(struct bench_plan *plan, struct bench_goal const *goal)
{
    struct bench_entry const *subject = bench_find(plan, goal->subject);
    struct bench_entry const *baseline = bench_find(plan, goal->baseline);
    if (!subject->selected || (baseline && !baseline->selected))
        return;
    char label[80];
    snprintf(label, sizeof label, "%s%s%s", goal->subject, baseline ? " / " : "",
             baseline ? goal->baseline : "");
    struct spread spread = spread_of(subject, baseline);
    printf("%-28s", label);
    print_spread(spread, subject->sample_count, 2, baseline ? "x" : unit_of(subject));
    print_verdict(goal, spread.median);
}

void bench_print_results(struct bench_plan *plan)
{
    printf("%-16s%9s      %-15s %s\n", "case", "median", "quartiles", "what");
    for (size_t i = 0; i < plan->entry_count; i++)
        if (plan->entries[i].selected)
            print_case(&plan->entries[i]);

    printf("\n%-28s%9s      %-15s %s\n", "goal", "median", "quartiles", "limit");
    for (size_t i = 0; i < plan->goal_count; i++)
        print_goal(plan, &plan->goals[i]);
}
