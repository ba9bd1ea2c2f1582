#include "analysis/hang/explain_memory.h"

#include "analysis/hang/phrase.h"
#include "model/memory_growth.h"

#include <stdlib.h>

static bool is_suspect(struct hang_diagnosis const *diagnosis, size_t i)
{
    struct hang_rank const *const rank = &diagnosis->job->ranks[i];
    return rank->main->files.open && !pak_has_closed(rank->main) &&
           (diagnosis->verdict != HANG_VERDICT_CRASHED || diagnosis->is_culprit[i]);
}

static struct pak_memory_growth growth_of(struct pak_run *run, struct pak_snapshot const *pak)
{
    struct pak_snapshot again;
    pak_snapshot_take(&again, run,
                      (struct pak_rank_files){.part = pak->files.part,
                                              .rank = pak->files.rank,
                                              .open = pak->files.open},
                      PAK_READ_TRENDS);
    again.offset = pak->offset;
    struct pak_memory_growth const growth = pak_memory_growth_of(&again);
    pak_snapshot_free(&again);
    return growth;
}

void hang_tell_memory(FILE *out, struct hang_diagnosis const *diagnosis)
{
    struct hang_job const *const job = diagnosis->job;
    struct hang_set growing = {0};
    struct pak_memory_growth fastest = {0};
    bool const was_muted = job->run->is_muted;
    job->run->is_muted = true;
    for (size_t i = 0; i < job->rank_count; i++)
        if (is_suspect(diagnosis, i))
            pak_run_expect_open_file(job->run, job->ranks[i].main->files.open);
    for (size_t i = 0; i < job->rank_count; i++) {
        if (!is_suspect(diagnosis, i))
            continue;
        struct pak_memory_growth const growth = growth_of(job->run, job->ranks[i].main);
        if (growth.rate > 0)
            hang_set_add(&growing, i);
        fastest = growth.rate > fastest.rate ? growth : fastest;
    }
    pak_run_end_walk(job->run);
    job->run->is_muted = was_muted;
    if (growing.count > 0)
        fprintf(out, "The memory of %s had kept growing%s %s.\n", hang_ranks(job, growing),
                hang_by_count(growing.count, "", ", at most"), pak_memory_growth_phrase(&fastest));
    free(growing.items);
}
