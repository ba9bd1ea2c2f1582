#include "output/files/cause.h"

#include "base/time_limits.h"

#include <signal.h>

/* No signal interrupts the holder and it does no I/O, so the wait needs no limit. */
static sigset_t lock(struct pak_cause *cause)
{
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    pak_lock_acquire(&cause->lock, PAK_FOREVER);
    return own;
}

static void unlock(struct pak_cause *cause, sigset_t const *own)
{
    pak_lock_release(&cause->lock);
    pthread_sigmask(SIG_SETMASK, own, NULL);
}

static void publish(struct pak_cause *cause)
{
    struct pak_caught_signal const *signal = &cause->outlived;
    if (cause->suspect_count > 0) {
        signal = &cause->suspects[0].signal;
        atomic_store(&cause->ended, cause->suspects[0].came);
    }
    pak_ns_t held_until = 0;
    for (size_t i = 0; i < cause->suspect_count; i++)
        if (cause->suspects[i].held_until > held_until)
            held_until = cause->suspects[i].held_until;
    atomic_store(&cause->source, signal->source);
    atomic_store(&cause->name, signal->name);
    atomic_store(&cause->held_until, held_until);
}

static struct pak_suspect *find(struct pak_cause *cause, struct pak_caught_signal const *signal)
{
    for (size_t i = 0; i < cause->suspect_count; i++)
        if (cause->suspects[i].signal.name == signal->name &&
            cause->suspects[i].signal.thread == signal->thread)
            return &cause->suspects[i];
    return NULL;
}

static void drop(struct pak_cause *cause, struct pak_suspect *suspect)
{
    for (cause->suspect_count--; suspect < cause->suspects + cause->suspect_count; suspect++)
        suspect[0] = suspect[1];
}

static void drop_expired(struct pak_cause *cause, pak_ns_t now)
{
    for (size_t i = 0; i < cause->suspect_count;) {
        if (now < cause->suspects[i].held_until) {
            i++;
        } else {
            cause->outlived = cause->suspects[i].signal;
            drop(cause, &cause->suspects[i]);
        }
    }
}

void pak_cause_suspect(struct pak_cause *cause, struct pak_caught_signal const *signal,
                       pak_ns_t now)
{
    sigset_t const own = lock(cause);
    drop_expired(cause, now);
    /* Found if the handler has raised its signal again, or has jumped away before. */
    struct pak_suspect *suspect = find(cause, signal);
    if (!suspect && cause->suspect_count < PAK_MAX_SUSPECTS) {
        suspect = &cause->suspects[cause->suspect_count++];
        *suspect = (struct pak_suspect){.signal = *signal, .came = now};
    }
    /* The model's handler may take a while to end the process, while other threads record.
     * It may also jump away and never tell us that the model lives. */
    if (suspect)
        suspect->held_until =
            signal->is_fatal ? PAK_FOREVER : now + pak_time_limit(PAK_LIMIT_MODEL_HANDLER);
    publish(cause);
    unlock(cause, &own);
}

bool pak_cause_acquit(struct pak_cause *cause, struct pak_caught_signal const *signal)
{
    sigset_t const own = lock(cause);
    struct pak_suspect *const suspect = find(cause, signal);
    if (suspect) {
        /* A fault that the model mends, as a garbage collector does, must not pass for a crash. */
        if (!signal->is_fault)
            cause->outlived = *signal;
        drop(cause, suspect);
        publish(cause);
    }
    unlock(cause, &own);
    return suspect != NULL;
}
