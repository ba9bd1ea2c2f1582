#include "render/export/profile.h"

#include "model/profile.h"
#include "util/message.h"

bool export_profile_visit(struct timeline_selection const *selection, pak_process_visitor *visit,
                          void *context)
{
    unsigned const wanted = timeline_has_window(selection) ? PAK_READ_EVENTS | PAK_READ_TIMERS
                                                           : PAK_READ_PROFILE | PAK_READ_SAMPLES;
    return pak_processes_visit(selection->snapshots, selection->run, wanted, visit, context) &&
           export_has_any_rank(selection);
}

bool export_profile_add(struct export_profile *profile, struct pak_process const *process)
{
    struct timeline_selection const *const selection = profile->selection;
    if (!timeline_selects(selection, process->rank))
        return false;
    for (size_t i = 0; i < process->pak_count; i++) {
        struct pak_snapshot const *const snapshot = process->paks[i];
        profile->snapshots++;
        profile->unfinished += !pak_has_closed(snapshot);
        if (timeline_has_window(selection))
            call_tree_add_window(&profile->tree, selection, snapshot);
        else if (snapshot->comments.totals.updated == PAK_NO_TIME)
            profile->without_totals++;
        else
            call_tree_add_totals(&profile->tree, snapshot);
    }
    if (profile->wants_no_samples)
        return true;
    if (timeline_has_window(selection))
        profile->omits_samples |= pak_process_is_sampled(process);
    else
        pak_samples_add(&profile->samples, process);
    return true;
}

void export_profile_finish(struct export_profile *profile)
{
    if (profile->unfinished > 0)
        pak_message("%zu of %zu ranks did not finish; their figures end at their last write",
                    profile->unfinished, profile->snapshots);
    if (profile->without_totals > 0)
        pak_message("%zu of %zu ranks left no totals; --from 0 uses the rows instead",
                    profile->without_totals, profile->snapshots);
    if (profile->omits_samples)
        pak_message("samples have no times, so --from and --to leave them out");
    pak_samples_finish(&profile->samples);
    for (size_t i = 0; i < profile->samples.note_count; i++)
        pak_message("%s", profile->samples.notes[i]);
}

void export_profile_free(struct export_profile *profile)
{
    call_tree_free(&profile->tree);
    pak_samples_free(&profile->samples);
}
