/* The "# key=value" lines above and below the rows; doc/formats.md says what they mean. */
#ifndef PAK_FORMAT_COMMENTS_H
#define PAK_FORMAT_COMMENTS_H

#include "record/recorder.h"

#define PAK_CHECKSUM_KEY "checksum"
#define PAK_TOTALS_CHECKSUM_KEY "totals_checksum"
#define PAK_TOTALS_CHANGES_KEY "totals_changes"
#define PAK_LAST_ROWS_KEY "last_rows"
#define PAK_FILTER_COPY_NAME "filter.txt"
#define PAK_NO_SETUP "none"
#define PAK_REPORT_CALL "pak_report"
#define PAK_TRUNCATED_LINE "# truncated=max_bytes\n"

/* The totals say of so many of a filter's rules whether they have matched. */
enum { PAK_RULES_IN_FILES = 8192 };

/* Rows within a comment have their commas and bars exchanged, as a comma would take three bytes. */
static inline char pak_swap_comma(char c)
{
    return (char)(c == ',' ? '|' : c == '|' ? ',' : c);
}

/* A process's place in the run. */
struct pak_place {
    int rank;
    int size;
    int world_rank;
    int world_size;
};

struct pak_clock_offset {
    pak_ns_t offset;
    pak_ns_t uncertainty; /* negative: the clocks were not aligned */
};

struct pak_header {
    char const *run_id;
    struct pak_place place;
    struct pak_component component;
    char const *host;
    int pid;
    int64_t pid_namespace;
    char const *mode;
    int64_t stride;
    pak_ns_t interval;
    pak_ns_t standstill; /* 0: ranks that the stride leaves out never write */
    pak_ns_t wall_origin;
    char const *clock;
    struct pak_clock_offset alignment;
    pak_ns_t clock_origin;
    bool is_preloaded;
};

enum pak_state {
    PAK_STATE_RUNNING,
    PAK_STATE_FINISHED,
    PAK_STATE_EXITED,
    PAK_STATE_SIGNAL,
    PAK_STATE_ABORTED,
    PAK_STATE_COUNT
};

enum pak_signal_source { PAK_SOURCE_KERNEL, PAK_SOURCE_SELF, PAK_SOURCE_OTHER, PAK_SOURCE_COUNT };

extern char const *const pak_state_names[PAK_STATE_COUNT];
extern char const *const pak_misuse_names[PAK_MISUSE_COUNT];
extern char const *const pak_coupling_end_names[PAK_END_COUNT];
extern char const *const pak_signal_source_names[PAK_SOURCE_COUNT];

struct pak_status {
    enum pak_state state;
    int exit_status; /* negative: none */
    bool skipped_finalize;
    char const *mpi_error; /* the class of a fatal one, or NULL */
    int write_error;       /* an errno value, or 0 */
    char const *signal;    /* NULL: none */
    enum pak_signal_source signal_source;
    bool has_ended;
    pak_ns_t ended;
    pak_ns_t updated;
    uint64_t progress;
    pak_ns_t unchanged_for;
    uint64_t dropped;
};

struct pak_counts {
    pak_ns_t updated;
    uint64_t rows;
    uint64_t filtered;
    uint64_t refused;
    uint64_t untotalled;
    uint64_t ring_memory;
    unsigned setups_begun; /* a bit for each type */
    bool catches_sigterm;
    char const *coupler; /* or NULL */
    uintptr_t coupler_site;
    pak_ns_t flush_time; /* negative: not wanted */
    pak_ns_t paused;
    struct pak_costs costs;
};

struct pak_timer_totals {
    int64_t parent; /* negative at the top */
    uint32_t thread;
    struct pak_timer_figures figures;
    bool has_mpi; /* its MPI calls are traced */
    struct pak_name const *name;
};

struct pak_thread_totals {
    uint32_t thread;
    int tid;
    pak_ns_t last_event;
    struct pak_thread_times times; /* while the main thread has stood still; may be all zero */
    enum pak_misuse misuse;
};

/* A clock check or a wall-clock anchor. */
struct pak_clock_reading {
    pak_ns_t time;
    pak_ns_t value;
    pak_ns_t uncertainty;
};

/* The comments and the column names. */
char *pak_put_header(char *out, struct pak_header const *header);
char *pak_put_status(char *out, struct pak_status const *status);
/* The part of the status that says how the process exited. */
char *pak_put_exit(char *out, int status, bool skipped_finalize);
/* What follows the trace's newest rows. */
char *pak_put_newest_count(char *out, uint64_t rows, bool is_truncated);
char *pak_put_counts(char *out, struct pak_counts const *counts);
char *pak_put_timer_totals(char *out, uint64_t number, struct pak_timer_totals const *timer);
char *pak_put_field_totals(char *out, uint64_t number, struct pak_label const *label,
                           struct pak_field_totals const *totals, uint64_t slope, bool has_coupler);
char *pak_put_thread_totals(char *out, uint64_t number, struct pak_thread_totals const *thread);
char *pak_put_own_collectives(char *out, struct pak_own_collectives *own, pak_ns_t origin);
char *pak_put_mpi_span(char *out, struct pak_mpi_record *record, pak_ns_t origin);
char *pak_put_filter(char *out, struct pak_filter const *filter);
char *pak_put_coupling(char *out, uint64_t number, struct pak_coupling const *coupling);
char *pak_put_clock_check(char *out, uint64_t number, struct pak_clock_reading const *check);
char *pak_put_wall_clock(char *out, uint64_t number, struct pak_clock_reading const *anchor);

/* Leaves the line open, for padding. */
char *pak_put_checksum(char *out, char const *key, uint64_t checksum);

#endif
