/* Who sent how much to whom, from the ranks' totals. In a big run a cell is a block of ranks. */
#include "render/html/data.h"
#include "util/memory.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 128 };

static int64_t highest_rank(struct pak_snapshots const *snapshots)
{
    int64_t highest = 0;
    for (size_t i = 0; i < snapshots->count; i++) {
        if (!snapshots->ranks[i].readable)
            continue;
        struct pak_comments const *const comments = &snapshots->ranks[i].comments;
        if (comments->header.world_rank > highest)
            highest = comments->header.world_rank;
        for (size_t k = 0; k < comments->totals.peer_count; k++)
            if (comments->totals.peers[k].rank > highest)
                highest = comments->totals.peers[k].rank;
    }
    return highest < INT32_MAX ? highest : INT32_MAX;
}

void html_add_traffic(cJSON *document, struct pak_snapshots const *snapshots)
{
    int64_t const ranks = highest_rank(snapshots) + 1;
    int64_t const block = (ranks + MOST_BLOCKS - 1) / MOST_BLOCKS;
    int64_t const side = (ranks + block - 1) / block;
    double *const bytes = pak_allocate((size_t)(side * side), sizeof *bytes);
    double *const messages = pak_allocate((size_t)(side * side), sizeof *messages);
    for (size_t i = 0; i < snapshots->count; i++) {
        struct pak_comments const *const comments = &snapshots->ranks[i].comments;
        int64_t const sender = comments->header.world_rank;
        if (!snapshots->ranks[i].readable || sender < 0 || sender >= ranks)
            continue;
        for (size_t k = 0; k < comments->totals.peer_count; k++) {
            struct pak_read_peer const *const peer = &comments->totals.peers[k];
            if (peer->rank < 0 || peer->rank >= ranks || peer->sent <= 0)
                continue;
            int64_t const cell = sender / block * side + peer->rank / block;
            messages[cell] += (double)peer->sent;
            bytes[cell] += peer->sent_bytes > 0 ? (double)peer->sent_bytes : 0;
        }
    }
    cJSON *const object = json_add_object(document, "traffic");
    json_add_count(object, "ranks", ranks);
    json_add_count(object, "block", block);
    json_add(object, "bytes", cJSON_CreateDoubleArray(bytes, (int)(side * side)));
    json_add(object, "messages", cJSON_CreateDoubleArray(messages, (int)(side * side)));
    free(messages);
    free(bytes);
}
