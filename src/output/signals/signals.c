#include "output/signals/signals.h"

#include "base/cancellation.h"
#include "base/signal_action.h"
#include "observe/cpu_timer.h"
#include "observe/interrupted.h"
#include "output/files/deferred_signals.h"
#include "output/files/watchdog.h"
#include "output/signals/signal_stack.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A launcher that signals all ranks kills the rest within milliseconds of the first death. So a
 * rank that has saved waits this long before it dies, to let the others save too. */
#define WAIT_FOR_PEERS (200 * PAK_MILLISECOND)

/* On a smaller alternate stack, the model's handler runs without our timer's. */
enum { ROOM_FOR_TWO_HANDLERS = 32 * 1024 };

struct hook {
    int number;
    bool can_be_fault;
    bool is_installed;            /* also if a later handler may still call ours */
    atomic_bool earlier_is_reset; /* it had SA_RESETHAND, and has run */
    char const *name;
    struct sigaction earlier;
};

#define HOOK(signal, fault)                                                                        \
    {                                                                                              \
        .number = (signal), .can_be_fault = (fault), .name = #signal                               \
    }

static struct hook hooks[] = {HOOK(SIGTERM, false), HOOK(SIGINT, false), HOOK(SIGXCPU, false),
                              HOOK(SIGABRT, false), HOOK(SIGSEGV, true), HOOK(SIGBUS, true),
                              HOOK(SIGFPE, true),   HOOK(SIGILL, true),  HOOK(SIGTRAP, true)};

static struct pak_registry targets;
static struct pak_lock setup_lock;
static int watchers;

static void on_signal(int number, siginfo_t *info, void *context);

static bool is_ours(struct sigaction const *action)
{
    return (action->sa_flags & SA_SIGINFO) && action->sa_sigaction == on_signal;
}

static struct sigaction earlier_action(struct hook *hook)
{
    return atomic_load(&hook->earlier_is_reset) ? (struct sigaction){.sa_handler = SIG_DFL}
                                                : hook->earlier;
}

static struct pak_caught_signal classify(struct hook const *hook, struct sigaction const *earlier,
                                         siginfo_t const *info, bool is_called_by_kernel)
{
    struct pak_caught_signal caught = {
        .name = hook->name, .source = PAK_SOURCE_OTHER, .thread = pak_thread_token()};
    if (info && info->si_code > 0)
        caught.source = PAK_SOURCE_KERNEL;
    else if (info && info->si_pid == getpid())
        caught.source = PAK_SOURCE_SELF;
    caught.is_fault = hook->can_be_fault && caught.source == PAK_SOURCE_KERNEL;
    caught.is_abort = hook->number == SIGABRT && caught.source == PAK_SOURCE_SELF;

    /* A fault cannot be ignored. Other signals do not kill process 1, and a later handler
     * that only passes them on to us has not asked to die. */
    caught.is_fatal = caught.is_fault
                          ? !pak_action_is_function(earlier)
                          : earlier->sa_handler == SIG_DFL && getpid() != 1 && is_called_by_kernel;
    return caught;
}

static struct pak_signal_target *target_of(struct pak_registry_link *link)
{
    return PAK_CONTAINER_OF(link, struct pak_signal_target, link);
}

/* What the interrupted code was doing. */
struct interrupted {
    bool is_writing;
    bool is_moving_files;
};

static void look_for_own_lock(struct pak_registry_link *link, void *context)
{
    struct pak_rank_files *const files = target_of(link)->files;
    struct interrupted *const found = context;
    if (!pak_lock_is_mine(&files->lock))
        return;
    found->is_writing = true;
    found->is_moving_files |= atomic_load(&files->writer.is_moving_files);
}

/* The model's handler may flush, exit or jump away, so it must not run inside one of our
 * writes. A fatal signal can take a write over, but not the moving of files. The signal is
 * sent again, and stays blocked until that is over. */
static bool defer(int number, siginfo_t *info, ucontext_t *context, bool is_fatal)
{
    struct interrupted found = {false, false};
    pak_registry_visit(&targets, look_for_own_lock, &found);
    if (!(is_fatal ? found.is_moving_files : found.is_writing) ||
        syscall(SYS_rt_tgsigqueueinfo, getpid(), pak_own_tid(), number, info) != 0)
        return false;
    if (is_fatal)
        pak_watchdog_start();
    sigaddset(&context->uc_sigmask, number);
    pak_deferred_signals_add(number);
    return true;
}

struct visit {
    struct pak_caught_signal caught;
    bool has_peers;
};

static void save_target(struct pak_registry_link *link, void *context)
{
    struct pak_signal_target *const target = target_of(link);
    struct visit *const visit = context;
    visit->has_peers |= target->files->writer.plan->place.world_size > 1;
    struct pak_caught_signal caught = visit->caught;
    if (!target->files->writer.plan->options.records_stacks)
        caught.context = NULL;
    pak_signal_save(target, &caught);
}

static void note_survived(struct pak_registry_link *link, void *caught)
{
    pak_signal_note_survived(target_of(link), caught);
}

/* The signal is blocked here, so it strikes as the handler returns, and a core file shows
 * the interrupted code. */
static void die_by(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(number);
}

/* Calls the earlier handler as the kernel would have, with the mask that it asked for. */
static void call_earlier(struct hook *hook, struct sigaction const *earlier, siginfo_t *info,
                         void *context, bool is_called_by_kernel)
{
    if (earlier->sa_flags & SA_RESETHAND)
        atomic_store(&hook->earlier_is_reset, true);
    if (is_called_by_kernel) {
        sigset_t mask = earlier->sa_mask;
        for (int number = 1; number < NSIG; number++)
            if (sigismember(&((ucontext_t *)context)->uc_sigmask, number) == 1)
                sigaddset(&mask, number);
        if (!(earlier->sa_flags & SA_NODEFER))
            sigaddset(&mask, hook->number);
        if (pak_alternate_stack_room(context, (uintptr_t)&mask) < ROOM_FOR_TWO_HANDLERS)
            sigaddset(&mask, PAK_TIMER_SIGNAL);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
    if (earlier->sa_flags & SA_SIGINFO)
        earlier->sa_sigaction(hook->number, info, context);
    else
        earlier->sa_handler(hook->number);
}

/* A handler that means to die resets the action or raises the signal again, and abort
 * goes on whatever the handler does. A pending signal that will come to us is only the next one. */
static bool lives_on(struct hook *hook, struct pak_caught_signal const *caught)
{
    sigset_t pending;
    sigpending(&pending);
    struct sigaction const current = pak_signal_action(hook->number);
    bool const is_pending = sigismember(&pending, hook->number) == 1;
    bool const is_reset = current.sa_handler == SIG_DFL || atomic_load(&hook->earlier_is_reset);
    if (caught->is_fault)
        return !is_pending && !is_reset;
    return !caught->is_abort && !(is_pending && (is_reset || !is_ours(&current)));
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int const saved_errno = errno;
    struct hook *hook = hooks;
    while (hook->number != number && hook < hooks + PAK_COUNT_OF(hooks) - 1)
        hook++;
    struct sigaction const earlier = earlier_action(hook);
    struct sigaction const current = pak_signal_action(number);
    bool const is_called_by_kernel = info && context && is_ours(&current);
    struct visit visit = {.caught = classify(hook, &earlier, info, is_called_by_kernel)};
    bool const can_wait = is_called_by_kernel && !visit.caught.is_fault && !visit.caught.is_abort;
    if (can_wait && defer(number, info, context, visit.caught.is_fatal)) {
        errno = saved_errno;
        return;
    }
    /* Writes and sleeps are cancellation points, and a crash must not end just this thread. */
    struct pak_cancellation cancellation = pak_hold_cancellation();
    visit.caught.info = info;
    visit.caught.context = info ? context : NULL;
    int const entry = pak_interrupted_add(visit.caught.context);
    pak_registry_visit(&targets, save_target, &visit);

    if (visit.caught.is_fatal) {
        if (visit.has_peers && !visit.caught.is_fault && visit.caught.source != PAK_SOURCE_SELF)
            pak_ns_sleep(WAIT_FOR_PEERS);
        pak_interrupted_remove(entry);
        die_by(number);
        return;
    }
    pak_interrupted_remove(entry);
    pak_restore_cancellation(cancellation);
    errno = saved_errno;
    if (pak_action_is_function(&earlier))
        call_earlier(hook, &earlier, info, context, is_called_by_kernel);
    if (lives_on(hook, &visit.caught)) {
        cancellation = pak_hold_cancellation();
        pak_registry_visit(&targets, note_survived, &visit.caught);
        pak_restore_cancellation(cancellation);
    }
    errno = saved_errno;
}

static void install(struct hook *hook)
{
    struct sigaction const current = pak_signal_action(hook->number);
    if (is_ours(&current) || (hook->is_installed && pak_action_is_function(&current)))
        return;
    /* Catching an ignored signal would interrupt the model's sleeps, and reach its children. */
    if (current.sa_handler == SIG_IGN && !hook->can_be_fault)
        return;
    hook->earlier = current;
    atomic_store(&hook->earlier_is_reset, false);

    /* Only an overflow needs the small alternate stack; the model's handlers may need more. */
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    ours.sa_flags |= pak_action_is_function(&current) ? current.sa_flags & (SA_RESTART | SA_ONSTACK)
                                                      : SA_RESTART;
    if (hook->number == SIGSEGV || hook->number == SIGBUS)
        ours.sa_flags |= SA_ONSTACK;
    sigfillset(&ours.sa_mask);
    hook->is_installed = sigaction(hook->number, &ours, NULL) == 0;
}

/* A handler that was installed after ours stays, and may go on calling ours. */
static void restore_all(void)
{
    for (struct hook *hook = hooks; hook < hooks + PAK_COUNT_OF(hooks); hook++) {
        struct sigaction const current = pak_signal_action(hook->number);
        struct sigaction const earlier = earlier_action(hook);
        if (is_ours(&current))
            hook->is_installed = sigaction(hook->number, &earlier, NULL) != 0;
    }
}

static void leave_child_alone(void)
{
    restore_all();
    memset(&targets, 0, sizeof targets);
    memset(&setup_lock, 0, sizeof setup_lock);
    watchers = 0;
    pak_watchdog_forget();
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, leave_child_alone);
}

void pak_signals_watch(struct pak_signal_target *target)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pak_signal_stack_provide();
    pak_registry_add(&targets, &target->link);
    PAK_SET(target->files->writer.own_handler, on_signal);

    pak_lock_acquire(&setup_lock, PAK_FOREVER);
    if (!target->helper->takes_jobs)
        pak_watchdog_prepare();
    if (watchers++ == 0)
        for (size_t i = 0; i < PAK_COUNT_OF(hooks); i++)
            install(&hooks[i]);
    pak_lock_release(&setup_lock);
}

bool pak_signals_unwatch(struct pak_signal_target *target)
{
    pak_lock_acquire(&setup_lock, PAK_FOREVER);
    if (--watchers == 0)
        restore_all();
    pak_lock_release(&setup_lock);
    return pak_registry_remove(&targets, &target->link);
}
