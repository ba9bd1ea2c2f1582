/* Native call stacks as the files hold them. A frame is a binary and an offset in it; names and
 * lines are left to the tool. */
#ifndef PAK_RECORD_NATIVE_STACK_H
#define PAK_RECORD_NATIVE_STACK_H

#include "base/nanoseconds.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    PAK_MAX_FRAMES = 128,
    PAK_NO_BINARY = 0xFFF,
    PAK_FRAME_OFFSET_BITS = 52,
    PAK_BUILD_ID_BYTES = 41,
    PAK_STACK_FILE_BYTES = 256,
    PAK_DEFAULT_SAMPLE_RATE = 100,
    PAK_MAX_SAMPLE_RATE = 1000
};

/* The binary's number, above the offset. The byte before the offset is in the frame's instruction,
 * as it is for a return address. With PAK_NO_BINARY the offset is the address. */
typedef uint64_t pak_frame_t;

static inline pak_frame_t pak_frame(unsigned binary, uint64_t offset)
{
    return (uint64_t)binary << PAK_FRAME_OFFSET_BITS |
           (offset & ((UINT64_C(1) << PAK_FRAME_OFFSET_BITS) - 1));
}

static inline unsigned pak_frame_binary(pak_frame_t frame)
{
    return (unsigned)(frame >> PAK_FRAME_OFFSET_BITS);
}

static inline uint64_t pak_frame_offset(pak_frame_t frame)
{
    return pak_frame(0, frame);
}

struct pak_stack {
    int depth;
    bool is_whole;                      /* it reaches the thread's outermost function */
    pak_frame_t frames[PAK_MAX_FRAMES]; /* innermost first */
};

enum pak_thread_state {
    PAK_THREAD_BUSY,
    PAK_THREAD_ASLEEP,
    PAK_THREAD_ENDING, /* its fault, abort or exit is ending the process */
    PAK_THREAD_STATE_COUNT
};

enum pak_fault_kind {
    PAK_FAULT_NONE,
    PAK_FAULT_DIVISION_BY_ZERO,
    PAK_FAULT_INTEGER_DIVISION,
    PAK_FAULT_INVALID_OPERATION,
    PAK_FAULT_OVERFLOW,
    PAK_FAULT_UNDERFLOW,
    PAK_FAULT_INEXACT,
    PAK_FAULT_BAD_ADDRESS,
    PAK_FAULT_STACK_OVERFLOW,
    PAK_FAULT_ILLEGAL_INSTRUCTION,
    PAK_FAULT_KIND_COUNT
};

/* Why stacks or samples are missing. */
enum pak_stack_lack {
    PAK_LACKS_NOTHING,
    PAK_LACKS_UNWINDER,
    PAK_LACKS_MEMORY_ACCESS,
    PAK_LACKS_SIGNAL,
    PAK_LACKS_TIMER,
    PAK_LACKS_PROC,
    PAK_LACK_COUNT
};

/* What a sleeping thread waits in. The texts may be empty. */
struct pak_sleep {
    char call[32];
    char kernel_function[40];
    char file[PAK_STACK_FILE_BYTES];
};

struct pak_thread_stack {
    int tid;
    enum pak_thread_state state;
    char name[16];
    pak_ns_t time;
    pak_ns_t cpu_time; /* since the standstill's first look; negative if unknown */
    int looks;         /* how many have given a stack */
    int steady_frames; /* so many outer frames were the same in all of them */
    enum pak_fault_kind fault;
    bool has_fault_address;
    uintptr_t fault_address;
    struct pak_sleep sleep;
    struct pak_stack stack;
};

_Static_assert(sizeof(struct pak_thread_stack) % 16 == 0,
               "a sequence lock copies 16 bytes at a time");

/* The latest look at all threads. */
struct pak_look {
    _Alignas(16) pak_ns_t first_time; /* of the standstill's first look */
    pak_ns_t time;
    int omitted_threads;
    enum pak_stack_lack lacks;
};

/* A node of the tree of samples. */
struct pak_sample_node {
    int parent; /* negative at the top */
    pak_frame_t frame;
    uint64_t function; /* the offset at which the frame's function starts; 0 if unknown */
    pak_ns_t self_time;
};

/* A sample whose outer frames are unknown, or found no room, hangs below a node with this frame. */
#define PAK_UNKNOWN_CALLERS pak_frame(PAK_NO_BINARY, 0)

struct pak_sampling {
    int hertz;
    uint64_t count;
    pak_ns_t cpu_time;  /* of the whole process since sampling began */
    pak_ns_t lost_time; /* of samples that are not in the tree */
    enum pak_stack_lack lacks;
};

#endif
