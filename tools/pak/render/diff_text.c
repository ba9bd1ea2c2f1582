#include "render/diff.h"

#include "record/component.h"
#include "render/table.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    TIME_WIDTH = 13,
    RATIO_WIDTH = 7,
    DEEPEST_INDENT = 30,
    LONGEST_VALUE = 200,
    FUNCTIONS_SHOWN = 10
};

static void print_runs(struct pak_comparison const *comparison, FILE *out)
{
    for (size_t run = 0; run < comparison->run_count; run++) {
        struct pak_diff_input const *const input = &comparison->inputs[run];
        fprintf(out, "%c: %s\n", pak_diff_letter(run), pak_safe_text(input->path, 0));
        for (size_t i = 0; i < input->caveat_count; i++)
            fprintf(out, "   %spartial:%s %s\n", pak_style(out, PAK_YELLOW),
                    pak_style(out, PAK_PLAIN), input->caveats[i]);
    }
}

static void print_value(cJSON const *value, FILE *out)
{
    bool const is_json = value && !cJSON_IsString(value);
    char *const json = is_json ? pak_checked(cJSON_PrintUnformatted(value)) : NULL;
    char const *const text = json ? json : cJSON_GetStringValue(value);
    fputs(pak_safe_text(!text ? "-" : *text ? text : "\"\"", LONGEST_VALUE), out);
    free(json);
}

static char const *component_name(char const *name)
{
    return *name ? name : PAK_UNNAMED_COMPONENT;
}

static void print_facts(struct pak_comparison const *comparison, FILE *out)
{
    if (comparison->fact_count > 0)
        fputs("\nWhat differs:\n", out);
    for (size_t i = 0; i < comparison->fact_count; i++) {
        struct pak_diff_fact const *const fact = &comparison->facts[i];
        fputs("  ", out);
        if (fact->component)
            fprintf(out, "%s ", pak_safe_text(component_name(fact->component), 0));
        if (strcmp(fact->kind, "run") != 0)
            fprintf(out, "%s ", fact->kind);
        fputs(pak_safe_text(fact->key, 0), out);
        for (size_t run = 0; run < comparison->run_count; run++) {
            fprintf(out, "%s %c = ", run ? "," : ":", pak_diff_letter(run));
            print_value(fact->values[run], out);
        }
        fputc('\n', out);
    }
}

static void add_change(struct pak_table *table, struct pak_diff_figure const *base,
                       struct pak_diff_figure const *figure)
{
    bool const in_both = base->present && figure->present;
    if (in_both)
        pak_table_cell(table, "%+.6f", pak_seconds(figure->time - base->time));
    else
        pak_table_cell(table, "-");
    double const ratio = in_both && base->time > 0 ? (double)figure->time / (double)base->time : -1;
    if (ratio < 0)
        pak_table_cell(table, "-");
    else
        pak_table_cell(table, "%.*f", ratio < 1000 ? 3 : 0, ratio);
}

/* The name comes last, so that its length or alphabet cannot shift the figures. `path` is
 * PAK_NO_NODE for a sampled function. */
static void add_row(struct pak_table *table, struct pak_comparison const *comparison,
                    struct pak_diff_figure const *figures, int path, char const *name, FILE *out)
{
    char *letters = NULL;
    bool is_in_all = true;
    for (size_t run = 0; run < comparison->run_count; run++) {
        is_in_all &= figures[run].present ||
                     (path == PAK_NO_NODE && !pak_comparison_has_samples(comparison, run));
        if (figures[run].present)
            pak_append(&letters, "%s%c", letters ? ", " : "", pak_diff_letter(run));
        pak_table_seconds(table, figures[run].present ? pak_seconds(figures[run].time) : NAN);
        if (run == 0)
            continue;
        add_change(table, &figures[0], &figures[run]);
        bool const has_regressed =
            path != PAK_NO_NODE && pak_comparison_regressed(comparison, path, run);
        pak_table_cell(table, "%s", has_regressed ? "!" : "");
        if (has_regressed)
            pak_table_style(table, out, PAK_RED);
    }
    if (letters && !is_in_all)
        pak_table_cell(table, "%s  (only in %s)", name, letters);
    else
        pak_table_cell(table, "%s", name);
    free(letters);
}

static struct pak_table new_table(struct pak_comparison const *comparison, char const *last_title)
{
    struct pak_table table = {0};
    pak_table_column(&table, "A", TIME_WIDTH + 1);
    for (size_t run = 1; run < comparison->run_count; run++) {
        char const letter = pak_diff_letter(run);
        pak_table_column(&table, (char[]){letter, '\0'}, TIME_WIDTH);
        pak_table_column(&table, (char[]){letter, '-', 'A', '\0'}, TIME_WIDTH);
        pak_table_column(&table, (char[]){letter, '/', 'A', '\0'}, RATIO_WIDTH);
        pak_table_column(&table, "", 1);
    }
    pak_table_column(&table, last_title, 0);
    return table;
}

static void print_paths(struct pak_comparison const *comparison, FILE *out)
{
    struct pak_table table = new_table(comparison, "<call path");
    PAK_FOR_EACH_COMPONENT (component, &comparison->paths)
        for (int path = component; path != PAK_NO_NODE;
             path = pak_profile_next(&comparison->paths, path)) {
            struct pak_profile_node const *const node = &comparison->paths.nodes[path];
            char *const name =
                pak_format("%*s%s", 2 * (int)pak_min(node->depth, DEEPEST_INDENT), "",
                           node->depth == 0 ? component_name(node->name) : node->name);
            add_row(&table, comparison, pak_comparison_figures(comparison, path), path, name, out);
            free(name);
        }
    fprintf(out, "\nSeconds: %s. For a component, its elapsed time.\n",
            comparison->metric->description);
    pak_table_finish(&table, " ", out);
}

static void print_functions(struct pak_comparison const *comparison, enum pak_diff_time time,
                            bool lists_all, FILE *out)
{
    size_t const count = comparison->function_count;
    size_t const shown = lists_all || count < FUNCTIONS_SHOWN ? count : FUNCTIONS_SHOWN;
    struct pak_table table = new_table(comparison, "<function");
    for (size_t i = 0; i < shown; i++) {
        struct pak_diff_function const *const function = &comparison->functions[time][i];
        char const *const name =
            comparison->paths.components > 1
                ? pak_phrase("%s: %s", component_name(function->component), function->label)
                : function->label;
        add_row(&table, comparison, function->figures[time], PAK_NO_NODE, name, out);
    }
    fprintf(out, "\nSampled CPU seconds: %s time, %s. The largest change is first.\n",
            time == PAK_DIFF_SELF ? "self" : "total",
            comparison->metric->takes_slowest_rank ? "on the slowest rank" : "mean over the ranks");
    pak_table_finish(&table, " ", out);
    if (shown < count)
        fprintf(out, "and %zu more: see --functions\n", count - shown);
}

static void print_samples(struct pak_comparison const *comparison, bool lists_all, FILE *out)
{
    bool has_any = false;
    for (size_t run = 0; run < comparison->run_count; run++)
        has_any |= pak_comparison_has_samples(comparison, run);
    if (comparison->function_count > 0) {
        print_functions(comparison, PAK_DIFF_SELF, lists_all, out);
        print_functions(comparison, PAK_DIFF_TOTAL, lists_all, out);
    }
    char const *gap = "\n";
    for (size_t run = 0; has_any && run < comparison->run_count; run++) {
        struct pak_samples const *const samples = &comparison->inputs[run].samples;
        if (!pak_comparison_has_samples(comparison, run)) {
            fprintf(out, "%s%c has no samples to compare.\n", gap, pak_diff_letter(run));
            gap = "";
        }
        for (size_t i = 0; i < samples->note_count; i++, gap = "")
            fprintf(out, "%s%c: %s\n", gap, pak_diff_letter(run),
                    pak_safe_text(samples->notes[i], 0));
    }
}

void pak_comparison_print(struct pak_comparison const *comparison, bool lists_all, FILE *out)
{
    print_runs(comparison, out);
    print_facts(comparison, out);
    print_paths(comparison, out);
    print_samples(comparison, lists_all, out);
    if (comparison->fail_over < 0)
        return;
    size_t const count = pak_comparison_regressions(comparison);
    fprintf(out, "\n%zu regression%s%s: slower than A by over %g%% and over %g s.\n", count,
            pak_plural((int64_t)count), count ? " (!)" : "", comparison->fail_over,
            pak_seconds(comparison->noise));
}
