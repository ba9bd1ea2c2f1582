/* The list of the paks that exist. The oldest is the default, and all are saved at exit. */
#include "api/object.h"

#include "base/guard.h"

#include <stdlib.h>
#include <unistd.h>

static struct pak_registry living;
static _Atomic(struct pak *) oldest;
static pthread_mutex_t choosing = PTHREAD_MUTEX_INITIALIZER;
static atomic_int owner; /* the process that has made the paks */
static int exit_status = -1;

static void note_exit_status(int status, void *unused)
{
    (void)unused;
    exit_status = status & 0xFF;
}

static void forget_parents_paks(void)
{
    memset(&living, 0, sizeof living);
    atomic_store(&oldest, NULL);
    pthread_mutex_init(&choosing, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parents_paks);
}

static void watch_exit_status(void)
{
#ifdef __GLIBC__
    on_exit(note_exit_status, NULL);
#else
    (void)note_exit_status;
#endif
}

struct pak *pak_default(void)
{
    return PAK_ACQUIRE(oldest);
}

static void note_pak(struct pak_registry_link *link, void *last)
{
    *(struct pak **)last = PAK_CONTAINER_OF(link, struct pak, link);
}

/* The registry has the newest first. */
static void choose_default(void)
{
    struct pak *last = NULL;
    pthread_mutex_lock(&choosing);
    pak_registry_visit(&living, note_pak, &last);
    atomic_store(&oldest, last);
    pthread_mutex_unlock(&choosing);
}

void pak_at_exit_add(struct pak *pak)
{
    static pthread_once_t forks = PTHREAD_ONCE_INIT;
    static pthread_once_t status = PTHREAD_ONCE_INIT;
    pthread_once(&forks, watch_forks);
    if (pak->output || pak->recorder->names.filter)
        pthread_once(&status, watch_exit_status);
    atomic_store(&owner, getpid());
    pak_registry_add(&living, &pak->link);
    choose_default();
}

bool pak_at_exit_remove(struct pak *pak)
{
    bool const is_unlisted = pak_registry_remove(&living, &pak->link);
    choose_default();
    return is_unlisted;
}

static void show_own_call(struct pak_registry_link *link, void *call)
{
    pak_show_own_call(PAK_CONTAINER_OF(link, struct pak, link), *(char const **)call);
}

void pak_show_own_call_in_all(char const *call)
{
    pak_registry_visit(&living, show_own_call, &call);
}

/* Frees nothing, since other threads may still be recording. */
static void save(struct pak_registry_link *link, void *context)
{
    struct pak *const pak = PAK_CONTAINER_OF(link, struct pak, link);
    struct pak_end end = *(struct pak_end const *)context;
    if (atomic_load(&pak->has_finalized) && !atomic_load(&pak->is_held_by_model))
        end.state = PAK_STATE_FINISHED;
    if (pak->output)
        pak_output_end(pak->output, end);
    pak_problems_summarize(&pak->plan.problems);
}

static void save_all(int status, bool may_be_in_handler)
{
    /* A child may have been made without the fork handlers, and may even share our memory. */
    if (atomic_load(&owner) != getpid())
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    struct pak_end end = {PAK_STATE_EXITED, status, pak_mpi_is_running(), NULL, may_be_in_handler};
    pak_registry_visit(&living, save, &end);
    pak_output_end_after_delete(end);
    pak_guard_leave(&guard);
}

void pak_save_at_abrupt_exit(int status)
{
    save_all(status, true);
}

/* A destructor runs after the model's own exit handlers, which may still record or delete. */
__attribute__((destructor)) static void save_living_paks(void)
{
    save_all(exit_status, false);
    /* A program that failed may not have come to its regions. */
    if (exit_status <= 0 && atomic_load(&owner) == getpid())
        pak_log_unmatched_rules();
}
