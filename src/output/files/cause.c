#include "output/files/cause.h"

#include "base/signal_mask.h"
#include "base/time_limits.h"

/* No signal interrupts the holder and it uses no disk, so the wait needs no limit. */
static sigset_t lock(struct pak_cause *cause)
{
    sigset_t const own = pak_block_all_signals();
    pak_lock_acquire(&cause->lock, PAK_FOREVER);
    return own;
}

static void unlock(struct pak_cause *cause, sigset_t const *own)
{
    pak_lock_release(&cause->lock);
    pak_restore_signals(own);
}

static void publish(struct pak_cause *cause)
{
    struct pak_caught_signal const *signal = &cause->survived;
    if (cause->active_count > 0) {
        signal = &cause->active[0].signal;
        atomic_store(&cause->ended, cause->active[0].arrived);
    }
    pak_ns_t active_until = 0;
    for (size_t i = 0; i < cause->active_count; i++)
        if (cause->active[i].expires > active_until)
            active_until = cause->active[i].expires;
    atomic_store(&cause->source, signal->source);
    atomic_store(&cause->name, signal->name);
    atomic_store(&cause->active_until, active_until);
}

static struct pak_active_signal *find(struct pak_cause *cause,
                                      struct pak_caught_signal const *signal)
{
    for (size_t i = 0; i < cause->active_count; i++)
        if (cause->active[i].signal.name == signal->name &&
            cause->active[i].signal.thread == signal->thread)
            return &cause->active[i];
    return NULL;
}

static void drop(struct pak_cause *cause, struct pak_active_signal *entry)
{
    for (cause->active_count--; entry < cause->active + cause->active_count; entry++)
        entry[0] = entry[1];
}

static void drop_expired(struct pak_cause *cause, pak_ns_t now)
{
    for (size_t i = 0; i < cause->active_count;) {
        if (now < cause->active[i].expires) {
            i++;
        } else {
            cause->survived = cause->active[i].signal;
            drop(cause, &cause->active[i]);
        }
    }
}

void pak_cause_enter_handler(struct pak_cause *cause, struct pak_caught_signal const *signal,
                             pak_ns_t now)
{
    sigset_t const own = lock(cause);
    drop_expired(cause, now);
    /* It is listed already if the handler has raised its signal again, or has jumped away before.
     */
    struct pak_active_signal *entry = find(cause, signal);
    if (!entry && cause->active_count < PAK_MAX_ACTIVE_SIGNALS) {
        entry = &cause->active[cause->active_count++];
        entry->signal = *signal;
        entry->arrived = now;
        entry->stack.tid = 0;
    }
    if (entry && signal->context && (signal->is_fault || signal->is_abort)) {
        pak_take_ending_stack(&entry->stack, signal->context,
                              signal->is_fault ? signal->info : NULL);
        atomic_store(&cause->has_had_stack, true);
    }
    /* The model's handler may take a while to end the process, while other threads record.
     * It may also jump away and never tell us that the model lives. */
    if (entry)
        entry->expires =
            signal->is_fatal ? PAK_FOREVER : now + pak_time_limit(PAK_LIMIT_MODEL_HANDLER);
    publish(cause);
    unlock(cause, &own);
}

bool pak_cause_leave_handler(struct pak_cause *cause, struct pak_caught_signal const *signal)
{
    sigset_t const own = lock(cause);
    struct pak_active_signal *const entry = find(cause, signal);
    if (entry) {
        /* A fault that the model mends, as a garbage collector does, must not pass for a crash. */
        if (!signal->is_fault)
            cause->survived = *signal;
        drop(cause, entry);
        publish(cause);
    }
    unlock(cause, &own);
    return entry != NULL;
}

void pak_cause_take_exit_stack(struct pak_cause *cause)
{
    ucontext_t context = {0};
    getcontext(&context);
    sigaltstack(NULL, &context.uc_stack); /* A handler on that stack may have called exit. */
    sigset_t const own = lock(cause);
    pak_take_ending_stack(&cause->exit_stack, &context, NULL);
    atomic_store(&cause->has_had_stack, true);
    unlock(cause, &own);
}

bool pak_cause_read_stack(struct pak_cause *cause, struct pak_thread_stack *stack)
{
    if (!atomic_load(&cause->has_had_stack))
        return false;
    sigset_t const own = lock(cause);
    struct pak_thread_stack const *const of_signal = &cause->active[0].stack;
    bool const is_of_signal =
        cause->active_count > 0 && of_signal->tid != 0 && of_signal->time >= cause->exit_stack.time;
    *stack = is_of_signal ? *of_signal : cause->exit_stack;
    unlock(cause, &own);
    return stack->tid != 0;
}
