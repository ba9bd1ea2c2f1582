/* The two functions that -finstrument-functions calls.
 *
 * Each thread keeps the calls that it is timing. longjmp, and exceptions under Clang, skip the
 * exit hook, so each hook first ends the calls that the stack shows to be over. */
#include "base/compiler.h"
#include "bindings/functions/functions.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* An inlined function has the `stack` and `returns_to` of the one that it is part of. */
struct call {
    void const *function;
    void *const *stack; /* the hook's frame; lower is deeper */
    void const *returns_to;
    void const *hook_site;
    int timer;
};

struct thread {
    struct call *calls;
    size_t depth;
    size_t capacity;
    uint64_t serial; /* of the pak that times the calls */
    uintptr_t stack_low;
    size_t stack_size;
    volatile bool is_in_hook;
};

static PAK_THREAD_LOCAL struct thread self;
static pthread_key_t exit_key;
static bool has_exit_key;

static void forget_thread(void *unused)
{
    (void)unused;
    self.is_in_hook = true; /* for good: the thread is ending */
    free(self.calls);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, forget_thread) == 0;
}

static void set_up_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, &self);
    void *low = NULL;
    self.stack_size = SIZE_MAX;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &self.stack_size);
        pthread_attr_destroy(&attributes);
    }
    self.stack_low = (uintptr_t)low;
}

/* The calls so far belong to a pak that has been deleted. */
static PAK_COLD void switch_to_pak(uint64_t serial)
{
    int const saved_errno = errno;
    if (self.stack_size == 0)
        set_up_thread();
    self.depth = 0;
    self.serial = serial;
    errno = saved_errno;
}

static PAK_COLD bool grow_calls(void)
{
    int const saved_errno = errno;
    size_t const capacity = 2 * self.capacity + 64;
    struct call *const calls = realloc(self.calls, capacity * sizeof *calls);
    if (calls) {
        self.calls = calls;
        self.capacity = capacity;
    }
    errno = saved_errno;
    return calls != NULL;
}

static void end_calls_from(struct pak *pak, size_t depth)
{
    while (self.depth > depth)
        pak_stop(pak, self.calls[--self.depth].timer);
}

/* Whether `inner`, which is deeper, may have been called from within `outer`. If so, its
 * return address lies between the two: right at the top, if it was called directly. */
__attribute__((no_sanitize_address)) static bool may_enclose(struct call const *outer,
                                                             struct call const *inner)
{
#ifdef __x86_64__
    enum { HOOK_WORDS = 2, FURTHEST = 128 };
    ptrdiff_t const words = outer->stack - inner->stack;
    if (words > FURTHEST || outer->returns_to == inner->returns_to)
        return true;
    for (ptrdiff_t i = words - 1; i >= 0; i--)
        if (inner->stack[HOOK_WORDS + i] == inner->returns_to)
            return true;
    return false;
#else
    (void)outer, (void)inner;
    return true;
#endif
}

/* How many of the thread's calls are still under way when this one begins. */
static size_t depth_of(struct call const *call)
{
    size_t depth = self.depth;
    for (size_t i = depth; i > 0; i--) {
        struct call const *const old = &self.calls[i - 1];
        if (old->stack > call->stack && may_enclose(old, call))
            break;
        bool const is_inlined_in_old = old->stack == call->stack &&
                                       old->returns_to == call->returns_to &&
                                       old->hook_site != call->hook_site;
        if (!is_inlined_in_old)
            depth = i - 1;
    }
    return depth;
}

static void enter(struct pak *pak, struct call call)
{
    struct pak_function *function = pak_function_find(call.function);
    if (PAK_UNLIKELY(!function))
        function = pak_function_add(pak, call.function);
    if (!function || function->is_excluded)
        return;
    end_calls_from(pak, depth_of(&call));
    if (PAK_UNLIKELY(self.depth == self.capacity) && !grow_calls())
        return;
    call.timer = pak_scope_start(pak, &function->site, function->name);
    self.calls[self.depth++] = call;
}

static void leave(struct pak *pak, struct call call)
{
    size_t depth = self.depth;
    while (depth > 0 && self.calls[depth - 1].stack < call.stack)
        depth--;
    /* A function may jump to the hook after giving up its frame, and is then among those. */
    bool const has_ended = depth < self.depth && call.hook_site == call.returns_to;
    end_calls_from(pak, depth);
    if (has_ended || depth == 0)
        return;
    if (self.calls[depth - 1].function != call.function) {
        struct pak_function const *const function = pak_function_find(call.function);
        if (!function || function->is_excluded)
            return;
    }
    while (depth > 0 && self.calls[depth - 1].function != call.function)
        depth--;
    if (depth > 0)
        end_calls_from(pak, depth - 1);
}

PAK_INLINE void hook(void (*handle)(struct pak *, struct call), struct call call)
{
    struct pak *const pak = self.is_in_hook ? NULL : pak_default();
    if (!pak)
        return;
    self.is_in_hook = true;
    atomic_signal_fence(memory_order_seq_cst);
    uint64_t const serial = pak_serial(pak);
    if (PAK_UNLIKELY(serial != self.serial))
        switch_to_pak(serial);
    /* Calls on another stack, such as a coroutine's, do not nest with these. */
    if (PAK_LIKELY((uintptr_t)call.stack - self.stack_low < self.stack_size))
        handle(pak, call);
    atomic_signal_fence(memory_order_seq_cst);
    self.is_in_hook = false;
}

static PAK_NOINLINE void on_entry(void *function, void *const *stack, void *caller, void *hook_site)
{
    hook(enter, (struct call){function, stack, caller, hook_site, 0});
}

static PAK_NOINLINE void on_return(void *function, void *const *stack, void *caller,
                                   void *hook_site)
{
    hook(leave, (struct call){function, stack, caller, hook_site, 0});
}

PAK_API void pak_function_entered(void *function, void *caller) __asm__("__cyg_profile_func_enter");
PAK_API void pak_function_left(void *function, void *caller) __asm__("__cyg_profile_func_exit");

/* These two must have frames of one size, so they do nothing else. On AArch64 a frame's address
 * is its low end, and a smaller frame would pass for that of a call further out. */
void pak_function_entered(void *function, void *caller)
{
    on_entry(function, __builtin_frame_address(0), caller, __builtin_return_address(0));
}

void pak_function_left(void *function, void *caller)
{
    on_return(function, __builtin_frame_address(0), caller, __builtin_return_address(0));
}
