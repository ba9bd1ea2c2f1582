/* The wait-for graph for Graphviz. */
#include "analysis/hang/drawing.h"
#include "render/hang.h"
#include "util/memory.h"

#include <stdlib.h>

/* Graphviz reads backslashes and HTML entities in any label. */
static void print_label(FILE *out, char const *text)
{
    fputs("label=\"", out);
    for (char const *at = text; *at; at++) {
        if (*at == '\n')
            fputs("\\n", out);
        else if (*at == '&')
            fputs("&amp;", out);
        else
            fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
    fputc('"', out);
}

static void print_box(FILE *out, struct hang_box const *box, size_t index)
{
    fprintf(out, "  n%zu [", index);
    print_label(out, box->label);
    if (box->is_culprit)
        fputs(", color=\"#b2182b\", fillcolor=\"#fddbc7\", penwidth=2", out);
    fputs("];\n", out);
}

static void print_arrow(FILE *out, struct hang_arrow const *arrow)
{
    fprintf(out, "  n%zu -> n%zu [style=%s%s];\n", arrow->from, arrow->to,
            arrow->is_choice ? "dashed" : "solid",
            arrow->is_on_cycle ? ", color=\"#b2182b\", penwidth=2" : "");
}

void hang_render_dot(FILE *out, struct hang_answer const *answer)
{
    struct hang_drawing drawing = hang_draw(&answer->diagnosis, &answer->groups);
    char *const title = pak_format("%s: %.*s", hang_verdict_name(answer->diagnosis.verdict),
                                   (int)strcspn(answer->reason, "\n"), answer->reason);

    fputs("digraph hang {\n  graph [labelloc=t, fontname=Helvetica, ", out);
    print_label(out, title);
    fputs("];\n  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f4f4f4\", "
          "fontname=Helvetica, fontsize=11];\n",
          out);
    for (size_t i = 0; i < drawing.box_count; i++)
        print_box(out, &drawing.boxes[i], i);
    for (size_t i = 0; i < drawing.arrow_count; i++)
        print_arrow(out, &drawing.arrows[i]);
    if (drawing.has_unknown)
        fprintf(out, "  n%zu [label=\"not known\", style=\"rounded,dotted\"];\n",
                drawing.box_count);
    fputs("}\n", out);

    free(title);
    hang_drawing_free(&drawing);
}
