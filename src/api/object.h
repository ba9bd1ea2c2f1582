/* The pak object, and the functions that the files of the public calls share. */
#ifndef PAK_API_OBJECT_H
#define PAK_API_OBJECT_H

#include "api/settings.h"
#include "collective/membership.h"
#include "output/output.h"
#include "report/baseline.h"
#include "report/render.h"

struct pak {
    /* The hot path reads only these, and they do not change after pak_new... */
    uint64_t serial;
    bool is_tracing;
    bool takes_events; /* for the trace, or for the handler */
    /* ...except this, which changes once. */
    atomic_bool is_named;

    struct pak_recorder *recorder;
    struct pak_output *output;         /* NULL unless tracing */
    struct pak_handler const *handler; /* NULL unless regions are forwarded */
    atomic_uint next_handle;           /* for an event that only the handler gets */
    int saved_report_ranks; /* of the last report that was saved, unless that was local */
    struct pak_group group;
    struct pak_group launch_group; /* all ranks, for a preloaded pak that may communicate */
    atomic_int holders;            /* the model, the preload library, or both */
    atomic_bool is_held_by_model;  /* if not, pak_delete only flushes: see pak_default */
    atomic_bool has_finalized;     /* a preloaded pak, once MPI_Finalize has returned */
    bool is_named_by_user;         /* as with --component, which a coupler's name leaves alone */
    pak_ns_t started;              /* when pak_new or, for a preloaded pak, MPI_Init ended */
    struct pak_baseline baseline;
    pak_ns_t wtime_offset;
    bool has_wtime_offset;
    struct pak_registry_link link;
    char config_path[PATH_MAX];
    struct pak_settings settings;
    struct pak_output_plan plan;
};

/* Returns whether calls on this pak do anything. */
static inline bool pak_is_usable(struct pak const *pak)
{
    return pak && !pak_recorder_is_inherited(pak->recorder);
}

/* What differs for the preload library's pak. */
struct pak_preload {
    char const *component;
    bool may_communicate;
    bool is_before_init;
    bool is_quiet; /* another pak will take its place, and give the warnings */
    pak_ns_t began;
    struct pak_run_directory const *directory; /* claimed already, or NULL */
};

/* These three are called under a guard. `preload` is NULL for the model's own pak. */
struct pak *pak_create(MPI_Comm comm, int capacity, struct pak_preload const *preload);
void pak_release(struct pak *pak);

/* Does the part of a tracing pak's set-up that has to wait for MPI_Init. */
void pak_follow_init(struct pak *pak);
int pak_report_on(struct pak *pak, struct pak_group const *group, FILE *out, char const *words);

/* Collective. Measures the clocks again, if the group has all of a tracing pak's ranks. */
int pak_check_clocks(struct pak *pak, struct pak_group const *group);

/* These make and end the preloaded pak. The first two return NULL if there is none. The second
 * takes over what the first has given, and may replace it. */
struct pak *pak_preloaded_before_init(pak_ns_t began);
struct pak *pak_preloaded_after_init(struct pak *early, pak_ns_t began);
void pak_preloaded_prepare_for_finalize(struct pak *pak);
void pak_preloaded_after_finalize(struct pak *pak);
void pak_preloaded_abort(struct pak *pak, int code, char const *mpi_error);
void pak_preloaded_resume(struct pak *pak);

/* Logs the text, unless another rank of the run has. It is called under a guard. */
void pak_preloaded_log_once(struct pak *pak, char const *text);

/* Shows in the files that this thread is in one of pak's own collectives or, with NULL, has left
 * it. Other ranks would else be taken to wait for one that computes. */
void pak_show_own_call(struct pak *pak, char const *call);
void pak_show_own_call_in_all(char const *call);

/* Returns the preloaded pak if it can be joined. Nobody else gets it until it is unreserved. */
struct pak *pak_preloaded_reserve(void);
void pak_preloaded_unreserve(struct pak *pak);

/* Counts and logs a recording call that failed, and returns its error. Passes
 * PAK_NOT_RECORDED through. */
PAK_COLD int pak_refuse(struct pak *pak, int error, char const *function, char const *name);

void pak_name_component(struct pak *pak, enum pak_namer namer, struct pak_component component);

/* Makes an event's component the rank's, unless the rank has one. */
void pak_suggest_component(struct pak *pak, struct pak_name const *name);

/* It measures them the first time, which is under a guard and after pak_clock_init. */
struct pak_costs pak_measure_costs(void);

/* Reads the filter file, and copies it into the run if there is one. It is collective. */
void pak_load_filter(struct pak *pak, bool has_directory);

/* Collective. Gives the report the filter, if the group can tell which rules matched in the job. */
int pak_report_filter(struct pak *pak, struct pak_group const *group,
                      struct pak_timer_report *report);

/* Logs the rules that matched nothing, if this process is the whole job and made no report. */
void pak_log_unmatched_rules(void);

/* Called under a guard, before any thread records. */
void pak_choose_handler(struct pak *pak, bool may_log);

/* These four are for a pak that has a handler. The last returns whether the event was open. */
void pak_forward_timer_start(struct pak const *pak, int idx, struct pak_name const *name);
void pak_forward_timer_stop(struct pak const *pak, int idx);
int pak_forward_event_start(struct pak const *pak, int handle, int type, char const *name);
bool pak_forward_event_stop(struct pak const *pak, int handle);

/* What a caller keeps of its last put or get, to start the next like it without a search. */
struct pak_event_memo {
    struct pak_thread *thread; /* NULL at first */
    struct pak_cached_label entry;
};

/* Starts an exchange with no action. The label's names are interned, and only its type and put_idx
 * may change between the calls with one memo. The date is followed by a NUL. Returns a handle or
 * PAK_NOT_RECORDED. */
int pak_start_exchange(struct pak *pak, struct pak_event_memo *memo, struct pak_label const *label,
                       union pak_date const *date);

int pak_record_step_mark(struct pak *pak, char const *datetime, pak_ticks_t time);

/* A site's key holds a timer, and the serial of the pak that the timer belongs to. */
enum { PAK_SITE_TIMER_BITS = 20 };

static inline uint64_t pak_site_key(struct pak const *pak, int timer)
{
    return pak->serial << PAK_SITE_TIMER_BITS | (uint64_t)timer;
}

/* Registers the timer, and notes it in the site if there is one. PAK_NOT_RECORDED on error. */
PAK_COLD int pak_site_resolve(struct pak *pak, struct pak_site *site, char const *text,
                              bool is_signature);

/* Has the trace flushed at exit if the pak is still alive then, and makes it a candidate
 * for pak_default. Removing returns whether the pak may be freed. */
void pak_at_exit_add(struct pak *pak);
bool pak_at_exit_remove(struct pak *pak);

/* Saves all paks, as the process is ending without its exit handlers. */
void pak_save_at_abrupt_exit(int status);

#endif
