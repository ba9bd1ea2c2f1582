#include "render/html/marks.h"

#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

/* The components share these. */
enum { MOST_MARKS = 8192 };

void html_marks_add(struct html_marks *marks, struct html_source const *source,
                    struct html_mark mark)
{
    if (mark.end < source->window.from || mark.start > source->window.to ||
        marks->seen++ % (UINT64_C(1) << marks->halvings) != 0)
        return;
    int64_t const components = pak_max((int64_t)source->summary->component_count, 1);
    if (marks->count == 2 * (size_t)pak_max(MOST_MARKS / 2 / components, 1)) {
        for (size_t i = 0; i < marks->count / 2; i++) {
            free((char *)marks->kept[2 * i + 1].date);
            marks->kept[i] = marks->kept[2 * i];
        }
        marks->count /= 2;
        marks->halvings++;
    }
    mark.date = pak_format("%s", mark.date);
    *PAK_APPEND(marks->kept, marks->count) = mark;
}

void html_marks_finish(struct html_marks *marks, cJSON *object)
{
    cJSON *const list = json_add_array(object, "marks");
    for (size_t i = 0; i < marks->count; i++) {
        struct html_mark const *const mark = &marks->kept[i];
        cJSON *const item = json_add_object(list, NULL);
        json_add_number(item, "from", (double)mark->start);
        json_add_number(item, "to", (double)mark->end);
        json_add_count(item, "first", mark->first);
        json_add_count(item, "last", mark->last);
        json_add_text(item, "date", mark->date);
        free((char *)mark->date);
    }
    free(marks->kept);
    *marks = (struct html_marks){0};
}
