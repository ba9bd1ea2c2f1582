/* Brendan Gregg's folded stacks: a line "main;solve 250000" for each call path, with its own time
 * in microseconds, summed over the ranks. */
#include "render/export/formats.h"
#include "render/export/profile.h"

#include "util/memory.h"
#include "util/message.h"
#include "util/terminal.h"
#include "util/text.h"

#include <stdlib.h>

/* Whether the run has samples is known only after its last rank, so both trees are gathered. */
struct writer {
    struct export_profile profile;
    struct call_tree sampled;
    FILE *out;
    size_t lines;
};

/* A semicolon would end the name. So would the blank in "step 1", as flamegraph.pl takes that
 * number for the first of two counts. */
static char const *folded_name(char const *name)
{
    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    for (char const *at = pak_safe_text(name, 0); *at; at++)
        if (*at == ';' || (*at == ' ' && at[1 + strspn(at + 1, "0123456789.")] == '\0'))
            fprintf(out, "\\x%02X", (unsigned char)*at);
        else
            fputc(*at, out);
    return pak_text_end_as_phrase(&stream);
}

static void print_component(struct writer *writer, struct call_tree const *tree, int root)
{
    struct pak_profile_node const *const nodes = tree->paths.nodes;
    char const **const stack = pak_allocate((size_t)tree->paths.count, sizeof(char const *));
    int const first = pak_is_named(nodes[root].name) ? 0 : 1;
    for (int node = root; node != PAK_NO_NODE; node = pak_profile_next(&tree->paths, node)) {
        int const depth = nodes[node].depth;
        stack[depth] = folded_name(call_tree_label(tree, &writer->profile.samples, node));
        double const microseconds = round(nodes[node].stats.exclusive_sum / PAK_MICROSECOND);
        if (microseconds == 0)
            continue;
        for (int i = first; i <= depth; i++)
            fprintf(writer->out, "%s%c", stack[i], i < depth ? ';' : ' ');
        fprintf(writer->out, "%.0f\n", microseconds);
        writer->lines++;
    }
    free(stack);
}

static void add_process(void *context, struct pak_process const *process)
{
    struct writer *const writer = context;
    if (export_profile_add(&writer->profile, process))
        call_tree_add_samples(&writer->sampled, process->component,
                              &writer->profile.samples.latest);
}

static bool finish(struct writer *writer)
{
    export_profile_finish(&writer->profile);
    bool const has_window = timeline_has_window(writer->profile.selection);
    bool const has_samples = writer->sampled.paths.count > 0;
    struct call_tree const *const tree = has_samples ? &writer->sampled : &writer->profile.tree;
    PAK_FOR_EACH_COMPONENT (root, &tree->paths)
        if (has_samples || call_tree_is_component(tree, root))
            print_component(writer, tree, root);
    if (writer->lines == 0)
        pak_message("%s", has_window ? "no timers in that time"
                                     : "no samples or timers; `pak run --sample` takes samples");
    else if (!has_samples)
        pak_message("these stacks are the timers%s", has_window ? "" : ", as there are no samples");
    return writer->lines > 0;
}

static bool write_folded(struct timeline_selection const *selection,
                         struct export_destination const *destination)
{
    struct writer writer = {.profile.selection = selection, .out = destination->out};
    bool const is_written =
        export_profile_visit(selection, add_process, &writer) && finish(&writer);
    export_profile_free(&writer.profile);
    call_tree_free(&writer.sampled);
    return is_written;
}

struct pak_export_format const pak_format_folded = {
    .name = "folded",
    .from_totals = true,
    .write = write_folded,
};
