#include "base/problems.h"

#include "base/guard.h"
#include "base/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static struct {
    char const *cause;
    char const *remedy;
} const kinds[PAK_PROBLEM_KINDS] = {
    [-PAK_SUCCESS] = {"success", ""},
    [-PAK_NOT_RECORDED] = {"not recorded", ""},
    [-PAK_ERR_ARGUMENT] = {"invalid argument", "see pak.h for the accepted values"},
    [-PAK_ERR_TIMER_INDEX] = {"unknown timer index", "pass what pak_register returned"},
    [-PAK_ERR_NOT_RUNNING] = {"timer stopped without a start",
                              "start and stop a timer on the same thread"},
    [-PAK_ERR_HANDLE] = {"stale or unknown event handle",
                         "stop each event once, on the thread that started it"},
    [-PAK_ERR_NAME_TOO_LONG] = {"name longer than 4096 bytes", "shorten it"},
    [-PAK_ERR_TOO_MANY_NAMES] = {"more than 65536 distinct names",
                                 "keep counters and dates out of names"},
    [-PAK_ERR_TOO_MANY_OPEN] = {"more than 4096 open events or nested timers on a thread",
                                "look for a start without a stop"},
    [-PAK_ERR_TOO_MANY_PATHS] = {"more than 262144 call paths on a thread",
                                 "time a recursion from outside it"},
    [-PAK_ERR_NO_MEMORY] = {"out of memory", "lower YAC_PAK_TRACE_CAPACITY"},
    [-PAK_ERR_IO] = {"output failed",
                     "the run goes on; point YAC_PAK_TRACE_DIR at a writable directory with "
                     "room, or lower YAC_PAK_TRACE_MAX_BYTES"},
    [-PAK_ERR_MPI] = {"MPI call failed",
                      "call pak_new and pak_report on all ranks of an intracommunicator"},
    [-PAK_ERR_TOO_MANY_KEYS] = {"more than 256 metadata keys", "keep what varies in the value"},
};

char const *pak_strerror(int code)
{
    if (code <= -PAK_PROBLEM_KINDS)
        return "unknown error";
    return kinds[code > 0 ? 0 : -code].cause;
}

int pak_problem(struct pak_problems *problems, int code, char const *context, ...)
{
    if (atomic_fetch_add(&problems->counts[-code], 1) > 0)
        return code;

    struct pak_guard guard;
    pak_guard_enter(&guard);
    char text[1536];
    va_list arguments;
    va_start(arguments, context);
    (void)vsnprintf(text, sizeof text, context, arguments);
    va_end(arguments);
    pak_log(problems->world_rank, "%s: %s; %s", kinds[-code].cause, text, kinds[-code].remedy);
    pak_guard_leave(&guard);
    return code;
}

/* strerror may translate, which locks and allocates. */
static char const *describe(int error)
{
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232
    char const *const text = strerrordesc_np(error);
    return text ? text : "unknown error";
#else
    return strerror(error);
#endif
}

int pak_problem_with_file(struct pak_problems *problems, char const *action, char const *path,
                          int error)
{
    if (atomic_fetch_add(&problems->counts[-PAK_ERR_IO], 1) > 0)
        return PAK_ERR_IO;
    char short_path[1200] = ""; /* leaves the line room for the remedy */
    memcpy(short_path, path, strnlen(path, sizeof short_path - 1));
    pak_log_texts(problems->world_rank,
                  (char const *[]){kinds[-PAK_ERR_IO].cause, ": ", action, " ", short_path, ": ",
                                   describe(error), "; ", kinds[-PAK_ERR_IO].remedy, NULL});
    return PAK_ERR_IO;
}

int pak_problem_with_report(struct pak_problems *problems, int error)
{
    if (!atomic_exchange(&problems->report_failed, true))
        pak_log(problems->world_rank, "%s: pak_report cannot print to its stream: %s",
                kinds[-PAK_ERR_IO].cause, describe(error));
    return PAK_ERR_IO;
}

void pak_problems_summarize(struct pak_problems *problems)
{
    for (int kind = 0; kind < PAK_PROBLEM_KINDS; kind++) {
        uint64_t const count = atomic_exchange(&problems->counts[kind], 0);
        /* What matters after a failed write is the number of rows, which the output logs. */
        if (count > 1 && kind != -PAK_ERR_IO)
            pak_log(problems->world_rank, "%s: %" PRIu64 " times in all", kinds[kind].cause, count);
    }
}
