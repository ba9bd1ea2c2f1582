/* Who sent how much to whom, as in the summary. In a big run a cell is a block of ranks. */
#include "render/html/data.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 128 };

void html_add_traffic(cJSON *document, struct html_source const *source)
{
    struct pak_snapshots const *const snapshots = source->snapshots;
    struct summary_traffic const *const traffic = &source->summary->traffic;
    int64_t ranks =
        snapshots->process_count ? snapshots->processes[snapshots->process_count - 1].rank + 1 : 1;
    for (size_t i = 0; i < traffic->rank_count; i++)
        ranks = pak_max(ranks, pak_max(traffic->ranks[i].from, traffic->ranks[i].to) + 1);
    int64_t const block = (ranks + MOST_BLOCKS - 1) / MOST_BLOCKS;
    int64_t const side = (ranks + block - 1) / block;
    double *const bytes = pak_allocate((size_t)(side * side), sizeof *bytes);
    double *const messages = pak_allocate((size_t)(side * side), sizeof *messages);
    for (size_t i = 0; i < traffic->rank_count; i++) {
        struct summary_flow const *const flow = &traffic->ranks[i];
        int64_t const cell = flow->from / block * side + flow->to / block;
        messages[cell] += (double)flow->messages;
        bytes[cell] += (double)flow->bytes;
    }
    cJSON *const object = json_add_object(document, "traffic");
    json_add_count(object, "ranks", ranks);
    json_add_count(object, "block", block);
    json_add(object, "bytes", cJSON_CreateDoubleArray(bytes, (int)(side * side)));
    json_add(object, "messages", cJSON_CreateDoubleArray(messages, (int)(side * side)));
    free(messages);
    free(bytes);
}
