/* The parts of the JSON document that the page draws; page/data.d.ts describes them. It is
 * private to the page. Each call adds its member to `document`. */
#ifndef PAK_RENDER_HTML_DATA_H
#define PAK_RENDER_HTML_DATA_H

#include "analysis/hang/groups.h"
#include "render/html/source.h"
#include "render/json.h"

/* World ranks that keep their lanes when others are left out. */
struct html_named_ranks {
    int ranks[128];
    size_t count;
};

/* Adds nothing if no rank has left a readable file, or on run->refusal. `after` is as for
 * `pak hang`; negative if not given. */
bool html_add_diagnosis(cJSON *document, struct pak_run *run, pak_ns_t after,
                        struct html_named_ranks *culprits);
void html_add_stacks(cJSON *document, struct hang_groups const *groups);

/* Says on stderr if the window has no rows. */
void html_add_timeline(cJSON *document, struct html_source const *source,
                       struct html_named_ranks culprits);

/* The two ends of each message and exchange in the window. */
void html_add_links(cJSON *timeline, struct html_source const *source, size_t most_links);

void html_add_history(cJSON *document, struct html_source const *source);
void html_add_samples(cJSON *document, struct html_source const *source);
void html_add_steps(cJSON *document, struct html_source const *source);
void html_add_traffic(cJSON *document, struct html_source const *source);

#endif
