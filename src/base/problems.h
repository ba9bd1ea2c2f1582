/* One pak's errors. The first of each kind is logged, and the rest are only counted. */
#ifndef PAK_BASE_PROBLEMS_H
#define PAK_BASE_PROBLEMS_H

#include "base/compiler.h"
#include "pak.h"

#include <stdbool.h>
#include <stdint.h>

enum { PAK_PROBLEM_KINDS = 1 - PAK_ERR_TOO_MANY_KEYS };

struct pak_problems {
    int world_rank;
    _Atomic uint64_t counts[PAK_PROBLEM_KINDS]; /* by negated error code */
    _Atomic bool report_failed;
};

/* Counts the error and returns it. The first of its kind is logged, as the given
 * context followed by the error's cause and remedy. */
PAK_COLD int pak_problem(struct pak_problems *problems, int code, char const *context, ...)
    PAK_PRINTF(3, 4);

/* Counts a PAK_ERR_IO, logged as "<action> <path>: <the errno value's text>". Async-signal-safe. */
int pak_problem_with_file(struct pak_problems *problems, char const *action, char const *path,
                          int error);

/* Logs a PAK_ERR_IO of the report's stream. It is kept apart from those of the files, so that
 * neither hides the other. */
int pak_problem_with_report(struct pak_problems *problems, int error);

/* Logs the count of each kind that happened more than once, and starts afresh. */
void pak_problems_summarize(struct pak_problems *problems);

#endif
