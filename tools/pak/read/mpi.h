/* The totals that only a preloaded run has; doc/formats.md gives the meanings. Absent values
 * are as in comments.h. */
#ifndef PAK_READ_MPI_H
#define PAK_READ_MPI_H

#include "format/mpi_text.h"
#include "read/row.h"
#include "util/ranks.h"

/* "name/number" or "name", such as a collective with its root. */
struct pak_read_item {
    char const *name;
    int64_t number;
};

/* The array is pooled, so equal lists share it. */
struct pak_item_list {
    struct pak_read_item const *items;
    size_t count;
};

struct pak_read_function { /* mpi.N */
    int64_t number;
    char const *name;
    int64_t thread;
    int64_t calls;
    pak_ns_t seconds;
    pak_ns_t longest;
    int64_t bytes;
};

struct pak_read_site {
    int64_t number;
    char const *name;
    int64_t address; /* absent for the calls past the thread's limit of sites */
    int64_t thread;
    int64_t calls;
    pak_ns_t seconds;
    int64_t bytes;
    pak_ns_t before;
    pak_ns_t between_polls; /* these two are absent for most sites */
    int64_t computes;
};

struct pak_read_peer {
    int64_t number;
    int64_t rank;
    int64_t sent;
    int64_t sent_bytes;
    int64_t received;
    int64_t received_bytes;
    int64_t sent_sum;
    int64_t received_sum;
    int64_t last_comm;
    int64_t last_tag;
};

struct pak_read_comm {
    int64_t number;
    int64_t id;
    int64_t kind; /* an enum pak_comm_kind */
    int64_t size;
    int64_t rank;
    int64_t remote_size;
    struct pak_rank_list members;
    struct pak_rank_list remote_members;
    int64_t freed;
    int64_t collectives;
    struct pak_item_list recent;
    struct pak_item_list recent_bytes;
    int64_t site;
    char const *name;
    struct pak_item_list locks;
};

struct pak_read_module {
    int64_t number;
    char const *path;
    int64_t base;
    int64_t begin;
    int64_t end;
    char const *build_id;
};

/* Whether the module that holds an address, which may be NULL, gives it an offset in a binary. */
static inline bool pak_module_places(struct pak_read_module const *module, int64_t address)
{
    return module && module->path[0] && module->base <= address;
}

/* False if the text is no such list. */
bool pak_parse_item_list(char const *text, struct pak_item_list *list, struct pak_pool *pool);

#endif
