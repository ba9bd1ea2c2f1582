#include "model/sites.h"

#include "model/symbols.h"
#include "util/memory.h"
#include "util/numbering.h"
#include "util/numbers.h"

#include <stdlib.h>

/* A site as the first rank that has it shows it. */
struct entry {
    struct pak_read_module module;
    int64_t address; /* PAK_NO_NUMBER if its place is unknown */
    struct pak_call_site *description;
};

struct pak_sites {
    struct pak_numbering index; /* numbers the entries */
    struct entry *entries;
    struct pak_numbering lines; /* numbers the originals */
    size_t *originals;
    struct pak_symbols *symbols;
    struct pak_pool pool;
};

struct pak_sites *pak_sites_new(void)
{
    struct pak_sites *const sites = pak_allocate(1, sizeof *sites);
    sites->symbols = pak_symbols_new();
    return sites;
}

size_t pak_sites_number_call(struct pak_sites *sites, struct pak_read_totals const *totals,
                             char const *function, int64_t address)
{
    struct pak_read_module const *const module = pak_totals_module(totals, address);
    bool const has_place = pak_module_places(module, address);
    struct pak_key key = {.texts = {function}};
    if (has_place) {
        /* An ensemble's members may each have their own copy of one binary. */
        key.texts[1] = module->build_id[0] ? module->build_id : module->path;
        key.numbers[0] = address - module->base;
    }
    size_t number = 0;
    if (pak_number(&sites->index, &key, &number)) {
        sites->entries = pak_grow(sites->entries, number, sizeof *sites->entries);
        sites->entries[number] = has_place ? (struct entry){*module, address, NULL}
                                           : (struct entry){.address = PAK_NO_NUMBER};
    }
    return number;
}

size_t pak_sites_number(struct pak_sites *sites, struct pak_read_totals const *totals,
                        struct pak_read_site const *site)
{
    return pak_sites_number_call(sites, totals, site->name, site->address);
}

double pak_sites_age(struct pak_read_totals const *totals)
{
    pak_ns_t const age = pak_bounded(totals->updated) - pak_bounded(totals->sites_updated);
    return totals->sites_updated == PAK_NO_TIME ? 0 : pak_seconds(pak_max(age, 0));
}

size_t pak_sites_count(struct pak_sites const *sites)
{
    return sites->index.count;
}

char const *pak_sites_function(struct pak_sites const *sites, size_t number)
{
    return sites->index.keys[number].texts[0];
}

static size_t find_original(struct pak_sites *sites, struct pak_call_site const *site,
                            size_t number)
{
    struct pak_location const *const location = site->location;
    if (!location || location->line <= 0)
        return number;
    struct pak_key const key = {{site->function, location->file, location->name}, {location->line}};
    size_t line = 0;
    if (pak_number(&sites->lines, &key, &line)) {
        sites->originals = pak_grow(sites->originals, line, sizeof *sites->originals);
        sites->originals[line] = number;
    }
    return sites->originals[line];
}

/* C++'s parameters would fill a line, and the place tells overloads apart. */
static char const *place_of(struct pak_location const *location, struct pak_pool *pool)
{
    if (!location)
        return "other places";
    return location->name[0]
               ? pak_pool_take(pool, pak_format("%s (%s)", location->name, location->where))
               : location->text;
}

struct pak_call_site const *pak_sites_describe(struct pak_sites *sites, size_t number)
{
    struct entry *const entry = &sites->entries[number];
    if (entry->description)
        return entry->description;
    struct pak_call_site *const site = entry->description = pak_allocate(1, sizeof *site);
    site->function = pak_sites_function(sites, number);
    site->location = pak_symbols_locate_in(sites->symbols, &entry->module, entry->address);
    site->place = place_of(site->location, &sites->pool);
    site->phrase = pak_pool_take(&sites->pool, pak_format("%s in %s", site->function, site->place));
    site->original = find_original(sites, site, number);
    return site;
}

void pak_sites_free(struct pak_sites *sites)
{
    if (!sites)
        return;
    for (size_t i = 0; i < sites->index.count; i++)
        free(sites->entries[i].description);
    free(sites->entries);
    free(sites->originals);
    pak_numbering_free(&sites->index);
    pak_numbering_free(&sites->lines);
    pak_symbols_free(sites->symbols);
    pak_pool_free(&sites->pool);
    free(sites);
}
