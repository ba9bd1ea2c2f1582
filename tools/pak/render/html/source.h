/* What the page's parts are made from, once the summary is known. */
#ifndef PAK_RENDER_HTML_SOURCE_H
#define PAK_RENDER_HTML_SOURCE_H

#include "analysis/balance/summary.h"

/* In the run's time; `from` may be INT64_MIN, and `to` PAK_FOREVER. */
struct html_window {
    pak_ns_t from;
    pak_ns_t to;
};

static inline bool html_is_given(struct html_window window)
{
    return window.from != INT64_MIN || window.to != PAK_FOREVER;
}

struct html_source {
    struct pak_run *run;
    struct pak_snapshots const *snapshots; /* as the summary left them */
    struct pak_summary const *summary;
    struct html_window window;
};

#endif
