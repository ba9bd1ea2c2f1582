#include "model/samples.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_CAUSES = 5 };

/* Shares of the CPU time below which a gap is not worth a note. */
static double const notable_unsampled = 0.05;
static double const notable_share = 0.01;

/* A rank's time after its last sample is never sampled, which in a short run is a large share. */
static double const usual_unsampled_seconds = 0.05;

/* A function in a component. */
struct entry {
    struct pak_function_times times;
    pak_ns_t self, total; /* on the rank that is being added */
};

/* A reason why samples or names are missing, and how much it matters. */
struct cause {
    char const *text;
    double weight;
};

struct causes {
    struct pak_numbering index;
    struct cause *all;
};

struct pak_samples_tally {
    struct pak_symbols *symbols;
    struct pak_numbering components;
    struct pak_numbering index; /* numbers the entries, by component and function */
    struct entry *entries;
    struct causes lacks; /* weighed by their ranks */
    int64_t processes;
};

/* The text must be pooled, or a constant. */
static struct cause *cause_of(struct causes *causes, char const *text)
{
    size_t number = 0;
    if (pak_number(&causes->index, &(struct pak_key){.texts = {text}}, &number)) {
        causes->all = pak_grow(causes->all, number, sizeof *causes->all);
        causes->all[number].text = text;
    }
    return &causes->all[number];
}

static void free_causes(struct causes *causes)
{
    pak_numbering_free(&causes->index);
    free(causes->all);
}

/* Each pak of a process writes the process's one tree, so this takes the latest. NULL for none. */
static struct pak_read_totals const *sampled_totals(struct pak_process const *process)
{
    struct pak_read_totals const *latest = NULL;
    for (size_t i = 0; i < process->pak_count; i++) {
        struct pak_read_totals const *const totals = &process->paks[i]->comments.totals;
        if (totals->updated != PAK_NO_TIME &&
            (totals->sampling.hertz >= 0 || totals->sample_count > 0) &&
            (!latest || totals->sampling.count > latest->sampling.count))
            latest = totals;
    }
    return latest;
}

bool pak_process_is_sampled(struct pak_process const *process)
{
    return sampled_totals(process);
}

static size_t component_number(struct pak_samples *samples, char const *name)
{
    name = pak_pool_text(&samples->functions.pool, name);
    size_t number = 0;
    if (pak_number(&samples->tally->components, &(struct pak_key){.texts = {name}}, &number))
        PAK_APPEND(samples->components, samples->component_count)->name = name;
    return number;
}

static void add_functions(struct pak_samples *samples, size_t component, int rank)
{
    struct pak_samples_tally *const tally = samples->tally;
    size_t *used = NULL;
    size_t used_count = 0;
    for (size_t i = 0, number = 0; i < samples->latest.count; i++) {
        struct pak_sampled_path const *const path = &samples->latest.paths[i];
        if (path->total == 0)
            continue;
        struct pak_key const key = {.numbers = {(int64_t)component, (int64_t)path->function}};
        if (pak_number(&tally->index, &key, &number))
            tally->entries = pak_grow(tally->entries, number, sizeof *tally->entries);
        struct entry *const entry = &tally->entries[number];
        if (entry->total == 0)
            *PAK_APPEND(used, used_count) = number;
        pak_add_figure(&entry->self, path->self);
        pak_add_figure(&entry->total, path->is_recursive ? 0 : path->total);
    }
    for (size_t i = 0; i < used_count; i++) {
        struct entry *const entry = &tally->entries[used[i]];
        pak_spread_add(&entry->times.self, pak_seconds(entry->self), rank);
        pak_spread_add(&entry->times.total, pak_seconds(entry->total), rank);
        entry->self = entry->total = 0;
    }
    free(used);
}

static void add_coverage(struct pak_sampled_component *component, struct pak_sample_tree tree,
                         struct pak_read_sampling const *sampling, int rank)
{
    pak_ns_t time = 0;
    for (size_t i = 0; i < tree.count; i++)
        pak_add_figure(&time, tree.paths[i].self);
    pak_spread_add(&component->sampled, pak_seconds(time), rank);
    component->hertz = pak_max(component->hertz, sampling->hertz);
    pak_add_figure(&component->count, sampling->count);
    component->lost += pak_seconds(pak_max(sampling->lost, 0));
    pak_add_figure(&time, sampling->lost);
    component->unsampled += pak_seconds(pak_max(sampling->cpu, time) - time);
}

void pak_samples_add(struct pak_samples *samples, struct pak_process const *process)
{
    if (!samples->tally) {
        samples->tally = pak_allocate(1, sizeof *samples->tally);
        samples->tally->symbols = pak_symbols_new();
    }
    samples->tally->processes++;
    free(samples->latest.paths);
    samples->latest = (struct pak_sample_tree){0};
    struct pak_read_totals const *const totals = sampled_totals(process);
    if (!totals)
        return;
    size_t const component = component_number(samples, process->component);
    samples->latest = pak_sample_tree_build(totals, samples->tally->symbols, &samples->functions);
    add_functions(samples, component, process->rank);
    add_coverage(&samples->components[component], samples->latest, &totals->sampling,
                 process->rank);
    if (totals->sampling.lacks[0])
        cause_of(&samples->tally->lacks, pak_explain_lack(totals->sampling.lacks))->weight++;
}

PAK_DEFINE_ORDER(by_self_time, pak_function_times,
                 PAK_BY_FALLING(self.sum) || PAK_BY_FALLING(total.sum) ||
                     PAK_BY_TEXT(function->label))

static void list_functions(struct pak_samples *samples)
{
    struct pak_samples_tally const *const tally = samples->tally;
    size_t const unknown_callers = pak_sampled_unknown_callers(&samples->functions);
    pak_sampled_functions_label(&samples->functions);
    for (size_t i = 0; i < tally->index.count; i++) {
        int64_t const *const numbers = tally->index.keys[i].numbers;
        struct pak_sampled_component *const component = &samples->components[numbers[0]];
        struct pak_function_times times = tally->entries[i].times;
        times.function = &samples->functions.all[numbers[1]];
        if (times.self.count < component->sampled.count)
            times.self.min = times.total.min = 0;
        times.self.count = times.total.count = component->sampled.count;
        if ((size_t)numbers[1] == unknown_callers)
            component->without_callers = times.total.sum;
        if ((size_t)numbers[1] != unknown_callers || times.self.sum > 0)
            *PAK_APPEND(component->functions, component->function_count) = times;
    }
    for (size_t i = 0; i < samples->component_count; i++)
        PAK_SORT(samples->components[i].functions, samples->components[i].function_count,
                 by_self_time);
}

#define NOTE(samples, ...)                                                                         \
    (*PAK_APPEND((samples)->notes, (samples)->note_count) = pak_phrase(__VA_ARGS__))

static void note_ranks(struct pak_samples *samples)
{
    struct pak_samples_tally const *const tally = samples->tally;
    int64_t ranks = 0;
    for (size_t i = 0; i < samples->component_count; i++)
        ranks += samples->components[i].sampled.count;
    if (ranks < tally->processes)
        NOTE(samples, "Of the %" PRId64 " ranks with files, only %" PRId64 " left samples.",
             tally->processes, ranks);
    for (size_t i = 0; i < tally->lacks.index.count; i++) {
        int64_t const count = (int64_t)tally->lacks.all[i].weight;
        NOTE(samples, "Sampling fell short on %" PRId64 " rank%s: %s.", count, pak_plural(count),
             tally->lacks.all[i].text);
    }
}

static void note_time(struct pak_samples *samples)
{
    struct pak_sampled_component all = {0};
    for (size_t i = 0; i < samples->component_count; i++) {
        all.sampled.count += samples->components[i].sampled.count;
        all.sampled.sum += samples->components[i].sampled.sum;
        all.lost += samples->components[i].lost;
        all.unsampled += samples->components[i].unsampled;
        all.without_callers += samples->components[i].without_callers;
    }
    double const cpu = pak_sampled_cpu(&all);
    if (all.unsampled > notable_unsampled * cpu &&
        all.unsampled > usual_unsampled_seconds * (double)all.sampled.count)
        NOTE(samples,
             "%.4g s of CPU time (%.1f %%) were not sampled, as happens in threads that are "
             "short-lived or block signals.",
             all.unsampled, 100 * all.unsampled / cpu);
    if (all.lost > 0)
        NOTE(samples,
             "%.4g s of CPU time (%.1f %%) were lost, as a rank's call tree was full or a stack "
             "could not be read.",
             all.lost, 100 * all.lost / cpu);
    if (all.without_callers > notable_share * cpu)
        NOTE(samples,
             "The stacks of %.4g s of CPU time (%.1f %%) lack their outer callers, whose total "
             "times are therefore too low.",
             all.without_callers, 100 * all.without_callers / cpu);
}

PAK_DEFINE_ORDER(by_weight, cause, PAK_BY_FALLING(weight) || PAK_BY_TEXT(text))

/* A cause is weighed by the total shares of the functions that it leaves without a name. */
static void note_names(struct pak_samples *samples)
{
    struct causes causes = {0};
    for (size_t i = 0; i < samples->component_count; i++) {
        struct pak_sampled_component const *const component = &samples->components[i];
        for (size_t k = 0; k < component->function_count; k++)
            if (component->functions[k].function->why[0])
                cause_of(&causes, component->functions[k].function->why)->weight +=
                    component->functions[k].total.sum / component->sampled.sum;
    }
    PAK_SORT(causes.all, causes.index.count, by_weight);
    size_t count = 0;
    while (count < causes.index.count && causes.all[count].weight >= notable_share)
        count++;
    for (size_t i = 0; i < count && i < MOST_CAUSES; i++)
        NOTE(samples, "Some functions have no names: %s.", causes.all[i].text);
    if (count > MOST_CAUSES)
        NOTE(samples, "Names are missing for %zu more such reason%s.", count - MOST_CAUSES,
             pak_plural((int64_t)(count - MOST_CAUSES)));
    free_causes(&causes);
}

void pak_samples_finish(struct pak_samples *samples)
{
    if (samples->component_count == 0)
        return;
    list_functions(samples);
    note_ranks(samples);
    note_time(samples);
    note_names(samples);
}

void pak_samples_free(struct pak_samples *samples)
{
    struct pak_samples_tally *const tally = samples->tally;
    if (!tally)
        return;
    pak_symbols_free(tally->symbols);
    pak_numbering_free(&tally->components);
    pak_numbering_free(&tally->index);
    free(tally->entries);
    free_causes(&tally->lacks);
    free(tally);
    for (size_t i = 0; i < samples->component_count; i++)
        free(samples->components[i].functions);
    free(samples->components);
    free(samples->notes);
    free(samples->latest.paths);
    pak_sampled_functions_free(&samples->functions);
}
