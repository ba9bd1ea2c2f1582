/* pak: timers, event traces and hang diagnosis for coupled MPI models.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * What holds for every function, unless its own comment says otherwise:
 *  - It is local (it waits for no other rank) and any thread may call it.
 *  - It returns 0, or a PAK_ERR_ constant (<= -2). The first error of each kind
 *    prints one line on stderr; pak_delete prints the counts. The pak stays usable.
 *  - On a NULL pak, and in a forked child, it silently does nothing.
 *  - Strings are copied before it returns. NULL is the empty string.
 *  - errno, the locale and the floating-point state are left as they were.
 */
#ifndef PAK_H
#define PAK_H

#include <stdio.h>

/* PAK_WITHOUT_MPI hides pak_new, for source files that are compiled without MPI. */
#ifndef PAK_WITHOUT_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Rises when the interface gains something; nothing is ever taken away. */
#define PAK_API_VERSION 1

#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && defined(__x86_64__) &&            \
    !defined(__INTEL_COMPILER) && !defined(__NVCOMPILER)
#define PAK_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define PAK_API __attribute__((visibility("default")))
#else
#define PAK_API
#endif

struct pak;

typedef enum {
    /* The setup types, which YAC_PAK_TRACE_SETUP keeps or leaves out. */
    PAK_EVENT_TYPE_INIT,
    PAK_EVENT_TYPE_DEF_COMP,
    PAK_EVENT_TYPE_SYNC_DEF,
    PAK_EVENT_TYPE_ENDDEF,
    PAK_EVENT_TYPE_FINALIZE,

    PAK_EVENT_TYPE_GET,    /* receives a field, and waits for it */
    PAK_EVENT_TYPE_AGET,   /* starts to receive a field */
    PAK_EVENT_TYPE_PUT,    /* sends a field */
    PAK_EVENT_TYPE_REGION, /* any stretch of code */
    PAK_EVENT_TYPE_UPDATE, /* advances a field's clock */
    PAK_EVENT_TYPE_WAIT    /* waits for an earlier AGET or PUT of the field */
} pak_event_type_t;

/* A level gates REGION events only: see YAC_PAK_TRACE_LEVEL. */
typedef enum {
    PAK_TRACE_LEVEL_COARSE = 1,
    PAK_TRACE_LEVEL_MEDIUM = 2,
    PAK_TRACE_LEVEL_FINE = 3
} pak_trace_level_t;

/* What a put or get did. NONE, REDUCTION and OUT_OF_BOUND move no data; any
 * other value, or a negative one for "not given", counts as a transfer. */
enum {
    PAK_ACTION_NONE = 0,
    PAK_ACTION_REDUCTION = 1,
    PAK_ACTION_COUPLING = 2,
    PAK_ACTION_GET_FOR_RESTART = 4,
    PAK_ACTION_PUT_FOR_RESTART = 5,
    PAK_ACTION_OUT_OF_BOUND = 8
};

enum {
    PAK_SUCCESS = 0,
    PAK_NOT_RECORDED = -1,       /* in place of an index or handle; no error */
    PAK_ERR_ARGUMENT = -2,       /* an unknown type or level, or impossible times or ranks */
    PAK_ERR_TIMER_INDEX = -3,    /* not an index from pak_register */
    PAK_ERR_NOT_RUNNING = -4,    /* this thread has not started that timer */
    PAK_ERR_HANDLE = -5,         /* not an open event of this thread */
    PAK_ERR_NAME_TOO_LONG = -6,  /* over PAK_MAX_NAME_BYTES */
    PAK_ERR_TOO_MANY_NAMES = -7, /* over PAK_MAX_NAMES */
    PAK_ERR_TOO_MANY_OPEN = -8,  /* over PAK_MAX_OPEN_EVENTS */
    PAK_ERR_TOO_MANY_PATHS = -9, /* over PAK_MAX_CALL_PATHS */
    PAK_ERR_NO_MEMORY = -10,
    PAK_ERR_IO = -11, /* this rank's output has stopped; timers go on */
    PAK_ERR_MPI = -12
};

enum {
    PAK_MAX_NAME_BYTES = 4096,
    PAK_MAX_NAMES = 65536,      /* distinct strings in one pak, dates aside */
    PAK_MAX_OPEN_EVENTS = 4096, /* on one thread; also the deepest nesting of timers */
    PAK_MAX_CALL_PATHS = 262144 /* nodes in one thread's call tree */
};

/* A static description of a return value. */
PAK_API char const *pak_strerror(int code);

/* The library's release, such as "0.1.0". */
PAK_API char const *pak_version(void);

/* ---- Life cycle ---- */

#ifndef PAK_WITHOUT_MPI
/* Collective over comm. Reads the YAC_PAK_TRACE* variables on rank 0 and, with
 * tracing on, creates the run directory. capacity is the size of each thread's
 * ring in finished events; <= 0 means 4096. With MPI not running, or with
 * MPI_COMM_NULL, the pak is a one-process run. Returns NULL, on every rank, only
 * if one of them is out of memory. */
PAK_API struct pak *pak_new(MPI_Comm comm, int capacity);
#endif

/* Flushes and frees the pak, before or after MPI_Finalize. No other thread may
 * still be using it. Without this call the trace is flushed at exit. */
PAK_API void pak_delete(struct pak *pak);

/* Names this rank's component and gives its place in it. The first valid call
 * holds and later ones are ignored. Until then the first event that carries a
 * component names it. */
PAK_API void pak_set_component(struct pak *pak, char const *comp_name, int comp_rank,
                               int comp_size);

/* ---- Timers: they work with tracing off ---- */

/* Returns the timer's index (>= 0), the same for the same name on all threads. */
PAK_API int pak_register(struct pak *pak, char const *name);

/* Timers nest, also recursively, and may cross. pak_stop ends the calling
 * thread's latest start of that timer. An idx of PAK_NOT_RECORDED is ignored.
 * Pair each start with a stop even if it hit a limit: that stop then ends nothing
 * else, so callers need not check. */
PAK_API int pak_start(struct pak *pak, int idx);
PAK_API int pak_stop(struct pak *pak, int idx);

/* Collective, from one thread of each rank. Rank 0 prints the call tree of all
 * ranks to out (NULL: stdout) and, with tracing on, writes timer_report.json.
 * After MPI_Finalize each caller prints its own figures. May be repeated. */
PAK_API int pak_report(struct pak *pak, FILE *out);

/* ---- Traces ---- */

/* 1 or 0, and the same on all ranks, whatever the stride. */
PAK_API int pak_trace_is_enabled(struct pak const *pak);
PAK_API int pak_setup_trace_is_enabled(struct pak const *pak);
PAK_API int pak_region_trace_is_enabled(struct pak const *pak, pak_trace_level_t level);

/* Where the coupler should write its configuration, or NULL unless tracing and
 * YAC_PAK_TRACE_CONFIG are on. Valid until pak_delete. */
PAK_API char const *pak_get_config_output_path(struct pak const *pak);

/* Both open an event and return its handle (>= 0), PAK_NOT_RECORDED or an error.
 * field is the name of the field or region. put_idx says which of the field's
 * targets a put serves, datetime is the model date as ISO 8601 text, and action
 * is a PAK_ACTION_ value; a negative put_idx or action means "not given". */
PAK_API int pak_trace_start_setup(struct pak *pak, char const *name, pak_event_type_t type);
PAK_API int pak_trace_start_ex(struct pak *pak, char const *field, char const *component,
                               char const *grid, pak_event_type_t type, int put_idx,
                               char const *datetime, int action, pak_trace_level_t level);

/* Ends an event, on the thread that started it, in any order. PAK_NOT_RECORDED is
 * ignored. A handle that was already stopped gives PAK_ERR_HANDLE for at least
 * the thread's next 524,287 events. */
PAK_API int pak_trace_stop(struct pak *pak, int handle);

/* Adds a finished event from two MPI_Wtime() values. A REGION counts as COARSE. */
PAK_API int pak_trace_record(struct pak *pak, char const *field, char const *component,
                             char const *grid, pak_event_type_t type, double tstart, double tend);

/* Tells `pak hang` that target_component gets, as target_field, what source_component
 * puts as source_field with this put_idx (negative: any). Needed only where the names
 * differ, or to name the source of a field that is never put. One rank that writes a
 * trace is enough, and repeating it does nothing. */
PAK_API int pak_declare_coupling(struct pak *pak, char const *source_component,
                                 char const *source_field, int put_idx,
                                 char const *target_component, char const *target_field);

/* Writes every thread's unwritten rows, the open events and the totals. Safe on
 * error paths, such as before MPI_Abort. No row is ever written twice. */
PAK_API int pak_flush_trace(struct pak *pak);

#ifdef __cplusplus
}
#endif

#endif
