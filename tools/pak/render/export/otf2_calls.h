/* Maps MPI's collectives to OTF2's operations, with the data that each rank moves. */
#ifndef PAK_RENDER_EXPORT_OTF2_CALLS_H
#define PAK_RENDER_EXPORT_OTF2_CALLS_H

#include "model/mpi_traits.h"

#include <otf2/otf2.h>

/* A rank sends or receives the row's `bytes` not at all, once, or once for each peer. */
enum export_blocks { EXPORT_NO_BLOCK, EXPORT_ONE_BLOCK, EXPORT_BLOCK_EACH };

struct export_traffic {
    enum export_blocks sent;
    enum export_blocks received;
};

struct export_collective {
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
    struct export_traffic member;
    struct export_traffic root; /* if the role has one */
};

/* NULL if OTF2 has no such operation. */
struct export_collective const *export_collective_of(struct pak_row const *row);

#endif
