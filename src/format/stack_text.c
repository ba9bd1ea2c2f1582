#include "format/stack_text.h"

#include "format/comment_parts.h"

char const *const pak_thread_state_names[PAK_THREAD_STATE_COUNT] = {"busy", "asleep", "ending"};

char const *const pak_fault_kind_names[PAK_FAULT_KIND_COUNT] = {"",
                                                                "division_by_zero",
                                                                "integer_division",
                                                                "invalid_operation",
                                                                "overflow",
                                                                "underflow",
                                                                "inexact",
                                                                "bad_address",
                                                                "stack_overflow",
                                                                "illegal_instruction"};

char const *const pak_stack_lack_names[PAK_LACK_COUNT] = {"",       "unwinder", "memory_access",
                                                          "signal", "timer",    "proc"};

char const *const pak_stack_lack_causes[PAK_LACK_COUNT] = {
    "",
    "libunwind is missing, so a stack has only its innermost frame; install it and rebuild pak",
    "this host forbids process_vm_readv, so stacks cannot be read; allow that system call",
    "the model handles SIGURG itself, so pak leaves its busy threads alone",
    "no timer could be created for a busy thread; raise ulimit -i",
    "/proc cannot be opened, as when the model has used up its descriptors; see ulimit -n",
};

static char *part_unless_empty(char *out, char const *part, char const *word)
{
    return word[0] ? word_part(out, part, word) : out;
}

static char *put_frame(char *out, pak_frame_t frame)
{
    if (pak_frame_binary(frame) != PAK_NO_BINARY)
        out = pak_put_uint(out, pak_frame_binary(frame));
    return pak_put_address(pak_put_string(out, "@"), pak_frame_offset(frame));
}

static char *frames_part(char *out, struct pak_stack const *stack)
{
    out = begin_part(out, "frames");
    for (int i = 0; i < stack->depth; i++)
        out = put_frame(i > 0 ? pak_put_string(out, "+") : out, stack->frames[i]);
    return pak_put_string(out, " ");
}

char *pak_put_look(char *out, struct pak_look const *look, uint64_t progress, pak_ns_t origin)
{
    out = time_part(put_key(out, "look"), "first", look->first_time - origin);
    out = time_part(out, "time", look->time - origin);
    out = count_part(out, "progress", (int64_t)progress);
    out = count_part(out, "omitted", look->omitted_threads);
    return end_parts(part_unless_empty(out, "lacks", pak_stack_lack_names[look->lacks]));
}

char *pak_put_thread_stack(char *out, uint64_t number, struct pak_thread_stack const *stack,
                           int64_t thread, pak_ns_t origin)
{
    out = count_part(begin_parts(out, "stack", number), "tid", stack->tid);
    out = count_part(out, "thread", thread);
    out = word_part(out, "state", pak_thread_state_names[stack->state]);
    out = time_part(out, "time", stack->time - origin);
    out = part_unless_empty(out, "name", stack->name);
    out = part_unless_empty(out, "call", stack->sleep.call);
    out = part_unless_empty(out, "wchan", stack->sleep.kernel_function);
    out = part_unless_empty(out, "file", stack->sleep.file);
    if (stack->cpu_time >= 0)
        out = time_part(out, "cpu", stack->cpu_time);
    if (stack->state != PAK_THREAD_ENDING)
        out = count_part(count_part(out, "looks", stack->looks), "steady", stack->steady_frames);
    if (stack->fault != PAK_FAULT_NONE)
        out = word_part(out, "fault", pak_fault_kind_names[stack->fault]);
    if (stack->has_fault_address)
        out = address_part(out, "address", stack->fault_address);
    out = count_part(out, "whole", stack->stack.is_whole);
    return end_parts(frames_part(out, &stack->stack));
}

char *pak_put_sampling(char *out, struct pak_sampling const *sampling)
{
    out = count_part(put_key(out, "sampling"), "hertz", sampling->hertz);
    out = count_part(out, "count", (int64_t)sampling->count);
    out = time_part(out, "cpu", sampling->cpu_time);
    out = time_part(out, "lost", sampling->lost_time);
    return end_parts(part_unless_empty(out, "lacks", pak_stack_lack_names[sampling->lacks]));
}

char *pak_put_sample_node(char *out, uint64_t number, struct pak_sample_node const *node)
{
    out = count_part(begin_parts(out, "sample", number), "parent", node->parent);
    if (node->frame != PAK_UNKNOWN_CALLERS)
        out = pak_put_string(put_frame(begin_part(out, "frame"), node->frame), " ");
    if (node->function != 0)
        out = address_part(out, "start", node->function);
    return end_parts(node->self_time > 0 ? time_part(out, "self", node->self_time) : out);
}

char *pak_put_binary(char *out, uint64_t number, char const *path, char const *build_id,
                     char const *function)
{
    out = word_part(begin_parts(out, "binary", number), "path", path);
    return end_parts(part_unless_empty(word_part(out, "build_id", build_id), "function", function));
}
