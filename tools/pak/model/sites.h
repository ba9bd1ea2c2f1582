/* The call sites of a run. Each rank has a binary at another address, so a site is the same on two
 * ranks if the MPI function, the binary and the offset in it are. Sites are numbered 0, 1, ... as
 * they appear, and their names are looked up only on request, since that reads debug information.
 */
#ifndef PAK_MODEL_SITES_H
#define PAK_MODEL_SITES_H

#include "model/binary.h"
#include "read/comments.h"

/* The texts come from files: escape them for output. */
struct pak_call_site {
    char const *function; /* "MPI_Barrier" */
    /* NULL for the calls of that function whose place is unknown: those past a thread's limit of
     * sites, and those from code that lies in no binary. */
    struct pak_location const *location;
    char const *place;  /* "main (model.c:16)", "model+0x1a2b" or "other places" */
    char const *phrase; /* "MPI_Barrier in main (model.c:16)" */
    /* A compiler may make several calls of one in the source. They all have the number of the one
     * that was described first here. */
    size_t original;
};

struct pak_sites;

struct pak_sites *pak_sites_new(void);
void pak_sites_free(struct pak_sites *sites);

/* `totals` are those that hold the site. Their pool must outlast `sites`. */
size_t pak_sites_number(struct pak_sites *sites, struct pak_read_totals const *totals,
                        struct pak_read_site const *site);

/* Does the same for the `name` and `site` of a row. The name must be in that pool. */
size_t pak_sites_number_call(struct pak_sites *sites, struct pak_read_totals const *totals,
                             char const *function, int64_t address);

/* By how many seconds a rank's sites are older than its other totals. */
double pak_sites_age(struct pak_read_totals const *totals);

size_t pak_sites_count(struct pak_sites const *sites);

/* Gives the MPI function alone, which needs no look-up. */
char const *pak_sites_function(struct pak_sites const *sites, size_t number);

/* The result lasts until `sites` is freed. */
struct pak_call_site const *pak_sites_describe(struct pak_sites *sites, size_t number);

#endif
