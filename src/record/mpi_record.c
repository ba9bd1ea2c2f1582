#include "record/mpi_record.h"

#include "base/memory.h"

#define FREE_LIST(newest)                                                                          \
    for (__typeof__(newest) node = (newest), older; node; node = older) {                          \
        older = node->older;                                                                       \
        pak_free(node);                                                                            \
    }

struct pak_peer_totals *pak_mpi_totals_add_peer(struct pak_mpi_totals *totals, int rank)
{
    struct pak_peer_totals **const bucket = pak_mpi_totals_bucket(totals, rank);
    struct pak_peer_totals *const peer =
        totals->peer_count < PAK_MAX_PEERS ? pak_allocate_zeroed(1, sizeof *peer) : NULL;
    if (!peer)
        return NULL;
    peer->rank = rank;
    atomic_init(&peer->last_tag, PAK_NOT_GIVEN);
    atomic_init(&peer->last_comm, PAK_NOT_GIVEN);
    peer->next_in_bucket = *bucket;
    peer->older = PAK_GET(totals->newest_peer);
    *bucket = peer;
    totals->peer_count++;
    PAK_PUBLISH(totals->newest_peer, peer);
    return peer;
}

void pak_mpi_totals_delete(struct pak_mpi_totals *totals)
{
    if (!totals)
        return;
    FREE_LIST(PAK_GET(totals->newest_peer))
    pak_site_table_destroy(&totals->sites);
    pak_free(totals->scratch.memory);
    pak_free(totals);
}

void pak_mpi_record_delete(struct pak_mpi_record *record)
{
    if (!record)
        return;
    FREE_LIST(PAK_GET(record->newest_comm))
    FREE_LIST(PAK_GET(record->newest_module))
    pak_open_events_destroy(&record->requests);
    pak_free(record);
}
