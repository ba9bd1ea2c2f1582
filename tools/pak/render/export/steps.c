/* The table of `pak steps`, with the times of the run's axis. */
#include "render/export/formats.h"

#include "render/steps.h"
#include "util/message.h"

static bool write_steps(struct timeline_selection const *selection,
                        struct export_destination const *destination)
{
    if (!pak_snapshots_take(selection->snapshots, selection->run, PAK_READ_CLOCKS) ||
        !export_has_any_rank(selection))
        return false;
    struct pak_step_files files = pak_step_files_find(selection->run);
    struct pak_step_table table = {.run = selection->run, .selection = selection};
    for (size_t i = 0; i < files.count; i++)
        pak_step_table_add(&table, files.names[i], NULL);
    bool const is_whole = pak_step_table_print_csv(&table, destination->out);
    if (!is_whole)
        pak_message(PAK_STEPS_WERE_LOST);
    pak_step_table_free(&table);
    pak_step_files_free(&files);
    return is_whole;
}

struct pak_export_format const pak_format_steps = {
    .name = "steps",
    .needs_no_rows = true,
    .write = write_steps,
};
