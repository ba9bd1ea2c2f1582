#include "record/site_totals.h"

#include "base/memory.h"

struct pak_site_totals *pak_site_table_add(struct pak_site_table *table, uintptr_t address,
                                           int function)
{
    uint32_t const index = table->last ? table->last->index + 1 : 0;
    struct pak_function_sites *const of_function = &table->functions[function];
    struct pak_site_totals *const newest = PAK_GET(of_function->newest);
    if (index >= PAK_MAX_SITES) {
        if (newest && newest->address == 0)
            return newest;
        address = 0;
    }
    struct pak_site_totals *const site = pak_allocate_lines(sizeof *site);
    if (!site)
        return NULL;
    struct pak_site_totals **const bucket = pak_site_table_bucket(table, address);
    site->address = address;
    site->function = function;
    site->index = index;
    site->next_in_bucket = *bucket;
    site->older_of_function = newest;
    *bucket = site;
    PAK_PUBLISH(of_function->newest, site);
    PAK_PUBLISH(*(table->last ? &table->last->next : &table->first), site);
    table->last = site;
    return site;
}

struct pak_function_totals pak_site_table_sum(struct pak_site_table *table, int function)
{
    struct pak_function_sites *const sites = &table->functions[function];
    struct pak_function_totals sum = {.bytes = PAK_GET(sites->restarted_bytes)};
    for (struct pak_site_totals *site = PAK_ACQUIRE(sites->newest); site;
         site = site->older_of_function) {
        pak_ticks_t const longest = PAK_GET(site->longest);
        sum.calls += PAK_GET(site->calls);
        sum.ticks += PAK_GET(site->ticks);
        sum.longest = longest > sum.longest ? longest : sum.longest;
        sum.bytes += PAK_GET(site->bytes);
    }
    return sum;
}

void pak_site_table_destroy(struct pak_site_table *table)
{
    for (struct pak_site_totals *site = PAK_GET(table->first), *next; site; site = next) {
        next = PAK_GET(site->next);
        pak_free(site);
    }
}
