/* One rank's samples as call paths of functions, where its file has them by instruction.
 *
 *     _start > __libc_start_main > main > MPI_Send (pak's) > route > PMPI_Send > opal_progress
 *
 * becomes main > MPI_Send. An inlined function is a step of its own, unless it is from a standard
 * header. All that runs within MPI, pak or OpenMP's runtime counts to it, until it calls the model
 * back. The system's frames that start a process or thread are left out. */
#ifndef PAK_MODEL_SAMPLE_TREE_H
#define PAK_MODEL_SAMPLE_TREE_H

#include "model/sampled_functions.h"
#include "model/symbols.h"

enum { PAK_NO_PATH_ABOVE = -1 };

struct pak_sampled_path {
    int64_t parent; /* an earlier path, or PAK_NO_PATH_ABOVE */
    size_t function;
    bool is_recursive; /* a path above has the same function, and so has counted this time */
    pak_ns_t self;
    pak_ns_t total; /* may be 0 */
};

struct pak_sample_tree {
    struct pak_sampled_path *paths; /* to be freed */
    size_t count;
};

/* The totals need PAK_READ_SAMPLES. Adds the functions that are new. */
struct pak_sample_tree pak_sample_tree_build(struct pak_read_totals const *totals,
                                             struct pak_symbols *symbols,
                                             struct pak_sampled_functions *functions);

#endif
