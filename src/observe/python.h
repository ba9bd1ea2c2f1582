/* The frames of Python code, which a native stack shows only as those of the interpreter. They are
 * read from CPython's own structures through the kernel, without its lock and without running any
 * Python. So a thread that is changing them may give fewer frames, but is never harmed.
 *
 * Such a frame's binary is one function of a source file, and its offset is the line. */
#ifndef PAK_OBSERVE_PYTHON_H
#define PAK_OBSERVE_PYTHON_H

#include "record/native_stack.h"

/* Looks for an interpreter of a known version in this process. */
void pak_python_prepare(void);

/* Adds the thread's Python frames to its native ones. Async-signal-safe, while signals are blocked.
 */
void pak_python_add_frames(struct pak_stack *stack, int tid);

#endif
