#include "analysis/diff/comparison.h"

#include "record/component.h"
#include "util/memory.h"
#include "util/terminal.h"

enum { TIME_WIDTH = 13, RATIO_WIDTH = 7, DEEPEST_INDENT = 30, LONGEST_VALUE = 200 };

static double seconds(pak_ns_t time)
{
    return (double)time / PAK_SECOND;
}

static void print_runs(struct pak_comparison const *comparison, FILE *out)
{
    for (size_t run = 0; run < comparison->run_count; run++) {
        struct pak_diff_input const *const input = &comparison->inputs[run];
        fprintf(out, "%c: ", pak_diff_letter(run));
        pak_print_text(out, input->path, 0);
        fputc('\n', out);
        for (size_t i = 0; i < input->caveat_count; i++)
            fprintf(out, "   %spartial:%s %s\n", pak_style(out, PAK_YELLOW),
                    pak_style(out, PAK_PLAIN), input->caveats[i]);
    }
}

static void print_value(cJSON const *value, FILE *out)
{
    bool const is_json = value && !cJSON_IsString(value);
    char *const json = is_json ? cJSON_PrintUnformatted(value) : NULL;
    if (is_json && !json)
        pak_out_of_memory();
    char const *const text = json ? json : cJSON_GetStringValue(value);
    pak_print_text(out, !text ? "-" : *text ? text : "\"\"", LONGEST_VALUE);
    cJSON_free(json);
}

static void print_component_name(char const *name, FILE *out)
{
    pak_print_text(out, *name ? name : PAK_UNNAMED_COMPONENT, 0);
}

static void print_facts(struct pak_comparison const *comparison, FILE *out)
{
    if (comparison->fact_count > 0)
        fputs("\nWhat differs:\n", out);
    for (size_t i = 0; i < comparison->fact_count; i++) {
        struct pak_diff_fact const *const fact = &comparison->facts[i];
        fputs("  ", out);
        if (fact->component) {
            print_component_name(fact->component, out);
            fputc(' ', out);
        }
        if (strcmp(fact->kind, "run") != 0)
            fprintf(out, "%s ", fact->kind);
        pak_print_text(out, fact->key, 0);
        for (size_t run = 0; run < comparison->run_count; run++) {
            fprintf(out, "%s %c = ", run ? "," : ":", pak_diff_letter(run));
            print_value(fact->values[run], out);
        }
        fputc('\n', out);
    }
}

static void print_time(struct pak_diff_figure const *figure, FILE *out)
{
    if (figure->present)
        fprintf(out, " %*.6f", TIME_WIDTH, seconds(figure->time));
    else
        fprintf(out, " %*s", TIME_WIDTH, "-");
}

static void print_change(struct pak_diff_figure const *base, struct pak_diff_figure const *figure,
                         FILE *out)
{
    bool const in_both = base->present && figure->present;
    if (in_both)
        fprintf(out, " %+*.6f", TIME_WIDTH, seconds(figure->time - base->time));
    else
        fprintf(out, " %*s", TIME_WIDTH, "-");
    double const ratio = in_both && base->time > 0 ? (double)figure->time / (double)base->time : -1;
    if (ratio < 0)
        fprintf(out, " %*s", RATIO_WIDTH, "-");
    else
        fprintf(out, " %*.*f", RATIO_WIDTH, ratio < 1000 ? 3 : 0, ratio);
}

static void print_presence(struct pak_comparison const *comparison, int path, FILE *out)
{
    char letters[PAK_DIFF_MAX_RUNS];
    size_t count = 0;
    for (size_t run = 0; run < comparison->run_count; run++)
        if (pak_comparison_figures(comparison, path)[run].present)
            letters[count++] = pak_diff_letter(run);
    if (count == comparison->run_count)
        return;
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%c", i ? ", " : "  (only in ", letters[i]);
    fputc(')', out);
}

/* The name comes last, so that no length or script of it can shift the figures. */
static void print_path(struct pak_comparison const *comparison, int path, FILE *out)
{
    struct pak_profile_node const *const node = &comparison->paths.nodes[path];
    struct pak_diff_figure const *const figures = pak_comparison_figures(comparison, path);
    print_time(&figures[0], out);
    for (size_t run = 1; run < comparison->run_count; run++) {
        print_time(&figures[run], out);
        print_change(&figures[0], &figures[run], out);
        if (pak_comparison_regressed(comparison, path, run))
            fprintf(out, " %s!%s", pak_style(out, PAK_RED), pak_style(out, PAK_PLAIN));
        else
            fputs("  ", out);
    }
    fprintf(out, " %*s", 2 * (node->depth < DEEPEST_INDENT ? node->depth : DEEPEST_INDENT), "");
    if (node->depth == 0)
        print_component_name(node->name, out);
    else
        pak_print_text(out, node->name, 0);
    print_presence(comparison, path, out);
    fputc('\n', out);
}

static void print_table(struct pak_comparison const *comparison, FILE *out)
{
    fprintf(out, "\nSeconds: %s. For a component, its elapsed time.\n %*c",
            comparison->metric->description, TIME_WIDTH, 'A');
    for (size_t run = 1; run < comparison->run_count; run++) {
        char const letter = pak_diff_letter(run);
        fprintf(out, " %*c %*c-A %*c/A  ", TIME_WIDTH, letter, TIME_WIDTH - 2, letter,
                RATIO_WIDTH - 2, letter);
    }
    fputs(" call path\n", out);
    PAK_FOR_EACH_COMPONENT (component, &comparison->paths)
        for (int path = component; path != PAK_NO_NODE;
             path = pak_profile_next(&comparison->paths, path))
            print_path(comparison, path, out);
}

void pak_comparison_print(struct pak_comparison const *comparison, FILE *out)
{
    print_runs(comparison, out);
    print_facts(comparison, out);
    print_table(comparison, out);
    if (comparison->fail_over < 0)
        return;
    size_t const count = pak_comparison_regressions(comparison);
    fprintf(out, "\n%zu regression%s%s: slower than A by over %g%% and over %g s.\n", count,
            count == 1 ? "" : "s", count ? " (!)" : "", comparison->fail_over,
            seconds(comparison->noise));
}
