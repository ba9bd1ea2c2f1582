/* The parts of the JSON document that the page draws; page/data.d.ts describes them. It is
 * private to the page. Each call adds its member to `document`. */
#ifndef PAK_RENDER_HTML_DATA_H
#define PAK_RENDER_HTML_DATA_H

#include "analysis/balance/summary.h"
#include "render/json.h"

/* In the run's time; `to` may be PAK_FOREVER. */
struct html_window {
    pak_ns_t from;
    pak_ns_t to;
};

/* The first few culprits, as world ranks. */
struct html_culprits {
    int ranks[16];
    size_t count;
};

/* The snapshots need PAK_READ_EVENTS. The culprits get lanes even if other ranks are left out. */
void html_add_timeline(cJSON *document, struct pak_run *run, struct pak_snapshots const *snapshots,
                       struct html_window window, struct html_culprits const *culprits);

void html_add_traffic(cJSON *document, struct pak_snapshots const *snapshots,
                      struct summary_traffic const *traffic);
void html_add_steps(cJSON *document, struct pak_run *run);

/* Adds nothing if no rank has left a readable file, or on run->refusal. `after` is as for
 * `pak hang`; negative if not given. */
bool html_add_diagnosis(cJSON *document, struct pak_run *run, pak_ns_t after,
                        struct html_culprits *culprits);

#endif
