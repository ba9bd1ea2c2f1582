/* What it takes to turn MPI operations into edges of the graph. */
#ifndef PAK_ANALYSIS_HANG_LINKER_H
#define PAK_ANALYSIS_HANG_LINKER_H

#include "analysis/hang/collectives.h"
#include "analysis/hang/graph.h"
#include "analysis/hang/messages.h"

struct hang_linker {
    struct hang_graph *graph;
    struct hang_job const *job;
    struct hang_waits const *waits;
    struct hang_messages messages;
    struct pak_comms comms;
    struct hang_comm_nodes *comm_nodes; /* by communicator */
    size_t anybody;                     /* a node that any rank releases, and that blames none */
};

#endif
