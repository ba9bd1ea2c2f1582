/* Saves the paks that are never deleted. */
#include "object.h"

#include "base/guard.h"

#include <stdlib.h>
#include <unistd.h>

static struct pak_registry living;
static int exit_status = -1;

static void note_exit_status(int status, void *unused)
{
    (void)unused;
    exit_status = status & 0xFF;
}

static void forget_parents_paks(void)
{
    memset(&living, 0, sizeof living);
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

void pak_at_exit_add(struct pak *pak)
{
    static pthread_once_t forks = PTHREAD_ONCE_INIT;
    static pthread_once_t status = PTHREAD_ONCE_INIT;
    pthread_once(&forks, watch_forks);
    if (pak->output)
        pthread_once(&status, watch_exit_status);
    pak_registry_add(&living, &pak->link);
}

bool pak_at_exit_remove(struct pak *pak)
{
    return pak_registry_remove(&living, &pak->link);
}

/* Frees nothing, since other threads may still be recording. */
static void save(struct pak_registry_link *link, void *unused)
{
    (void)unused;
    struct pak *const pak = PAK_CONTAINER_OF(link, struct pak, link);
    if (pak->pid != getpid()) /* a child made without the fork handlers */
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak->output)
        pak_output_end(pak->output, PAK_STATE_EXITED, exit_status);
    pak_problems_summarize(&pak->plan.problems);
    pak_guard_leave(&guard);
}

/* A destructor runs after the model's own exit handlers, which may still record or delete. */
__attribute__((destructor)) static void save_living_paks(void)
{
    pak_registry_visit(&living, save, NULL);
}
