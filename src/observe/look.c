#include "observe/look.h"

#include "base/signal_mask.h"
#include "observe/cpu_timer.h"
#include "observe/interrupted.h"
#include "observe/python.h"
#include "observe/unwinder.h"
#include "record/clock.h"
#include "record/sequence_lock.h"

#include <string.h>

#define POLL_PERIOD (2 * PAK_MILLISECOND)

/* A thread that has a core answers within two of the kernel's slowest ticks. */
#define USUAL_ANSWER (20 * PAK_MILLISECOND)

/* A load is CPU time per millisecond. A thread with more than this computes, though it may nap. */
#define MOST_NAP_LOAD (PAK_MILLISECOND / 10)

/* A look under way. The lock of threads.h covers it, and it is too large for a signal's stack. */
static struct {
    struct pak_look_request const *request;
    struct pak_look look;
    struct pak_deadline for_searches;
    bool has_timers;
    struct pak_task task;
    struct pak_thread_stack found;
} current;

static _Atomic uint64_t latest_version;
static struct pak_look latest;

static pak_ns_t cpu_time_of(int tid)
{
    return pak_ns_read(pak_task_clock(tid, PAK_USER_AND_SYSTEM_TIME));
}

static int equal_outer_frames(struct pak_stack const *a, struct pak_stack const *b)
{
    int count = 0;
    while (count < a->depth && count < b->depth &&
           a->frames[a->depth - 1 - count] == b->frames[b->depth - 1 - count])
        count++;
    return count;
}

static void begin_finding(int tid, enum pak_thread_state state)
{
    current.found =
        (struct pak_thread_stack){.tid = tid, .state = state, .time = pak_clock_now_ns()};
    memcpy(current.found.name, current.task.name, sizeof current.found.name);
}

static bool has_stack_of_standstill(struct pak_observed_thread *thread)
{
    return thread->seen.tid == PAK_GET(thread->tid) &&
           thread->seen.time >= current.look.first_time && thread->seen.looks > 0;
}

static void publish(struct pak_observed_thread *thread, struct pak_thread_stack const *stack)
{
    pak_sequence_begin_change(&thread->version);
    if (stack)
        thread->seen = *stack;
    else
        thread->seen.tid = 0;
    pak_sequence_end_change(&thread->version);
    thread->awaits_look = false;
}

static pak_ns_t load_since_seen(struct pak_observed_thread const *thread, pak_ns_t cpu_time)
{
    pak_ns_t const milliseconds = (pak_clock_now_ns() - thread->seen.time) / PAK_MILLISECOND;
    return (cpu_time - thread->seen_cpu_time) / (milliseconds > 0 ? milliseconds : 1);
}

static bool has_hardly_run(struct pak_observed_thread *thread, pak_ns_t cpu_time)
{
    return has_stack_of_standstill(thread) &&
           load_since_seen(thread, cpu_time - USUAL_ANSWER) < 2 * thread->nap_load;
}

/* Outer frames can be compared only if both stacks reach as far. */
static void compare_with_seen(struct pak_observed_thread *thread, pak_ns_t cpu_time)
{
    struct pak_thread_stack *const found = &current.found;
    struct pak_thread_stack const *const seen = &thread->seen;
    if (!has_stack_of_standstill(thread) || found->stack.depth == 0 ||
        seen->stack.is_whole != found->stack.is_whole)
        return;
    int const equal = equal_outer_frames(&seen->stack, &found->stack);
    found->looks += seen->looks;
    found->steady_frames = equal < seen->steady_frames ? equal : seen->steady_frames;
    if (found->state != seen->state || equal != found->stack.depth || equal != seen->stack.depth)
        return;
    /* A signal wipes out the number of the call that it ends. */
    if (!found->sleep.call[0])
        found->sleep = seen->sleep;
    pak_ns_t const load = load_since_seen(thread, cpu_time);
    if (found->state == PAK_THREAD_ASLEEP && load < MOST_NAP_LOAD)
        thread->nap_load = load;
}

/* A loop that naps and polls is caught awake by chance, the more often if it lacks a core. Its
 * earlier stack then stays, so that it is not taken for the odd one among its like. */
static void keep_finding(struct pak_observed_thread *thread)
{
    struct pak_thread_stack *const found = &current.found;
    pak_ns_t const cpu_time = cpu_time_of(found->tid);
    if (found->state == PAK_THREAD_BUSY && thread->nap_load > 0 &&
        has_hardly_run(thread, cpu_time)) {
        thread->awaits_look = false;
        return;
    }
    found->looks = found->stack.depth > 0;
    found->steady_frames = found->stack.depth;
    thread->nap_load = 0;
    compare_with_seen(thread, cpu_time);
    bool const follows =
        thread->seen.tid == found->tid && thread->seen.time >= current.look.first_time;
    thread->seen_cpu_time = cpu_time;
    if (!follows)
        thread->first_cpu_time = cpu_time;
    found->cpu_time = follows && cpu_time > 0 ? cpu_time - thread->first_cpu_time : -1;
    publish(thread, found);
}

/* Returns whether the native frames are whole, which a script's may not be. */
static bool find_stack(struct pak_registers const *registers)
{
    struct pak_unwinder *const unwinder =
        registers->known ? pak_unwinder_claim(PAK_UNWIND_LOOK) : NULL;
    if (!unwinder)
        return false;
    current.found.stack = *pak_unwind_from_outside(unwinder, registers, &current.for_searches);
    pak_unwinder_release(unwinder);
    bool const is_whole = current.found.stack.is_whole;
    pak_python_add_frames(&current.found.stack, current.found.tid);
    return is_whole;
}

/* The task has the registers of the code that the signal has interrupted. */
static void look_behind_handler(struct pak_observed_thread *thread)
{
    struct pak_task *const task = &current.task;
    task->is_asleep = pak_registers_show_call(&task->registers, &task->call);
    begin_finding(PAK_GET(thread->tid), task->is_asleep ? PAK_THREAD_ASLEEP : PAK_THREAD_BUSY);
    if (task->is_asleep)
        pak_describe_sleep(&current.found.sleep, current.found.tid, &task->call);
    find_stack(&task->registers);
    keep_finding(thread);
}

/* The stack counts only if the thread has not run since before its registers were read. One that
 * has not run since the last look is still where it was. */
static void look_at_sleeper(struct pak_observed_thread *thread, pak_ns_t cpu_time_before)
{
    int const tid = PAK_GET(thread->tid);
    begin_finding(tid, PAK_THREAD_ASLEEP);
    pak_describe_sleep(&current.found.sleep, tid, &current.task.call);
    pak_find_kernel_function(&current.found.sleep, tid);
    if (thread->seen.tid == tid && thread->seen.state == PAK_THREAD_ASLEEP &&
        thread->seen.stack.is_whole && thread->seen_cpu_time == cpu_time_before)
        current.found.stack = thread->seen.stack;
    else
        find_stack(&current.task.registers);
    if (cpu_time_of(tid) == cpu_time_before)
        keep_finding(thread);
}

/* A thread that waits in MPI and keeps yielding its core may never meet a tick. But the frames
 * above a traced call stand still, so those can be read from outside. */
static bool look_above_mpi_call(struct pak_observed_thread *thread)
{
    struct pak_recorder *const recorder = current.request->recorder;
    struct pak_thread *const own =
        recorder ? pak_recorder_find_thread(recorder, PAK_GET(thread->tid)) : NULL;
    uintptr_t const stack_pointer = own ? PAK_GET(own->mpi_caller_stack) : 0;
    if (stack_pointer == 0)
        return false;
    struct pak_registers registers = {0};
    pak_registers_set(&registers, PAK_STACK_POINTER, stack_pointer - sizeof stack_pointer);
    pak_registers_set(&registers, PAK_PROGRAM_COUNTER, 0);
    pak_registers_undo_call(&registers);
    begin_finding(PAK_GET(thread->tid), PAK_THREAD_BUSY);
    if (find_stack(&registers) && PAK_GET(own->mpi_caller_stack) == stack_pointer)
        keep_finding(thread);
    return !thread->awaits_look;
}

/* An earlier stack stays only if the thread has hardly run since, as when it lacks a core. */
static void give_up_on(struct pak_observed_thread *thread)
{
    int const tid = PAK_GET(thread->tid);
    enum pak_thread_state const state =
        current.task.is_asleep ? PAK_THREAD_ASLEEP : PAK_THREAD_BUSY;
    if (look_above_mpi_call(thread))
        return;
    thread->awaits_look = false;
    if (thread->seen.state == state && has_hardly_run(thread, cpu_time_of(tid)))
        return;
    begin_finding(tid, state);
    keep_finding(thread);
}

/* A thread may block signals for only a moment, so that is no reason to give up on it. */
static void ask_busy_thread(struct pak_observed_thread *thread)
{
    current.has_timers = current.has_timers || pak_cpu_timers_begin();
    if (current.has_timers &&
        (!pak_cpu_timer_can_reach(thread, &current.task) || pak_cpu_timer_ask(thread)))
        return;
    current.look.lacks = current.has_timers ? PAK_LACKS_TIMER : PAK_LACKS_SIGNAL;
    give_up_on(thread);
}

static void try_thread(struct pak_observed_thread *thread, bool is_late, bool is_last_try)
{
    int const tid = PAK_GET(thread->tid);
    pak_ns_t const cpu_time = cpu_time_of(tid);
    pak_thread_read_task(thread, &current.task);
    if (pak_interrupted_registers(tid, &current.task.registers)) {
        look_behind_handler(thread);
    } else if (atomic_load(&thread->request) == PAK_ANSWERED) {
        begin_finding(tid, PAK_THREAD_BUSY);
        current.found.stack = thread->answer;
        pak_python_add_frames(&current.found.stack, tid);
        keep_finding(thread);
    } else if (current.task.is_gone || current.task.is_ours) {
        publish(thread, NULL);
    } else if (current.task.is_asleep) {
        look_at_sleeper(thread, cpu_time);
    } else if (!is_last_try && !(is_late && look_above_mpi_call(thread))) {
        ask_busy_thread(thread);
    }
    if (thread->awaits_look && is_last_try)
        give_up_on(thread);
    if (!thread->awaits_look)
        pak_cpu_timer_withdraw(thread);
}

static void look_at_all(struct pak_look_request const *request)
{
    pak_ns_t const began = pak_ns_monotonic();
    struct pak_deadline const deadline = {began + request->patience, request->bell,
                                          request->quiet_bell};
    current.for_searches = deadline;
    current.for_searches.time -= request->patience / 2;
    PAK_FOR_EACH_OBSERVED (thread) {
        thread->awaits_look = true;
        atomic_compare_exchange_strong(&thread->request, &(enum pak_stack_request){PAK_ANSWERED},
                                       PAK_NOT_ASKED);
    }
    for (bool is_late = false, is_last_try = false, is_awaiting = true; is_awaiting;) {
        is_awaiting = false;
        PAK_FOR_EACH_OBSERVED (thread) {
            if (thread->awaits_look)
                try_thread(thread, is_late, is_last_try);
            is_awaiting |= thread->awaits_look;
        }
        if (is_awaiting)
            pak_ns_sleep(POLL_PERIOD);
        is_late = pak_ns_monotonic() - began >= USUAL_ANSWER;
        is_last_try = pak_deadline_has_passed(&deadline);
    }
}

bool pak_look_take(struct pak_look_request const *request)
{
    sigset_t const own = pak_block_all_signals();
    bool const is_locked = pak_threads_lock(request->patience);
    if (is_locked) {
        pak_ns_t const now = pak_clock_now_ns();
        struct pak_thread_changes const changes = pak_threads_update();
        current.look = (struct pak_look){
            request->starts_standstill ? now : latest.first_time, now, changes.omitted,
            changes.has_failed ? PAK_LACKS_PROC : pak_unwinders_lack()};
        current.request = request;
        current.has_timers = false;
        look_at_all(request);
        if (current.has_timers)
            pak_cpu_timers_end();
        pak_sequence_begin_change(&latest_version);
        latest = current.look;
        pak_sequence_end_change(&latest_version);
        pak_threads_unlock();
    }
    pak_restore_signals(&own);
    return is_locked;
}

bool pak_look_read(struct pak_look *look)
{
    return pak_sequence_read(&latest_version, look, &latest, sizeof *look);
}

bool pak_look_read_thread(int *position, struct pak_thread_stack *stack)
{
    while (*position < PAK_ACQUIRE(pak_observed_thread_count)) {
        struct pak_observed_thread *const thread = &pak_observed_threads[(*position)++];
        if (pak_sequence_read(&thread->version, stack, &thread->seen, sizeof *stack) &&
            stack->tid != 0 && stack->tid == PAK_GET(thread->tid))
            return true;
    }
    return false;
}
