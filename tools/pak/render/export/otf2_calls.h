/* What OTF2 calls the collectives. */
#ifndef PAK_RENDER_EXPORT_OTF2_CALLS_H
#define PAK_RENDER_EXPORT_OTF2_CALLS_H

#include <otf2/otf2.h>

/* How many of the row's `bytes` a rank sends or receives. */
enum export_blocks { EXPORT_NO_BLOCK, EXPORT_ONE_BLOCK, EXPORT_BLOCK_EACH };

struct export_traffic {
    enum export_blocks sent;
    enum export_blocks received;
};

struct export_collective {
    char const *name;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
    struct export_traffic member;
    struct export_traffic root; /* if the role has one */
};

/* By the name of any form of the function; NULL if OTF2 has no such operation. */
struct export_collective const *export_collective_named(char const *function);

#endif
