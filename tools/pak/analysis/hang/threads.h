/* What each thread of a rank is doing, by its native stack. */
#ifndef PAK_ANALYSIS_HANG_THREADS_H
#define PAK_ANALYSIS_HANG_THREADS_H

#include "analysis/hang/job.h"
#include "model/stacks.h"

/* The earlier, the more a thread says about why its rank stands still. */
enum hang_activity {
    HANG_ENDING,
    HANG_BUSY,
    HANG_BLOCKED, /* asleep on a lock or a file */
    HANG_PAUSING, /* asleep for a set time */
    HANG_IN_MPI,  /* in a call that has no row */
    HANG_IN_TRACED_CALL,
    HANG_POLLING, /* within a coupler's event, where it was caught by chance */
    HANG_AWAITS_THREADS,
    HANG_NOT_THE_MODELS /* it runs none of the model's code */
};

struct hang_thread {
    struct pak_snapshot const *pak;
    struct pak_read_stack const *read;
    struct pak_source_stack stack;
    enum hang_activity activity;
    struct pak_row const *call; /* the traced MPI call that it is in, or NULL */
    size_t own;          /* its innermost frame in the model's code; stack.count if there is none */
    size_t kept;         /* the innermost such frame whose function it has never left */
    size_t first_in_key; /* from this frame outwards, threads with its key are alike */
    char const *key;     /* equal for threads that are at one place */
    size_t alike;        /* so many threads have its key; 0 for all but the first of them */
};

/* The most telling come first. */
struct hang_threads {
    struct hang_thread *items;
    size_t count;
    struct pak_read_look const *look; /* that they are from, or NULL */
};

/* Has only what still holds at the rank's end. The job keeps the result, since finding it means
 * reading the binaries. */
struct hang_threads const *hang_threads_of(struct hang_job const *job,
                                           struct hang_rank const *rank);

/* Where one of `pak`'s MPI calls was made, or NULL. The same place gives the same pointer. */
struct pak_location const *hang_site_of(struct hang_job const *job, struct pak_snapshot const *pak,
                                        struct pak_row const *row);

/* Whether it is one of those that stand for the rank. */
bool hang_thread_is_telling(struct hang_thread const *thread);

/* The most telling, or NULL. */
static inline struct hang_thread const *hang_lead_thread(struct hang_threads const *threads)
{
    return threads->count > 0 && hang_thread_is_telling(threads->items) ? threads->items : NULL;
}

/* The frame after this one in a folded stack, or stack.count. Such a stack has the model's own
 * frames, and of a library like netCDF the function that was called. */
size_t hang_next_frame(struct hang_thread const *thread, size_t frame);

/* Whether code of that kind lies below the model's innermost frame. */
bool hang_thread_is_within(struct hang_thread const *thread, enum pak_code_kind kind);

/* Whether it sleeps for a set time. */
bool hang_thread_pauses(struct hang_thread const *thread);

/* The MPI function that the most telling thread is in without a row, such as MPI_Pready; or NULL.
 */
char const *hang_untraced_call(struct hang_threads const *threads);

/* What the model's innermost frame has called, or NULL. */
struct pak_location const *hang_callee(struct hang_thread const *thread);

#endif
