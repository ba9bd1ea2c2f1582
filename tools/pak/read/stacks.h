/* The totals that hold native stacks and samples; doc/formats.md gives the meanings. Absent values
 * are as in comments.h. */
#ifndef PAK_READ_STACKS_H
#define PAK_READ_STACKS_H

#include "format/stack_text.h"
#include "read/row.h"

struct pak_read_frame {
    int64_t binary; /* the N of binary.N */
    int64_t offset;
};

/* Innermost first. The array is pooled, so equal lists share it. */
struct pak_frame_list {
    struct pak_read_frame const *frames;
    size_t count;
};

struct pak_read_look {
    pak_ns_t first;
    pak_ns_t time;
    int64_t progress;
    int64_t omitted;
    char const *lacks;
};

struct pak_read_stack {
    int64_t number;
    int64_t tid;
    int64_t thread;
    int64_t state; /* an enum pak_thread_state */
    pak_ns_t time;
    char const *name;
    char const *call;
    char const *wchan;
    char const *file;
    pak_ns_t cpu;
    int64_t looks;
    int64_t steady;
    char const *fault;
    char const *address; /* as text, since it may be past INT64_MAX */
    int64_t whole;
    struct pak_frame_list frames;
};

struct pak_read_sampling {
    int64_t hertz; /* absent if the rank was not sampled */
    int64_t count;
    pak_ns_t cpu;
    pak_ns_t lost;
    char const *lacks;
};

struct pak_read_sample {
    int64_t number; /* the N of sample.N, which `parent` refers to */
    int64_t parent;
    struct pak_read_frame frame; /* without an offset, it stands for unknown callers */
    int64_t start;
    pak_ns_t self;
};

struct pak_read_binary {
    int64_t number;
    char const *path;
    char const *build_id;
    char const *function; /* if not empty, `path` is a script, and offsets are its lines */
};

/* These return false if the text is no such frame, or no such list. */
bool pak_parse_frame(char const *text, struct pak_read_frame *frame);
bool pak_parse_frame_list(char const *text, struct pak_frame_list *list, struct pak_pool *pool);

/* Says what a `lacks` part means, and what to do about it, as a clause. */
char const *pak_explain_lack(char const *lacks);

#endif
