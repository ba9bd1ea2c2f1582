#include "observe/cpu_timer.h"

#include "base/cancellation.h"
#include "base/lock.h"
#include "base/signal_action.h"
#include "observe/proc.h"
#include "observe/sample_table.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static enum pak_cpu_clock clock_kind = PAK_USER_TIME;
static struct sigaction earlier;
static int users;

static bool set_timer(struct pak_observed_thread *thread, pak_ns_t time)
{
    struct itimerspec const once = {.it_value = pak_ns_to_timespec(time)};
    int const timer = PAK_GET(thread->timer);
    return timer >= 0 && syscall(SYS_timer_settime, timer, 0, &once, NULL) == 0;
}

static pak_ns_t cpu_time_of(struct pak_observed_thread *thread)
{
    return pak_ns_read(pak_task_clock(PAK_GET(thread->tid), clock_kind));
}

/* Timers fire only at the kernel's ticks. So a sample stands for the time since the one before,
 * and the next comes sooner if this one was late. */
static void add_sample(struct pak_observed_thread *thread, pak_ns_t period,
                       struct pak_unwinder *unwinder, struct pak_stack const *stack)
{
    pak_ns_t const now = cpu_time_of(thread);
    pak_sample_table_add(unwinder, stack, now - atomic_exchange(&thread->sampled_until, now));
    pak_ns_t due = PAK_GET(thread->next_sample);
    due += due <= now ? period : 0;
    due = due <= now ? now + period : due;
    PAK_SET(thread->next_sample, due);
    set_timer(thread, due - now);
}

static void take_stack(struct pak_observed_thread *thread, ucontext_t const *context)
{
    bool const is_asked = atomic_compare_exchange_strong(
        &thread->request, &(enum pak_stack_request){PAK_ASKED}, PAK_ANSWERING);
    /* If the thread blocks the signal, then a call such as ppoll has let it in. */
    if (sigismember(&context->uc_sigmask, PAK_TIMER_SIGNAL) == 1)
        PAK_SET(thread->awaits_signals, true);
    if (PAK_GET(thread->awaits_signals))
        atomic_store(&thread->sample_period, 0);
    pak_ns_t const period = atomic_load(&thread->sample_period);
    if (!is_asked && period == 0)
        return;

    struct pak_registers registers;
    pak_registers_from_context(&registers, context);
    bool const has_room =
        pak_alternate_stack_room(context, (uintptr_t)&registers) >= PAK_ROOM_TO_UNWIND;
    enum pak_unwind_purpose const purpose = is_asked ? PAK_UNWIND_LOOK : PAK_UNWIND_SAMPLE;
    struct pak_unwinder *const unwinder = has_room ? pak_unwinder_claim(purpose) : NULL;
    struct pak_stack const *const stack =
        unwinder ? pak_unwind(unwinder, &registers, purpose) : NULL;
    if (period > 0)
        add_sample(thread, period, unwinder, stack);
    if (is_asked && stack)
        thread->answer = *stack;
    if (is_asked)
        atomic_store(&thread->request, stack ? PAK_ANSWERED : PAK_NOT_ASKED);
    if (unwinder)
        pak_unwinder_release(unwinder);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number;
    int const saved_errno = errno;
    int const index = info && context && info->si_code == SI_TIMER ? info->si_value.sival_int : -1;
    struct pak_cancellation const cancellation = pak_hold_cancellation();
    if (index >= 0 && index < PAK_MAX_OBSERVED_THREADS &&
        PAK_ACQUIRE(pak_observed_threads[index].tid) == pak_own_tid())
        take_stack(&pak_observed_threads[index], context);
    pak_restore_cancellation(cancellation);
    errno = saved_errno;
}

static bool is_ours(struct sigaction const *action)
{
    return (action->sa_flags & SA_SIGINFO) && action->sa_sigaction == on_timer;
}

static bool is_models(struct sigaction const *action)
{
    return pak_action_is_function(action) && !is_ours(action);
}

static bool model_handles(int number)
{
    struct sigaction const current = pak_signal_action(number);
    return is_models(&current);
}

/* A signal that our handler blocks wakes another thread, whose call may end early. One that it lets
 * in runs the model's handler, which may jump out of ours. So we let in those that the model
 * ignores, and those of other profilers, which come at the same ticks as ours. */
static int const let_in_if_ignored[] = {SIGCHLD, SIGCONT, SIGWINCH};

static sigset_t handlers_mask(void)
{
    sigset_t mask;
    sigfillset(&mask);
    sigdelset(&mask, SIGPROF);
    sigdelset(&mask, SIGVTALRM);
    for (size_t i = 0; i < PAK_COUNT_OF(let_in_if_ignored); i++)
        if (!model_handles(let_in_if_ignored[i]))
            sigdelset(&mask, let_in_if_ignored[i]);
    return mask;
}

/* Never replaces a handler of the model's for good, even one that has only just come. */
static bool replace_action(struct sigaction const *action, struct sigaction *replaced)
{
    if (model_handles(PAK_TIMER_SIGNAL) || sigaction(PAK_TIMER_SIGNAL, action, replaced) != 0)
        return false;
    if (is_models(replaced))
        sigaction(PAK_TIMER_SIGNAL, replaced, NULL);
    return !is_models(replaced);
}

bool pak_cpu_timers_are_usable(void)
{
    struct sigaction const action = pak_signal_action(PAK_TIMER_SIGNAL);
    for (size_t i = 0; i < PAK_COUNT_OF(let_in_if_ignored); i++)
        if (model_handles(let_in_if_ignored[i]) !=
            (sigismember(&action.sa_mask, let_in_if_ignored[i]) == 1))
            return false;
    return is_ours(&action);
}

bool pak_cpu_timers_begin(void)
{
    struct sigaction const ours = {
        .sa_sigaction = on_timer, .sa_mask = handlers_mask(), .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction replaced;
    if (!replace_action(&ours, &replaced))
        return false;
    if (!is_ours(&replaced))
        earlier = replaced;
    users++;
    return true;
}

/* The earlier action would discard a signal that the model blocks and has yet to take. */
void pak_cpu_timers_end(void)
{
    struct sigaction action = pak_signal_action(PAK_TIMER_SIGNAL);
    sigset_t pending;
    sigpending(&pending);
    if (--users == 0 && is_ours(&action) && sigismember(&pending, PAK_TIMER_SIGNAL) != 1)
        replace_action(&earlier, &action);
}

static void forget_parents_timers(void)
{
    pak_threads_forget();
    if (users > 0) {
        users = 1;
        pak_cpu_timers_end();
    }
}

/* Before Linux 5.17 a timer on all CPU time may fire inside a system call, and end it early. One
 * on user time fires only at a tick that has interrupted the thread's own code. */
static void prepare(void)
{
    struct utsname system;
    char const *release = uname(&system) == 0 ? system.release : "";
    uint64_t const major = pak_proc_number(&release, 10);
    if (major > 5 || (major == 5 && pak_proc_number(&release, 10) >= 17))
        clock_kind = PAK_USER_AND_SYSTEM_TIME;
    pthread_atfork(NULL, NULL, forget_parents_timers);
}

void pak_cpu_timers_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
}

bool pak_cpu_timer_can_reach(struct pak_observed_thread *thread, struct pak_task const *task)
{
    return !task->is_gone && !task->is_ours &&
           !(task->blocked_signals >> (PAK_TIMER_SIGNAL - 1) & 1) &&
           !PAK_GET(thread->awaits_signals);
}

/* A thread keeps its timer for life, so its handler never sets one that is gone. */
static bool start_timer(struct pak_observed_thread *thread, pak_ns_t time)
{
    if (set_timer(thread, time))
        return true;
    if (PAK_GET(thread->timer) >= 0) /* It belongs to an ended thread that had this id. */
        syscall(SYS_timer_delete, PAK_GET(thread->timer));
    int const tid = PAK_GET(thread->tid);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = PAK_TIMER_SIGNAL,
                             .sigev_value.sival_int = (int)(thread - pak_observed_threads),
                             ._sigev_un._tid = tid};
    int timer = -1;
    bool const is_created =
        syscall(SYS_timer_create, pak_task_clock(tid, clock_kind), &event, &timer) == 0;
    PAK_SET(thread->timer, is_created ? timer : -1);
    return set_timer(thread, time);
}

bool pak_cpu_timer_ask(struct pak_observed_thread *thread)
{
    return !atomic_compare_exchange_strong(&thread->request,
                                           &(enum pak_stack_request){PAK_NOT_ASKED}, PAK_ASKED) ||
           start_timer(thread, PAK_MICROSECOND);
}

bool pak_cpu_timer_sample(struct pak_observed_thread *thread, pak_ns_t period)
{
    pak_ns_t const now = cpu_time_of(thread);
    PAK_SET(thread->sampled_until, now);
    PAK_SET(thread->next_sample, now + period);
    atomic_store(&thread->sample_period, period);
    if (start_timer(thread, period))
        return true;
    atomic_store(&thread->sample_period, 0);
    return false;
}

void pak_cpu_timer_withdraw(struct pak_observed_thread *thread)
{
    if (atomic_compare_exchange_strong(&thread->request, &(enum pak_stack_request){PAK_ASKED},
                                       PAK_NOT_ASKED) &&
        atomic_load(&thread->sample_period) == 0)
        set_timer(thread, 0);
}

void pak_cpu_timer_stop(struct pak_observed_thread *thread)
{
    atomic_store(&thread->sample_period, 0);
    set_timer(thread, 0);
}
