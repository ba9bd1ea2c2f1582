#include "output/files/looks.h"

#include "base/log.h"
#include "format/stack_text.h"

bool pak_look_for(struct pak_writer *writer, struct pak_look_request request, bool others_advance)
{
    if (!writer->plan->options.records_stacks || !pak_writer_is_active(writer))
        return false;
    uint64_t const progress = pak_recorder_progress(writer->plan->recorder);
    uint64_t const main_progress = pak_recorder_main_progress(writer->plan->recorder);
    request.starts_standstill = others_advance
                                    ? !pak_writer_has_look(writer)
                                    : atomic_load(&writer->progress_at_look) != progress + 1;
    request.recorder = writer->plan->recorder;
    if (!pak_look_take(&request))
        return false;
    atomic_store(&writer->progress_at_look, progress + 1);
    atomic_store(&writer->main_progress_at_look, main_progress + 1);
    return true;
}

void pak_look_after_signal(struct pak_writer *writer)
{
    if (pak_look_for(writer, (struct pak_look_request){.patience = 50 * PAK_MILLISECOND}, false))
        pak_writer_write_all(writer);
}

void pak_log_stack_lack(int world_rank, enum pak_stack_lack lack)
{
    static atomic_bool is_logged[PAK_LACK_COUNT];
    if (lack != PAK_LACKS_NOTHING && !atomic_exchange(&is_logged[lack], true))
        pak_log_texts(world_rank, (char const *[]){"stacks or samples will be missing: ",
                                                   pak_stack_lack_causes[lack], NULL});
}
