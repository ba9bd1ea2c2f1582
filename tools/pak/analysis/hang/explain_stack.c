#include "analysis/hang/explain_stack.h"

#include "analysis/hang/phrase.h"
#include "model/frame_rules.h"
#include "util/terminal.h"
#include "util/text.h"

#include <inttypes.h>

enum { FUNCTION_CHARACTERS = 72, PATH_CHARACTERS = 120, CALLERS_TOLD = 2 };

char const *hang_function_name(struct pak_location const *place)
{
    char const *name = pak_mpi_call_at(place) ? pak_mpi_call_at(place) : place->name;
    char const *const binary = basename(place->binary);
    char const *const version = strstr(binary, ".so");
    if (!name[0])
        name = version     ? pak_phrase("%.*s", (int)(version - binary), binary)
               : binary[0] ? binary
                           : place->where;
    return pak_safe_text(name, FUNCTION_CHARACTERS);
}

char const *hang_frame_text(struct pak_location const *place)
{
    char const *const where = pak_safe_text(place->where, FUNCTION_CHARACTERS);
    return place->name[0] ? pak_phrase("%s (%s)", hang_function_name(place), where) : where;
}

size_t hang_first_frame(struct hang_thread const *thread, size_t ranks)
{
    if (thread->own == thread->stack.count)
        return 0;
    return (ranks == 1 && thread->alike <= 1) || thread->activity == HANG_POLLING
               ? thread->own
               : thread->first_in_key;
}

char const *hang_thread_state(struct hang_thread const *thread)
{
    struct pak_read_status const *const status = &thread->pak->comments.status;
    if (thread->read->state != PAK_THREAD_ENDING)
        return thread->activity >= HANG_IN_MPI ? "waits"
                                               : pak_thread_state_names[thread->read->state];
    if (status->state == PAK_STATE_ABORTED || strcmp(status->signal, "SIGABRT") == 0)
        return "abort";
    return thread->read->fault[0] || status->state == PAK_STATE_SIGNAL ? "fault" : "exit";
}

char const *hang_fault_text(struct hang_thread const *thread)
{
    static char const *const texts[PAK_FAULT_KIND_COUNT] = {
        [PAK_FAULT_NONE] = "",
        [PAK_FAULT_DIVISION_BY_ZERO] = "a division by zero",
        [PAK_FAULT_INTEGER_DIVISION] = "an integer division by zero",
        [PAK_FAULT_INVALID_OPERATION] = "an invalid operation, such as 0/0 or one on a NaN",
        [PAK_FAULT_OVERFLOW] = "an arithmetic overflow",
        [PAK_FAULT_UNDERFLOW] = "an arithmetic underflow",
        [PAK_FAULT_INEXACT] = "an inexact result",
        [PAK_FAULT_BAD_ADDRESS] = "a bad address",
        [PAK_FAULT_STACK_OVERFLOW] = "a stack overflow",
        [PAK_FAULT_ILLEGAL_INSTRUCTION] = "an illegal instruction"};
    struct pak_read_stack const *const read = thread->read;
    for (int kind = 0; kind < PAK_FAULT_KIND_COUNT; kind++)
        if (strcmp(read->fault, pak_fault_kind_names[kind]) == 0)
            return kind == PAK_FAULT_BAD_ADDRESS && read->address[0]
                       ? pak_phrase("%s, %s", texts[kind], hang_name(read->address))
                       : texts[kind];
    return hang_name(read->fault);
}

char const *hang_call_text(struct hang_thread const *thread)
{
    struct pak_read_stack const *const read = thread->read;
    struct pak_location const *const callee =
        thread->own < thread->stack.count ? hang_callee(thread) : NULL;
    char const *const name = callee ? hang_function_name(callee) : "";
    if (thread->activity == HANG_IN_MPI || !read->call[0])
        return name;
    char const *const call = pak_phrase("system call %s", hang_name(read->call));
    return pak_phrase(
        "%s%s", callee ? pak_phrase("%s (%s)", name, call) : call,
        read->file[0] ? pak_phrase(" on `%s`", pak_safe_text(read->file, PATH_CHARACTERS)) : "");
}

char const *hang_movement(struct hang_rank const *rank, struct hang_thread const *thread)
{
    struct pak_read_stack const *const read = thread->read;
    if (read->looks < 2 || thread->own == thread->stack.count)
        return "";
    char const *const looks = pak_phrase(
        "%" PRId64 " looks, the last after %s", read->looks,
        hang_duration(pak_max(hang_time(thread->pak, read->time) - rank->last_activity, 0)));
    if (thread->stack.frames[thread->own].is_steady)
        return pak_phrase("it was at this line in all %s", looks);
    if (read->steady <= 0)
        return pak_phrase("it moved between %s", looks);
    return pak_phrase("it moved, but stayed within %s, in %s",
                      hang_function_name(thread->stack.frames[thread->kept].place), looks);
}

static void tell_frames(FILE *out, struct hang_thread const *thread, size_t first)
{
    size_t told = 0;
    for (size_t i = first; i < thread->stack.count && told <= CALLERS_TOLD;
         i = hang_next_frame(thread, i))
        fprintf(out, "%s%s",
                told++ == 0 ? " in "
                : told == 2 ? ", called from "
                            : ", from ",
                hang_frame_text(thread->stack.frames[i].place));
}

void hang_tell_stack(FILE *out, char const *subject, size_t ranks,
                     struct hang_threads const *threads)
{
    struct hang_thread const *const lead = hang_lead_thread(threads);
    if (!lead || lead->activity == HANG_IN_TRACED_CALL || lead->activity == HANG_POLLING ||
        lead->stack.count == 0)
        return;
    bool const is_one_of_several = threads->count > 1 && hang_thread_is_telling(&lead[1]);
    size_t const count = is_one_of_several ? lead->alike : ranks;
    char const *const state = hang_thread_state(lead);
    if (is_one_of_several)
        subject = count == 1 ? pak_phrase("A thread of %s", subject)
                             : pak_phrase("%zu threads of %s", count, subject);
    if (lead->activity == HANG_ENDING && lead->read->fault[0])
        fprintf(out, "The fault is %s%s", hang_fault_text(lead),
                strchr(hang_fault_text(lead), ',') ? "," : "");
    else if (lead->activity == HANG_ENDING)
        fprintf(out, "The %s is", state);
    else if (lead->activity >= HANG_IN_MPI)
        fprintf(out, "%s %s", subject, hang_by_count(count, "waits", "wait"));
    else
        fprintf(out, "%s %s %s", subject, hang_by_count(count, "is", "are"), state);
    size_t const first = hang_first_frame(lead, ranks);
    tell_frames(out, lead, first);
    if (first == lead->own && hang_call_text(lead)[0] &&
        (ranks == 1 || lead->activity != HANG_BUSY))
        fprintf(out, "; %s in %s",
                ranks > 1 && lead->read->file[0]              ? "the first is"
                : count == 1 || lead->activity == HANG_ENDING ? "it is"
                                                              : "they are",
                hang_call_text(lead));
    fputs(".\n", out);
}
