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

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* PAK_WITHOUT_MPI hides pak_new, for source files that are compiled without MPI. */
#ifndef PAK_WITHOUT_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Rises when the interface gains something; nothing is ever taken away. */
#define PAK_API_VERSION 2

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
    PAK_ERR_MPI = -12,
    PAK_ERR_TOO_MANY_KEYS = -13 /* over PAK_MAX_METADATA_KEYS */
};

enum {
    PAK_MAX_NAME_BYTES = 4096,
    PAK_MAX_NAMES = 65536,      /* distinct strings in one pak, dates aside */
    PAK_MAX_OPEN_EVENTS = 4096, /* on one thread; also the deepest nesting of timers */
    PAK_MAX_METADATA_KEYS = 256,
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
 * if one of them is out of memory, or if the program has another MPI than the one
 * that pak was built for. */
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

/* The process's oldest living pak, or NULL: for code that cannot pass one around. */
PAK_API struct pak *pak_default(void);

/* Notes a fact about the run, such as its resolution; a key's last value holds. It goes
 * into this rank's trace, rank 0's metadata and the report's JSON. The key "calendar",
 * with a CF name such as 360_day or noleap, also says how to read pak_step's dates. */
PAK_API int pak_set_metadata(struct pak *pak, char const *key, char const *value);

/* Ends a time step, at that model date (ISO 8601, or NULL). Call it from one thread of
 * each rank; it does not communicate. The report then gives the model's speed. With tracing
 * on it leaves a mark, and the component's first rank writes the step's time per timer. */
PAK_API int pak_step(struct pak *pak, char const *datetime);

/* ---- Timers: they work with tracing off ---- */

/* Returns the timer's index (>= 0), the same for the same name on all threads. */
PAK_API int pak_register(struct pak *pak, char const *name);

/* Timers nest, also recursively, and may cross. pak_stop ends the calling
 * thread's latest start of that timer. An idx of PAK_NOT_RECORDED is ignored.
 * Pair each start with a stop even if it hit a limit: that stop then ends nothing
 * else, so callers need not check. An OpenMP worker's timers go under the call path in
 * which its team was forked. */
PAK_API int pak_start(struct pak *pak, int idx);
PAK_API int pak_stop(struct pak *pak, int idx);

/* The same by name, with no need to register. The _n forms take a length, not a NUL. */
PAK_API int pak_begin(struct pak *pak, char const *name);
PAK_API int pak_end(struct pak *pak, char const *name);
PAK_API int pak_begin_n(struct pak *pak, char const *name, size_t length);
PAK_API int pak_end_n(struct pak *pak, char const *name, size_t length);

/* Counts one call of that many seconds (0 or more), as for a time that a GPU has measured. It
 * goes under the thread's running timer, whose own times stay as they are, and leaves no row. This
 * and the next four are there since PAK_API_VERSION 2. */
PAK_API int pak_add_time(struct pak *pak, char const *name, double seconds);

/* A timer on this rank, over all its call paths and threads. Times are seconds. */
struct pak_timer_info {
    int64_t calls;
    double inclusive; /* a running call counts so far, and a recursion once */
    double exclusive;
    double shortest; /* of the finished calls; both are 0 if there is none */
    double longest;
    int threads; /* how many have run it */
    int running; /* 1 if any is running it, else 0 */
};

/* Always fills info, with zeros if there is nothing to say. Returns PAK_NOT_RECORDED, without
 * a message, if no timer has that name. */
PAK_API int pak_query(struct pak *pak, char const *name, struct pak_timer_info *info);

/* Makes pak_query and the report count from now, on all of this rank's threads. A running
 * timer goes on, as one call. The totals in the trace files stay those of the whole run. */
PAK_API int pak_reset(struct pak *pak);

/* Between these two, none of this rank's timers gains time, and a call that lies wholly there
 * is not counted. Timers may start and stop on either side. Tracing goes on, so a hang is
 * diagnosed as ever. Pauses do not nest: repeating either call does nothing. */
PAK_API int pak_pause(struct pak *pak);
PAK_API int pak_resume(struct pak *pak);

/* 1 if the file in YAC_PAK_TRACE_FILTER excludes the name, else 0. symbol is what MANGLED
 * rules match; NULL means the name. If it keeps a name for its symbol, that name's timer is
 * traced. */
PAK_API int pak_is_filtered(struct pak const *pak, char const *name, char const *symbol);

/* Collective, from one thread of each rank. Rank 0 prints the call tree of all
 * ranks to out (NULL: stdout) and, with tracing on, writes timer_report.json.
 * After MPI_Finalize each caller prints its own figures. May be repeated. */
PAK_API int pak_report(struct pak *pak, FILE *out);

/* pak_report with options: a list such as "flat,csv", of "tree" or "flat" (by exclusive
 * time); "text", "csv" or "json"; "width=N" for the names' column; "threads" for each
 * thread's own tree; and "local", with which the caller prints its own figures and does not
 * communicate. The words in YAC_PAK_REPORT override these. A bad word is an error, but the
 * report is still made without it. */
PAK_API int pak_report_with(struct pak *pak, FILE *out, char const *options);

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

/* The same for a put or get whose action is known only when it returns. A negative action
 * leaves the one that was given at the start. Since PAK_API_VERSION 2. */
PAK_API int pak_trace_stop_as(struct pak *pak, int handle, int action);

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

/* ---- Scopes ----
 *
 * PAK_SCOPE(pak, name); times the rest of the enclosing block, and PAK_FUNCTION(pak); does so
 * under the function's name (in C++ with its namespace, but without parameters or template
 * arguments). Both are declarations. They stop the timer on return, break, goto and C++
 * exceptions, though not on longjmp. With PAK_DISABLE defined they compile to nothing. */

/* What the macros are made of. A site starts as zero, and remembers one constant name's
 * timer; with a NULL site the name is looked up each time. Both return an index for
 * pak_stop, even after an error. */
struct pak_site {
    uint64_t key;
};

PAK_API int pak_scope_start(struct pak *pak, struct pak_site *site, char const *name);
PAK_API int pak_function_start(struct pak *pak, struct pak_site *site, char const *signature);

/* A number above 0 that no other pak of this process has had, as its address may; 0 for NULL. */
PAK_API uint64_t pak_serial(struct pak const *pak);

#ifdef __cplusplus
}
#endif

/* Under -finstrument-functions these helpers' own timers would cross the scope's. */
#ifdef __GNUC__
#define PAK_UNTIMED __attribute__((no_instrument_function))
#else
#define PAK_UNTIMED
#endif

#define PAK_JOIN_(a, b) a##b
#define PAK_JOIN(a, b) PAK_JOIN_(a, b)

#ifdef __cplusplus
class pak_scope
{
  public:
    PAK_UNTIMED pak_scope(struct pak *owner, int (*start)(struct pak *, pak_site *, char const *),
                          pak_site *site, char const *text)
        : owner_(owner), idx_(start(owner, site, text))
    {
    }
    PAK_UNTIMED ~pak_scope()
    {
        pak_stop(owner_, idx_);
    }
    pak_scope(pak_scope const &) = delete;
    pak_scope &operator=(pak_scope const &) = delete;

  private:
    struct pak *owner_;
    int idx_;
};

#define PAK_SCOPE_VARIABLE(variable, pak, start, site, text)                                       \
    pak_scope const variable(pak, start, site, text)
#else
struct pak_scope {
    struct pak *owner;
    int idx;
};

PAK_UNTIMED static inline struct pak_scope
pak_scope_open(struct pak *owner, int (*start)(struct pak *, struct pak_site *, char const *),
               struct pak_site *site, char const *text)
{
    struct pak_scope scope;
    scope.owner = owner;
    scope.idx = start(owner, site, text);
    return scope;
}

PAK_UNTIMED static inline void pak_scope_close(struct pak_scope const *scope)
{
    pak_stop(scope->owner, scope->idx);
}

#define PAK_SCOPE_VARIABLE(variable, pak, start, site, text)                                       \
    __attribute__((cleanup(pak_scope_close), unused)) struct pak_scope const variable =            \
        pak_scope_open(pak, start, site, text)
#endif

#define PAK_SCOPE_NUMBERED(number, pak, start, is_constant, text)                                  \
    static struct pak_site PAK_JOIN(pak_site_, number);                                            \
    struct pak_site *const PAK_JOIN(pak_memo_, number) =                                           \
        (is_constant) ? &PAK_JOIN(pak_site_, number) : NULL;                                       \
    PAK_SCOPE_VARIABLE(PAK_JOIN(pak_scope_, number), pak, start, PAK_JOIN(pak_memo_, number), text)

#ifdef PAK_DISABLE
#define PAK_SCOPE(pak, name) ((void)sizeof(pak_begin(pak, name)))
#define PAK_FUNCTION(pak) ((void)sizeof(pak_serial(pak)))
#else
/* Only a string literal is sure to be the same each time. Its spelling shows it. */
#define PAK_IS_LITERAL(name) (__builtin_constant_p(name) && sizeof #name > 2 && #name[0] == '"')
#define PAK_SCOPE(pak, name)                                                                       \
    PAK_SCOPE_NUMBERED(__COUNTER__, pak, pak_scope_start, PAK_IS_LITERAL(name), name)
#ifdef __cplusplus
#define PAK_FUNCTION(pak)                                                                          \
    PAK_SCOPE_NUMBERED(__COUNTER__, pak, pak_function_start, 1, __PRETTY_FUNCTION__)
#else
#define PAK_FUNCTION(pak) PAK_SCOPE_NUMBERED(__COUNTER__, pak, pak_scope_start, 1, __func__)
#endif
#endif

#endif
