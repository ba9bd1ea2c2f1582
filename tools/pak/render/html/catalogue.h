/* Numbers the distinct things that a timeline names, so that each is written once. */
#ifndef PAK_RENDER_HTML_CATALOGUE_H
#define PAK_RENDER_HTML_CATALOGUE_H

#include <stddef.h>

struct html_entry {
    int type;
    char const *name;
    char const *component;
    size_t number;
};

/* Starts as all zero but for `limit`. */
struct html_catalogue {
    size_t limit;
    void *tree;
    struct html_entry **entries; /* by number */
    size_t count;
};

/* Copies what is new. Past the limit, new things share one entry for each type. */
size_t html_catalogue_number(struct html_catalogue *catalogue, int type, char const *name,
                             char const *component);
void html_catalogue_free(struct html_catalogue *catalogue);

#endif
