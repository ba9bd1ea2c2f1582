/* The timeline's lanes, one for each thread: its cells and, in a small run, each of its events. */
#ifndef PAK_RENDER_HTML_LANES_H
#define PAK_RENDER_HTML_LANES_H

#include "analysis/timeline/cells.h"
#include "render/html/source.h"
#include "render/json.h"

enum { HTML_THREADS = 32 };

struct html_lanes;

/* The lanes reach from `extent.from` to `extent.to`. With `most_parts` 0 they keep every event. */
struct html_lanes *html_lanes_new(struct pak_run *run, struct html_window extent,
                                  size_t most_parts);

/* `threads` has a bit for each thread that is to get a lane. */
void html_lanes_add(struct html_lanes *lanes, struct pak_snapshot const *snapshot, size_t file,
                    uint32_t threads);

/* Adds them and their names to the object, and frees them. */
void html_lanes_finish(struct html_lanes *lanes, cJSON *timeline);

/* False for a row that takes no time of its own, or lies outside the window. */
bool html_is_shown(struct pak_slice const *slice, struct html_window window);

#endif
