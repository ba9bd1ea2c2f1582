/* The arrows of the Perfetto export, as their ends. */
#include "analysis/timeline/links.h"
#include "render/html/data.h"
#include "render/html/packed.h"

#include <stdlib.h>

static void add_ends(cJSON *timeline, struct timeline_links const *links)
{
    struct pak_snapshot const *const files = links->sources->selection->snapshots->ranks;
    struct pak_text_stream stream;
    pak_text_begin(&stream);
    for (struct timeline_link const *link; (link = pak_sorter_peek(links->sorter));
         pak_sorter_pop(links->sorter)) {
        struct timeline_end const *const end = &link->end;
        HTML_PACK(&stream, (int64_t)link->number, link->is_arrival, link->kind == TIMELINE_MESSAGE,
                  end->source->snapshot - files, end->thread, end->id,
                  link->is_arrival ? timeline_arrival_time(end) : end->start);
    }
    html_add_packed(timeline, "links", &stream);
}

void html_add_links(cJSON *timeline, struct html_source const *source, size_t most_links)
{
    /* The summary's snapshots no longer have their fields. */
    struct pak_snapshots snapshots;
    if (pak_snapshots_take(&snapshots, source->run, PAK_READ_EVENTS) &&
        snapshots.process_count > 0) {
        struct timeline_selection const selection = {
            source->run, &snapshots, .from = source->window.from, .to = source->window.to};
        struct timeline_sources sources;
        timeline_sources_survey(&sources, &selection);
        struct timeline_links links = timeline_links_find(&sources, true);
        if (links.count <= most_links)
            add_ends(timeline, &links);
        timeline_links_free(&links);
        free(sources.items);
    }
    pak_snapshots_free(&snapshots);
}
