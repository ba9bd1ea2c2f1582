/* What a file's comments say; doc/formats.md describes each key. Texts are pooled and
 * "" when absent. An absent number is PAK_NO_NUMBER, an absent time PAK_NO_TIME. */
#ifndef PAK_READ_COMMENTS_H
#define PAK_READ_COMMENTS_H

#include "format/comments.h"
#include "read/mpi.h"
#include "read/stacks.h"
#include "read/value.h"
#include "read/waits.h"
#include "record/checkpoint.h"

struct pak_read_header {
    int64_t format_version;
    char const *run_id;
    int64_t rank;
    int64_t size;
    int64_t world_rank;
    int64_t world_size;
    char const *component;
    int64_t component_rank;
    int64_t component_size;
    char const *host;
    int64_t pid;
    int64_t pid_namespace;
    char const *mode;
    int64_t stride;
    pak_ns_t interval;
    pak_ns_t standstill; /* absent unless ranks that the stride leaves out write in a hang */
    pak_ns_t origin;     /* since 1970; each pak of a launch has its own */
    char const *clock;
    pak_ns_t clock_offset;
    pak_ns_t clock_uncertainty; /* PAK_NO_TIME if the clocks were not aligned */
    pak_ns_t clock_origin;
    int64_t preloaded; /* 1, or absent */
};

struct pak_read_status {
    int64_t state; /* an enum pak_state; PAK_NO_NUMBER if there is no status */
    char const *signal;
    int64_t signal_source; /* an enum pak_signal_source */
    int64_t exit_status;
    int64_t finalized; /* 0, or absent */
    char const *mpi_error;
    pak_ns_t ended;
    int64_t write_error;
    pak_ns_t updated;
    int64_t progress;
    pak_ns_t unchanged_for;
    int64_t dropped;
    char const *last_rows; /* see pak_reader_last_rows */
};

struct pak_read_timer {
    int64_t number; /* the N of timer.N, which `parent` refers to */
    char const *name;
    int64_t parent;
    int64_t thread;
    int64_t calls;
    pak_ns_t inclusive;
    pak_ns_t exclusive;
    int64_t running;
    pak_ns_t mpi;
    pak_ns_t exchanges;
    pak_ns_t shortest;
    pak_ns_t longest;
};

struct pak_read_field {
    int64_t number;
    int64_t type; /* a pak_event_type_t */
    char const *name;
    char const *component; /* "": the rank's */
    char const *grid;
    int64_t put_idx;
    int64_t calls;
    int64_t transfers;
    pak_ns_t seconds;
    pak_ns_t longest;
    char const *date;
    pak_ns_t local_seconds;
    char const *reached;
};

struct pak_read_coupling {
    int64_t number;
    char const *source_component;
    char const *source_field;
    int64_t put_idx;
    char const *target_component;
    char const *target_field;
    char const *end; /* only a coupler's has this and the rest */
    int64_t entry;
    char const *period;
    char const *source_lag;
    char const *target_lag;
};

struct pak_read_clock_check {
    int64_t number;
    pak_ns_t time;
    pak_ns_t ahead;
    pak_ns_t uncertainty;
};

struct pak_read_wall_clock {
    int64_t number;
    pak_ns_t time;
    pak_ns_t unix_time;
};

/* A bin of the history, which starts where the one before it ends. */
struct pak_read_bin {
    int64_t number;
    pak_ns_t end;
    pak_ns_t mpi;
    pak_ns_t cpu;
    pak_ns_t queued;
    int64_t mapped;
    int64_t memory;
    struct pak_read_waits waits; /* needs PAK_READ_HISTORY */
};

struct pak_read_cores {
    int64_t busy_threads;
    int64_t idle_percent;
    struct pak_rank_list allowed;
};

/* One call of pak_set_metadata. */
struct pak_read_fact {
    int64_t number;
    char const *key;
    char const *value;
};

struct pak_read_steps {
    int64_t count;
    int64_t cores;
    pak_ns_t last;
    pak_ns_t wall_seconds;
    int64_t model_days;
    pak_ns_t model_seconds;
    char const *calendar;
    int64_t calendar_assumed;
};

struct pak_read_filter {
    char const *file;
    int64_t id;
    int64_t rules;
    char const *matched;
};

struct pak_read_costs {
    pak_ns_t timer;
    pak_ns_t event;
    pak_ns_t writing;
};

/* The rank's part in pak's own collectives. */
struct pak_read_group {
    int64_t id;
    int64_t size;
    int64_t reports;
    pak_ns_t time;
    char const *call;
    int64_t tid;
};

struct pak_read_thread {
    int64_t number;
    int64_t thread;
    int64_t tid; /* absent once it has ended */
    pak_ns_t last_event;
    pak_ns_t seconds;
    pak_ns_t asleep;
    pak_ns_t cpu;
    pak_ns_t mpi_cpu;
    int64_t mpi_calls;
    char const *misuse;
};

/* Each list is in order of `number`. */
struct pak_read_totals {
    pak_ns_t updated;       /* PAK_NO_TIME if there are no totals */
    pak_ns_t sites_updated; /* absent if they are as new as the rest */
    int64_t rows;
    int64_t filtered;
    int64_t refused;
    int64_t untotalled;
    int64_t ring_memory;
    char const *furthest_setup; /* a type's name, or PAK_NO_SETUP */
    int64_t catches_sigterm;
    char const *coupler;
    int64_t coupler_site;
    pak_ns_t flush_time;
    pak_ns_t init_ended;
    pak_ns_t finalize_began;
    pak_ns_t paused;
    struct pak_read_costs costs;
    struct pak_read_steps steps;
    struct pak_read_group group;
    struct pak_read_cores cores;
    struct pak_read_filter filter;
    struct pak_read_bin *bins; /* needs PAK_READ_HISTORY or PAK_READ_TRENDS */
    size_t bin_count;
    struct pak_checkpoint *checkpoints; /* needs PAK_READ_TRENDS */
    size_t checkpoint_count;
    struct pak_read_thread *threads; /* needs PAK_READ_STACKS */
    size_t thread_count;
    struct pak_read_fact *facts; /* metadata.N; needs PAK_READ_TIMERS */
    size_t fact_count;
    struct pak_read_timer *timers;
    size_t timer_count;
    struct pak_read_field *fields;
    size_t field_count;
    struct pak_read_coupling *couplings;
    size_t coupling_count;
    struct pak_read_clock_check *clock_checks;
    size_t clock_check_count;
    struct pak_read_wall_clock *wall_clocks;
    size_t wall_clock_count;
    struct pak_read_function *functions; /* mpi.N; needs PAK_READ_FUNCTIONS */
    size_t function_count;
    struct pak_read_site *sites; /* needs PAK_READ_SITES */
    size_t site_count;
    struct pak_read_peer *peers;
    size_t peer_count;
    struct pak_read_comm *comms;
    size_t comm_count;
    struct pak_read_module *modules;
    size_t module_count;
    struct pak_read_look look;
    struct pak_read_stack *stacks; /* needs PAK_READ_STACKS */
    size_t stack_count;
    struct pak_read_sampling sampling;
    struct pak_read_sample *samples; /* needs PAK_READ_SAMPLES */
    size_t sample_count;
    struct pak_read_binary *binaries; /* needs either */
    size_t binary_count;
};

struct pak_comments {
    struct pak_read_header header;
    struct pak_read_status status;
    struct pak_read_totals totals;
    char const *truncated; /* why the trace stopped taking every row, or "" */
    int64_t newest_rows;   /* so many of its last rows were the newest when they were written */
    size_t next_key;       /* where the parser starts its search for the next key */
};

/* These flags choose the optional lists. A caller saves time and memory by not asking for them. */
enum {
    PAK_READ_TIMERS = 1,
    PAK_READ_CLOCKS = 2,
    PAK_READ_FUNCTIONS = 4,
    PAK_READ_NO_LISTS = 8,
    PAK_READ_RUNNING_TIMERS = 16, /* only running timers; their parents may be absent */
    PAK_READ_STACKS = 32,
    PAK_READ_SAMPLES = 64,
    PAK_READ_HISTORY = 128,
    PAK_READ_SITES = 512, /* 256 is PAK_READ_TAIL */
    PAK_READ_TRENDS = 2048
};

/* Whether the trace ends where it was cut off, with no newer rows after that. */
static inline bool pak_ends_early(struct pak_comments const *comments)
{
    return comments->truncated[0] && comments->newest_rows <= 0;
}

/* Makes everything absent. */
void pak_comments_init(struct pak_comments *comments, struct pak_pool *pool);
void pak_comments_free(struct pak_comments *comments);

/* Gives back the lists' spare room. Nothing may be read into them afterwards. */
void pak_totals_trim(struct pak_read_totals *totals);

/* Frees all lists but those of the clocks and the peers. */
void pak_totals_drop_details(struct pak_read_totals *totals);

/* NULL if the rank has no such entry. */
struct pak_read_comm const *pak_totals_comm(struct pak_read_totals const *totals, int64_t id);
struct pak_read_module const *pak_totals_module(struct pak_read_totals const *totals, int64_t site);
struct pak_read_site const *pak_totals_site(struct pak_read_totals const *totals, int64_t number);

/* The parent of the timer at that index. It comes before its child, so no path is a loop. */
struct pak_read_timer const *pak_totals_parent(struct pak_read_totals const *totals, size_t index);

/* Takes in one "key=value", in a reader's buffer, which it may overwrite. Returns false if the key
 * is known and the value is not one that it can have. */
bool pak_comments_read(struct pak_comments *comments, char *key, char *value, unsigned lists,
                       struct pak_pool *pool);

#endif
