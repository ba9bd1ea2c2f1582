/* The folded stacks that `pak hang` prints for each group, as one tree with the outermost frames at
 * the root. The groups come culprits first, and so do the branches. */
#include "analysis/hang/explain_stack.h"
#include "analysis/hang/phrase.h"
#include "render/hang_stacks.h"
#include "render/html/data.h"
#include "util/memory.h"
#include "util/ranks.h"
#include "util/text.h"

#include <stdlib.h>

enum { MOST_NODES = 2000, MOST_CULPRITS = 4, MOST_RANGES = 6 };

struct node {
    struct hang_group const *latest; /* to pass through, as it may with several threads */
    int *ranks;
    size_t count;
    bool is_culprit, is_end;
};

struct tree {
    struct pak_numbering numbering; /* by phrase and parent */
    struct node *nodes;
};

static int64_t pass_through(struct tree *tree, int64_t parent, char const *text,
                            struct hang_group const *group)
{
    size_t number = 0;
    if (pak_number(&tree->numbering, &(struct pak_key){{text}, {parent}}, &number))
        tree->nodes = pak_grow(tree->nodes, number, sizeof *tree->nodes);
    struct node *const node = &tree->nodes[number];
    for (size_t i = 0; node->latest != group && i < group->count; i++)
        *PAK_APPEND(node->ranks, node->count) = group->world_ranks[i];
    node->latest = group;
    node->is_culprit |= group->members->is_culprit;
    return (int64_t)number;
}

/* "busy", "waits in MPI_Recv" or "fault: a division by zero" */
static char const *ending_of(struct hang_thread const *thread, size_t ranks)
{
    char const *const state = hang_thread_state(thread);
    if (hang_fault_text(thread)[0])
        return pak_phrase("%s: %s", state, hang_fault_text(thread));
    char const *const call = thread->call ? hang_name(thread->call->name.text)
                             : thread->activity != HANG_BUSY || ranks == 1 ? hang_call_text(thread)
                                                                           : "";
    return pak_phrase("%s%s%s", state, call[0] ? " in " : "", call);
}

static void add_thread(struct tree *tree, struct hang_group const *group,
                       struct hang_thread const *thread)
{
    size_t count = 0;
    char const **const texts =
        hang_list_frames(thread, hang_first_frame(thread, group->count), &count);
    int64_t node = PAK_NO_NUMBER;
    while (count-- > 0)
        node = pass_through(tree, node, texts[count], group);
    node = pass_through(tree, node, ending_of(thread, group->count), group);
    tree->nodes[node].is_end = true;
    free(texts);
}

static void add_culprit(cJSON *list, struct hang_group const *group, struct hang_thread const *lead)
{
    size_t const first = hang_first_frame(lead, group->count);
    if (first >= lead->stack.count)
        return;
    struct pak_location const *const place = lead->stack.frames[first].place;
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(
        object, "ranks",
        hang_world_ranks(group->members->rank->component, group->world_ranks, group->count, false));
    json_add_text(object, "function", hang_function_name(place));
    json_add_text(object, "file", place->line >= 0 ? place->file : place->where);
    json_add_count(object, "line", place->line);
    json_add_text(object, "ending", ending_of(lead, group->count));
}

static void add_nodes(cJSON *list, struct tree *tree)
{
    for (size_t i = 0; i < tree->numbering.count; i++) {
        struct node const *const node = &tree->nodes[i];
        cJSON *const object = json_add_object(list, NULL);
        json_add_text(object, "text", tree->numbering.keys[i].texts[0]);
        json_add_count(object, "parent", tree->numbering.keys[i].numbers[0]);
        json_add_count(object, "count", (int64_t)node->count);
        json_add_text(object, "ranks", pak_ranks_phrase(node->ranks, node->count, MOST_RANGES));
        json_add_count(object, "rank", node->ranks[0]);
        json_add_flag(object, "culprit", node->is_culprit);
        json_add_flag(object, "end", node->is_end);
        free(node->ranks);
    }
    free(tree->nodes);
    pak_numbering_free(&tree->numbering);
}

void html_add_stacks(cJSON *document, struct hang_groups const *groups)
{
    cJSON *const object = json_add_object(document, "stacks");
    cJSON *const culprits = json_add_array(object, "culprits");
    struct tree tree = {0};
    size_t without_stack = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < groups->count; i++) {
        struct hang_group const *const group = &groups->items[i];
        struct hang_threads const *const threads = &group->members->threads;
        struct hang_thread const *const lead = hang_lead_thread(threads);
        if (!lead || tree.numbering.count >= MOST_NODES) {
            *(lead ? &left_out : &without_stack) += group->count;
            continue;
        }
        if (group->members->is_culprit && cJSON_GetArraySize(culprits) < MOST_CULPRITS)
            add_culprit(culprits, group, lead);
        for (size_t k = 0; k < threads->count && hang_thread_is_telling(&threads->items[k]); k++)
            add_thread(&tree, group, &threads->items[k]);
    }
    add_nodes(json_add_array(object, "nodes"), &tree);
    json_add_count(object, "without_stack", (int64_t)without_stack);
    json_add_count(object, "left_out", (int64_t)left_out);
}
