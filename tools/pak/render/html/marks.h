/* Steps or model dates for the time axis. When room runs out, every other one is dropped. */
#ifndef PAK_RENDER_HTML_MARKS_H
#define PAK_RENDER_HTML_MARKS_H

#include "render/html/source.h"
#include "render/json.h"

struct html_mark {
    pak_ns_t start, end;
    int64_t first, last; /* steps, or PAK_NO_NUMBER */
    char const *date;
};

/* A zeroed struct is empty. */
struct html_marks {
    struct html_mark *kept; /* with copies of the dates */
    size_t count;
    uint64_t seen;
    unsigned halvings;
};

/* Ignores a mark outside the window. */
void html_marks_add(struct html_marks *marks, struct html_source const *source,
                    struct html_mark mark);

/* Adds them to the object, and makes `marks` empty. */
void html_marks_finish(struct html_marks *marks, cJSON *object);

#endif
