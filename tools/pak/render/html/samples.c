/* The sampled call paths of the folded export, for the flame graph. */
#include "analysis/timeline/call_tree.h"
#include "render/html/data.h"
#include "util/memory.h"

#include <stdlib.h>

/* A path with less of all samples stays within its caller. */
static double const least_share = 0.0002;

struct gathering {
    struct pak_samples samples;
    struct call_tree tree;
};

static void add_process(void *context, struct pak_process const *process)
{
    struct gathering *const gathering = context;
    pak_samples_add(&gathering->samples, process);
    call_tree_add_samples(&gathering->tree, process->component, &gathering->samples.latest);
}

static void add_paths(cJSON *list, struct gathering const *gathering)
{
    struct pak_profile const *const paths = &gathering->tree.paths;
    double all = 0;
    PAK_FOR_EACH_COMPONENT (root, paths)
        all += paths->nodes[root].stats.inclusive_sum;
    int *const positions = pak_allocate((size_t)paths->count, sizeof *positions);
    for (int i = 0, count = 0; i < paths->count; i++) {
        struct pak_profile_node const *const node = &paths->nodes[i];
        bool const is_root = node->depth == 0;
        positions[i] = PAK_NO_NODE;
        if (node->stats.inclusive_sum < least_share * all ||
            (!is_root && positions[node->parent] == PAK_NO_NODE))
            continue;
        positions[i] = count++;
        cJSON *const path = json_add_object(list, NULL);
        json_add_text(path, "name", call_tree_label(&gathering->tree, &gathering->samples, i));
        json_add_count(path, "parent", is_root ? PAK_NO_NUMBER : positions[node->parent]);
        json_add_number(path, "total", node->stats.inclusive_sum / PAK_SECOND);
        json_add_number(path, "self", node->stats.exclusive_sum / PAK_SECOND);
    }
    free(positions);
}

void html_add_samples(cJSON *document, struct html_source const *source)
{
    cJSON *const list = json_add_array(document, "sampled_paths");
    if (source->summary->samples.component_count == 0)
        return;
    struct gathering gathering = {0};
    struct pak_snapshots snapshots;
    pak_processes_visit(&snapshots, source->run, PAK_READ_SAMPLES | PAK_READ_TAIL, add_process,
                        &gathering);
    pak_samples_finish(&gathering.samples);
    add_paths(list, &gathering);
    pak_snapshots_free(&snapshots);
    call_tree_free(&gathering.tree);
    pak_samples_free(&gathering.samples);
}
