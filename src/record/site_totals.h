/* One thread's totals for each call site: a return address, and the MPI function called there.
 * Each MPI call is counted only here, and a function's totals are the sum over its sites.
 *
 * The lists only grow and a site never moves, so the helper thread and signal handlers walk them
 * without a lock. */
#ifndef PAK_RECORD_SITE_TOTALS_H
#define PAK_RECORD_SITE_TOTALS_H

#include "base/compiler.h"
#include "record/clock.h"

enum {
    PAK_MAX_MPI_FUNCTIONS = 320,
    PAK_MAX_SITES = 1024, /* with an address; each function may have one more without */
    PAK_SITE_BUCKET_BITS = 9
};

/* What a call touches lies in the first cache line. */
struct pak_site_totals {
    uintptr_t address; /* 0 for the function's calls past PAK_MAX_SITES */
    int function;
    uint32_t index; /* 0, 1, ... in order of first use */
    struct pak_site_totals *next_in_bucket;
    _Atomic uint64_t calls; /* finished ones */
    _Atomic pak_ticks_t ticks;
    _Atomic pak_ticks_t longest;
    _Atomic uint64_t bytes;
    _Atomic pak_ticks_t before; /* outside MPI, since the end of the thread's previous call */

    _Atomic pak_ticks_t between_polls; /* the same within a loop of polls, which `before` omits */
    atomic_bool computes;              /* the thread was found to compute between its polls */
    _Atomic uint64_t restarted_bytes;  /* of the persistent requests that it started */
    uint64_t base_fingerprint, written_fingerprint; /* the writer's own */
    struct pak_site_totals *older_of_function;
    _Atomic(struct pak_site_totals *) next; /* by index */
};

struct pak_function_sites {
    _Atomic(struct pak_site_totals *) newest;
    /* A persistent request's bytes count for the function that made it, but at no site of that. */
    _Atomic uint64_t restarted_bytes;
};

/* A zeroed struct has no sites. */
struct pak_site_table {
    struct pak_site_totals *buckets[1 << PAK_SITE_BUCKET_BITS];
    _Atomic(struct pak_site_totals *) first;
    struct pak_site_totals *last;
    struct pak_function_sites functions[PAK_MAX_MPI_FUNCTIONS];
};

#define PAK_FOR_EACH_SITE(site, table)                                                             \
    for (struct pak_site_totals * (site) = PAK_ACQUIRE((table)->first); (site);                    \
         (site) = PAK_ACQUIRE((site)->next))

PAK_INLINE struct pak_site_totals **pak_site_table_bucket(struct pak_site_table *table,
                                                          uintptr_t address)
{
    return &table->buckets[(uint32_t)address * UINT32_C(0x9E3779B1) >> (32 - PAK_SITE_BUCKET_BITS)];
}

/* The next two are for the owning thread. This one gives NULL for a site that it has not added. */
PAK_INLINE struct pak_site_totals *pak_site_table_find(struct pak_site_table *table,
                                                       uintptr_t address, int function)
{
    struct pak_site_totals *site = *pak_site_table_bucket(table, address);
    while (PAK_LIKELY(site) && PAK_UNLIKELY(site->address != address || site->function != function))
        site = site->next_in_bucket;
    return site;
}

/* Gives the function's site without an address if the table is full, and NULL without memory. */
PAK_COLD struct pak_site_totals *pak_site_table_add(struct pak_site_table *table, uintptr_t address,
                                                    int function);

struct pak_function_totals {
    uint64_t calls;
    pak_ticks_t ticks;
    pak_ticks_t longest;
    uint64_t bytes;
};

struct pak_function_totals pak_site_table_sum(struct pak_site_table *table, int function);

void pak_site_table_destroy(struct pak_site_table *table);

#endif
