#include "render/hang_stacks.h"

#include "analysis/hang/explain_stack.h"
#include "analysis/hang/phrase.h"
#include "util/memory.h"
#include "util/terminal.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { COLUMNS = 92, LINES_OF_FRAMES = 3, THREADS = 3 };

#define INDENT "         "

/* Moves `*frame` past the calls of a recursion from that place, and returns how many there are. */
static size_t take_repeats(struct hang_thread const *thread, size_t *frame, bool is_folded)
{
    struct pak_location const *const place = thread->stack.frames[*frame].place;
    size_t count = 0;
    for (; *frame < thread->stack.count && thread->stack.frames[*frame].place == place; count++)
        *frame = is_folded ? hang_next_frame(thread, *frame) : *frame + 1;
    return count;
}

static char const *times(size_t count)
{
    return count > 1 ? pak_phrase(" %zu times", count) : "";
}

/* An offset helps only where there is no name. */
char const **hang_list_frames(struct hang_thread const *thread, size_t frame, size_t *count)
{
    char const **texts = NULL;
    while (frame < thread->stack.count) {
        struct pak_location const *const place = thread->stack.frames[frame].place;
        char const *const text =
            place->line < 0 && place->name[0] ? hang_function_name(place) : hang_frame_text(place);
        *PAK_APPEND(texts, *count) =
            pak_phrase("%s%s", text, times(take_repeats(thread, &frame, true)));
    }
    if (*count == 0 || thread->read->whole <= 0)
        *PAK_APPEND(texts, *count) =
            thread->stack.count == 0 ? "its stack could not be taken" : "...";
    return texts;
}

/* Returns how many of the texts fit a line, going from `texts` by `step`. One always does. */
static size_t count_fitting(char const **texts, ptrdiff_t step, size_t count, size_t columns)
{
    size_t fitting = 0;
    for (size_t used = 0; fitting < count; fitting++) {
        used += strlen(texts[(ptrdiff_t)fitting * step]) + strlen(" < ");
        if (fitting > 0 && used > columns)
            break;
    }
    return fitting;
}

/* A deep stack loses its middle, since the outermost calls say which part of the model it is in. */
static void print_frames(FILE *out, char const *label, struct hang_thread const *thread,
                         size_t frame)
{
    size_t count = 0;
    char const **const texts = hang_list_frames(thread, frame, &count);
    fprintf(out, "  %-6s ", pak_phrase("%s:", label));
    for (size_t line = 0, begin = 0, end = 0; begin < count; line++, begin = end) {
        fputs(line ? "\n" INDENT "< " : "", out);
        end = begin + count_fitting(texts + begin, 1, count - begin, COLUMNS);
        if (line == LINES_OF_FRAMES - 1 && end < count) {
            fputs("... < ", out);
            begin = count -
                    count_fitting(texts + count - 1, -1, count - begin, COLUMNS - strlen("... < "));
            end = count;
        }
        for (size_t i = begin; i < end; i++)
            fprintf(out, "%s%s", i > begin ? " < " : "", texts[i]);
    }
    fputc('\n', out);
    free(texts);
}

void hang_print_callers(FILE *out, struct hang_group const *group, struct hang_frame const *call)
{
    struct hang_threads const *const threads = &group->members->threads;
    for (struct hang_thread const *thread = threads->items;
         thread && thread < threads->items + threads->count; thread++) {
        if (thread->call != call->row || thread->activity != HANG_IN_TRACED_CALL)
            continue;
        size_t frame = hang_first_frame(thread, group->count);
        struct pak_source_frame const *const frames = thread->stack.frames;
        if (thread->own == thread->stack.count)
            continue;
        if (call->site && frames[frame].place->function == call->site->function &&
            (frames[frame].place == call->site || call->row->polls > 0))
            frame = hang_next_frame(thread, frame);
        else if (frame > 0 && frames[frame - 1].kind == PAK_CODE_LIBRARY)
            frame--;
        if (frame < thread->stack.count)
            print_frames(out, "from", thread, frame);
    }
}

static void add_detail(char **details, char const *detail)
{
    if (detail[0])
        pak_append(details, "%s%s", *details ? "; " : "", detail);
}

/* The details are those of the group's first rank, which is named if the others' may differ. */
static void print_details(FILE *out, struct hang_group const *group,
                          struct hang_thread const *thread, bool is_one_of_several)
{
    char *details = NULL;
    char const *const call = hang_call_text(thread);
    bool const shows_callee = call[0] && (thread->own == thread->stack.count ||
                                          hang_first_frame(thread, group->count) == thread->own);
    if (thread->alike > 1)
        add_detail(&details, pak_phrase("%zu threads", thread->alike));
    else if (is_one_of_several)
        add_detail(&details, thread->read->thread >= 0
                                 ? pak_phrase("thread %" PRId64, thread->read->thread)
                                 : "a thread that has recorded nothing");
    add_detail(&details, hang_fault_text(thread));
    add_detail(&details, shows_callee ? pak_phrase("in %s", call) : "");
    add_detail(&details,
               thread->activity == HANG_BUSY ? hang_movement(group->members->rank, thread) : "");
    bool const may_differ =
        group->count > 1 && (thread->activity == HANG_BUSY || thread->activity == HANG_POLLING ||
                             thread->read->file[0] || thread->read->fault[0]);
    if (details)
        fprintf(out, INDENT "%s%s\n",
                may_differ ? pak_phrase("rank %d: ", group->world_ranks[0]) : "", details);
    free(details);
}

void hang_print_threads(FILE *out, struct hang_group const *group)
{
    struct hang_threads const *const threads = &group->members->threads;
    size_t telling = 0;
    while (telling < threads->count && hang_thread_is_telling(&threads->items[telling]))
        telling++;
    size_t shown = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < telling; i++) {
        struct hang_thread const *const thread = &threads->items[i];
        if (thread->activity == HANG_IN_TRACED_CALL)
            continue;
        if (shown++ >= THREADS) {
            left_out += thread->alike;
            continue;
        }
        print_frames(out, hang_thread_state(thread), thread,
                     hang_first_frame(thread, group->count));
        print_details(out, group, thread, telling > 1);
    }
    if (left_out > 0)
        fprintf(out, "  and %zu more thread%s\n", left_out, pak_plural((int64_t)left_out));
}

static void print_whole_stack(FILE *out, struct hang_rank const *rank,
                              struct hang_thread const *thread)
{
    struct pak_read_stack const *const read = thread->read;
    char *details = NULL;
    add_detail(&details, read->state == PAK_THREAD_ENDING ? hang_thread_state(thread)
                                                          : pak_thread_state_names[read->state]);
    add_detail(&details, hang_fault_text(thread));
    if (read->call[0])
        pak_append(&details, " in system call %s", hang_name(read->call));
    if (read->file[0])
        pak_append(&details, " on `%s`", pak_safe_text(read->file, 0));
    if (read->wchan[0])
        pak_append(&details, ", at %s in the kernel", hang_name(read->wchan));
    add_detail(&details, hang_movement(rank, thread));
    fprintf(out, "  rank %d, tid %" PRId64 "%s%s: %s\n", rank->world_rank, read->tid,
            read->name[0] ? pak_phrase(" `%s`", hang_name(read->name)) : "",
            read->thread >= 0 ? pak_phrase(", thread %" PRId64, read->thread) : "", details);
    free(details);
    for (size_t i = 0; i < thread->stack.count;) {
        struct pak_source_frame const *const frame = &thread->stack.frames[i];
        fputs(INDENT, out);
        pak_print_text(out, frame->place->text, 0);
        fprintf(out, "%s%s\n", frame->is_inlined ? ", inlined" : "",
                times(take_repeats(thread, &i, false)));
    }
    if (read->whole <= 0)
        fprintf(out, INDENT "(%s)\n",
                thread->stack.count ? "further callers are unknown"
                                    : "its stack could not be taken");
}

void hang_print_whole_stacks(FILE *out, struct hang_group const *group)
{
    struct hang_member const *const member = group->members;
    for (size_t i = 0; i < member->threads.count; i++)
        print_whole_stack(out, member->rank, &member->threads.items[i]);
}
