/* The recorder holds all that one pak has recorded: its names, its component and the state of
 * each thread. */
#ifndef PAK_RECORD_RECORDER_H
#define PAK_RECORD_RECORDER_H

#include "base/registry.h"
#include "record/component.h"
#include "record/couplings.h"
#include "record/overhead.h"
#include "record/run_facts.h"
#include "record/teams.h"
#include "record/thread.h"

struct pak_recorder_options {
    uint64_t capacity; /* 0: timers only */
    bool traces_timers;
    bool avoids_fast_path;
    bool keeps_start; /* the rings keep their first events */
    struct pak_listener listener;
    struct pak_costs costs;
    void (*prepare_thread)(void); /* if not NULL, called by each thread before it records */
};

/* The rank's part in pak's own collectives, which have no events. */
struct pak_own_collectives {
    _Atomic uint64_t group; /* the id of the ranks that report together; 0 for a lone one */
    atomic_int group_size;
    _Atomic uint64_t reports;   /* how many it has begun */
    _Atomic(char const *) call; /* that a thread is in, or NULL */
    atomic_int tid;             /* of that thread */
    _Atomic pak_ns_t changed;   /* when a call last began or ended; 0 if none has */
};

struct pak_recorder {
    uint64_t serial; /* never reused, unlike the address */
    /* Set before any thread records. */
    struct pak_recorder_options options;
    /* The list only grows, so that anyone may walk it without a lock. */
    _Atomic(struct pak_thread *) threads;
    struct pak_teams teams;
    _Atomic pak_pause_t pause; /* changed under `attaching`, as is each thread's copy */
    _Atomic pak_ns_t writing;  /* see struct pak_costs */
    _Atomic uint64_t refused;
    _Atomic uint64_t abandoned; /* left open by ended threads whose state was reused */
    atomic_uint setups_begun;   /* a bit for each type of setup event */
    struct pak_component_choice component;
    struct pak_declarations couplings;
    _Atomic(char const *) coupler;  /* the name of the one whose calls are traced, or NULL */
    _Atomic uintptr_t coupler_site; /* the return address of the latest of them */
    struct pak_run_facts facts;
    struct pak_own_collectives own_collectives;
    struct pak_mpi_record *mpi; /* NULL unless preloaded; set before any thread records */
    int pid;
    unsigned fork_generation;
    uint32_t thread_count;
    pthread_mutex_t attaching;
    struct pak_registry_link link;
    struct pak_names names;
};

#define PAK_FOR_EACH_THREAD(thread, recorder)                                                      \
    for (struct pak_thread * (thread) = PAK_ACQUIRE((recorder)->threads); (thread);                \
         (thread) = PAK_ACQUIRE((thread)->next))

/* Returns NULL without memory. */
struct pak_recorder *pak_recorder_new(pak_name_encoder *encode);
void pak_recorder_delete(struct pak_recorder *recorder);

/* Returns true in a forked child, for a recorder that its parent made. */
bool pak_recorder_is_inherited(struct pak_recorder const *recorder);

/* Each thread remembers its state for the paks that it used last. */
enum { PAK_THREAD_CACHE_SIZE = 4 };

struct pak_thread_cache {
    uint64_t serials[PAK_THREAD_CACHE_SIZE];
    uint64_t
        fast_path_serials[PAK_THREAD_CACHE_SIZE]; /* the same, or 0 where there is no fast path */
    struct pak_thread *threads[PAK_THREAD_CACHE_SIZE];
};

extern PAK_HIDDEN PAK_THREAD_LOCAL struct pak_thread_cache pak_thread_cache;

PAK_INLINE struct pak_thread *pak_recorder_cached_thread(uint64_t serial)
{
    size_t const i = serial % PAK_THREAD_CACHE_SIZE;
    return PAK_LIKELY(pak_thread_cache.serials[i] == serial) ? pak_thread_cache.threads[i] : NULL;
}

/* Returns whether the public calls may take their fast path: the thread's state is cached, the
 * clock is the cycle counter, and no listener or handler wants to hear of each event. */
PAK_INLINE bool pak_recorder_fast_path_thread(uint64_t serial, struct pak_thread **thread)
{
    size_t const i = serial % PAK_THREAD_CACHE_SIZE;
    *thread = pak_thread_cache.threads[i];
    return PAK_LIKELY(pak_thread_cache.fast_path_serials[i] == serial);
}

/* Gives the calling thread's state; PAK_NOT_RECORDED in a forked child. */
int pak_recorder_attach(struct pak_recorder *recorder, struct pak_thread **thread);

/* Returns the state of the living thread with that id of the kernel's, or NULL. Async-signal-safe.
 */
struct pak_thread *pak_recorder_find_thread(struct pak_recorder *recorder, int tid);

/* Stops or starts the timers' clock, for all threads. */
void pak_recorder_set_paused(struct pak_recorder *recorder, bool is_paused);

/* The length of all pauses so far. This and the next are async-signal-safe. */
pak_ns_t pak_recorder_paused(struct pak_recorder *recorder);
struct pak_costs pak_recorder_costs(struct pak_recorder *recorder);

/* Sums over all threads. Async-signal-safe. */
struct pak_recorder_counts {
    uint64_t progress; /* starts, stops and filtered events */
    uint64_t finished; /* events that have entered a ring */
    uint64_t filtered;
    uint64_t untotalled;
};

struct pak_recorder_counts pak_recorder_count(struct pak_recorder *recorder);

static inline uint64_t pak_recorder_progress(struct pak_recorder *recorder)
{
    return pak_recorder_count(recorder).progress;
}

/* That of the process's main thread alone, or of all threads if it has never recorded. */
uint64_t pak_recorder_main_progress(struct pak_recorder *recorder);

#endif
