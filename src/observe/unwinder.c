#include "observe/unwinder.h"

#include "base/hash.h"
#include "base/lock.h"
#include "observe/binaries.h"
#include "observe/cursor.h"
#include "observe/frame_pointer.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_UNWINDERS = 64, FUNCTION_CACHE_SIZE = 512 };

/* Samples may spend at most one part in so many on reading the mappings for a caller's sake. */
enum { REREAD_SHARE = 500 };

#define CLAIM_PATIENCE (50 * PAK_MILLISECOND)

struct known_function {
    pak_frame_t frame;
    uint64_t start;
};

/* Where the frames of a stack are, innermost first. */
struct walk {
    int depth;
    uintptr_t addresses[PAK_MAX_FRAMES]; /* within each frame's instruction */
    uintptr_t stack_pointers[PAK_MAX_FRAMES];
};

struct pak_unwinder {
    struct pak_lock lock;
    struct pak_cursor *cursor; /* NULL without libunwind */
    bool has_reread;           /* the mappings, for this stack */
    pak_ns_t next_reread;
    struct pak_stack stack;
    struct walk walk;
    struct walk last_sample; /* the last that was whole */
    struct walk first_found; /* in a search for the frame pointer */
    struct known_function functions[FUNCTION_CACHE_SIZE];
    struct pak_unwind_source source;
};

static struct pak_unwinder *unwinders[MAX_UNWINDERS];
static atomic_int unwinder_count;
static _Atomic enum pak_stack_lack lack;

static void add_unwinder(int index)
{
    struct pak_unwinder *const unwinder = calloc(1, sizeof *unwinder);
    if (!unwinder)
        return;
    unwinder->cursor = pak_cursor_new(&unwinder->source);
    char probe = 0;
    if (pak_read_memory((uintptr_t)unwinder, &probe, sizeof probe) == 0)
        atomic_store(&lack, PAK_LACKS_MEMORY_ACCESS);
    else if (!unwinder->cursor)
        atomic_store(&lack, PAK_LACKS_UNWINDER);
    unwinders[index] = unwinder;
    PAK_PUBLISH(unwinder_count, index + 1);
}

void pak_unwinders_provide(int count)
{
    static pthread_mutex_t providing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&providing);
    for (int i = PAK_GET(unwinder_count);
         i < count && i < MAX_UNWINDERS && i == PAK_GET(unwinder_count); i++)
        add_unwinder(i);
    pthread_mutex_unlock(&providing);
}

enum pak_stack_lack pak_unwinders_lack(void)
{
    return atomic_load(&lack);
}

struct pak_unwinder *pak_unwinder_claim(enum pak_unwind_purpose purpose)
{
    int const count = PAK_ACQUIRE(unwinder_count);
    if (count == 0)
        return NULL;
    /* A thread prefers its own, which remembers its last sample. */
    unsigned const own = pak_thread_token() % (unsigned)count;
    for (unsigned i = own; i < own + (unsigned)count; i++)
        if (pak_lock_acquire(&unwinders[i % (unsigned)count]->lock, 0))
            return unwinders[i % (unsigned)count];
    pak_ns_t const patience = purpose == PAK_UNWIND_SAMPLE ? 0 : CLAIM_PATIENCE;
    return pak_lock_acquire(&unwinders[own]->lock, patience) ? unwinders[own] : NULL;
}

void pak_unwinder_release(struct pak_unwinder *unwinder)
{
    pak_lock_release(&unwinder->lock);
}

/* An unknown address is in a new library, or is garbage. Only a caller's can be garbage. */
static struct pak_mapping const *find_code(struct pak_unwinder *unwinder, uintptr_t address,
                                           enum pak_unwind_purpose purpose)
{
    struct pak_unwind_source *const source = &unwinder->source;
    struct pak_mapping const *const mapping = pak_mappings_find(&source->mappings, address);
    if (mapping || unwinder->has_reread)
        return mapping;
    pak_ns_t const began = pak_ns_monotonic();
    bool const may_be_garbage =
        unwinder->stack.depth > 0 || source->mappings.count == PAK_MAX_MAPPINGS;
    if (purpose == PAK_UNWIND_SAMPLE && may_be_garbage && began < unwinder->next_reread)
        return NULL;
    unwinder->has_reread = true;
    pak_mappings_read(&source->mappings, &source->memory);
    if (unwinder->cursor)
        pak_cursor_forget_code(unwinder->cursor);
    struct pak_mapping const *const found = pak_mappings_find(&source->mappings, address);
    if (!found)
        unwinder->next_reread = began + REREAD_SHARE * (pak_ns_monotonic() - began);
    return found;
}

/* Returns false if there is no code at the address. */
static bool add_frame(struct pak_unwinder *unwinder, uintptr_t address, uintptr_t stack_pointer,
                      enum pak_unwind_purpose purpose)
{
    struct pak_mapping const *const mapping = find_code(unwinder, address, purpose);
    if (!mapping)
        return false;
    struct pak_known_binary *const binary = pak_known_binary(mapping->binary);
    if (binary && !PAK_GET(binary->is_used))
        PAK_SET(binary->is_used, true);
    unwinder->walk.addresses[unwinder->walk.depth] = address;
    unwinder->walk.stack_pointers[unwinder->walk.depth++] = stack_pointer;
    unwinder->stack.frames[unwinder->stack.depth++] =
        pak_frame(mapping->binary, address + 1 - (binary ? mapping->base : 0));
    return true;
}

/* Steps are most of a sample's cost, and its outer frames seldom change. If the walk has met a
 * frame of the last sample, and the return addresses above are still in place, it takes those over.
 */
static bool finish_as_last_sample(struct pak_unwinder *unwinder)
{
    struct walk const *const last = &unwinder->last_sample;
    struct walk const *const walk = &unwinder->walk;
    int met = last->depth - 1;
    while (met >= 0 && last->stack_pointers[met] > walk->stack_pointers[walk->depth - 1])
        met--;
    if (met < 0 || last->stack_pointers[met] != walk->stack_pointers[walk->depth - 1] ||
        last->addresses[met] != walk->addresses[walk->depth - 1] ||
        walk->depth + last->depth - met - 1 > PAK_MAX_FRAMES)
        return false;
    for (int i = met + 1; i < last->depth; i++) {
        uintptr_t word = 0;
        if (!pak_memory_cache_read(&unwinder->source.memory, last->stack_pointers[i] - sizeof word,
                                   &word, sizeof word) ||
            word != last->addresses[i] + 1)
            return false;
    }
    while (++met < last->depth &&
           add_frame(unwinder, last->addresses[met], last->stack_pointers[met], PAK_UNWIND_SAMPLE))
        continue;
    unwinder->stack.is_whole = met == last->depth;
    return true;
}

static void walk(struct pak_unwinder *unwinder, enum pak_unwind_purpose purpose)
{
    struct pak_stack *const stack = &unwinder->stack;
    uintptr_t address = unwinder->source.registers.values[PAK_PROGRAM_COUNTER];
    uintptr_t stack_pointer = unwinder->source.registers.values[PAK_STACK_POINTER];
    stack->depth = unwinder->walk.depth = 0;
    stack->is_whole = false;
    unwinder->source.lacked_frame_pointer = false;
    if (!add_frame(unwinder, address, stack_pointer, purpose) || !unwinder->cursor ||
        !pak_cursor_start(unwinder->cursor))
        return;
    while (purpose != PAK_UNWIND_SAMPLE || !finish_as_last_sample(unwinder)) {
        enum pak_cursor_move const move =
            pak_cursor_step(unwinder->cursor, &address, &stack_pointer);
        stack->is_whole = move == PAK_CURSOR_AT_END;
        if (move <= PAK_CURSOR_AT_END || stack->depth == PAK_MAX_FRAMES ||
            !add_frame(unwinder, address - (move == PAK_CURSOR_TO_CALLER), stack_pointer, purpose))
            break;
    }
    if (purpose == PAK_UNWIND_SAMPLE && stack->is_whole)
        unwinder->last_sample = unwinder->walk;
}

static bool walk_with(struct pak_unwinder *unwinder, uintptr_t frame_pointer)
{
    pak_registers_set(&unwinder->source.registers, PAK_FRAME_POINTER, frame_pointer);
    walk(unwinder, PAK_UNWIND_LOOK);
    return unwinder->stack.is_whole || unwinder->stack.depth == PAK_MAX_FRAMES;
}

/* A chain of earlier calls joins the live frames at a call that went to another function. */
static bool calls_fit(struct pak_unwinder *unwinder, struct pak_frame_search *search, int first)
{
    for (int i = first; i + 1 < unwinder->stack.depth; i++)
        if (!pak_call_may_reach(search, unwinder->walk.addresses[i + 1] + 1,
                                unwinder->walk.addresses[i]))
            return false;
    return true;
}

/* Any call through a pointer may be the one that has entered the function, which would make the
 * frames before it stale. Only the runtimes, in other binaries, cannot be its callers. */
static bool has_doubtful_call(struct pak_unwinder *unwinder, struct pak_frame_search *search,
                              int first)
{
    pak_frame_t const *const frames = unwinder->stack.frames;
    for (int i = first + 1; i < unwinder->stack.depth; i++)
        if (pak_frame_binary(frames[i]) == pak_frame_binary(frames[first]) &&
            pak_call_is_indirect(search, unwinder->walk.addresses[i] + 1))
            return true;
    return false;
}

/* In a recursion, the function's outer calls are found as well, and are part of the first stack. */
static bool continues(struct pak_unwinder *unwinder, struct pak_frame_search *search, int first)
{
    int const skipped = unwinder->first_found.depth - unwinder->stack.depth;
    uintptr_t const outer_call =
        unwinder->first_found.addresses[first + (skipped > 0 ? skipped : 0)];
    return unwinder->first_found.depth == PAK_MAX_FRAMES ||
           (skipped > 0 && outer_call >= search->function.begin &&
            outer_call < search->function.end);
}

/* Returns the one value with which all calls fit, or 0. */
static uintptr_t search_frame_pointer(struct pak_unwinder *unwinder,
                                      struct pak_frame_search *search, int first)
{
    uintptr_t found = 0;
    for (uintptr_t candidate; (candidate = pak_next_frame_pointer(search));) {
        if (!walk_with(unwinder, candidate) || !calls_fit(unwinder, search, first))
            continue;
        if (found ? !continues(unwinder, search, first)
                  : has_doubtful_call(unwinder, search, first))
            return 0;
        if (!found) {
            found = candidate;
            unwinder->first_found = unwinder->walk;
        }
    }
    return found;
}

/* No frame so far has saved the frame pointer, so the value sought is also the thread's own. In
 * doubt the stack stays cut short. */
static void walk_with_found_frame_pointer(struct pak_unwinder *unwinder,
                                          struct pak_deadline const *deadline)
{
    struct pak_unwind_source *const source = &unwinder->source;
    uint64_t const known = source->registers.known;
    int const first = unwinder->stack.depth - 1;
    struct pak_frame_search search = {
        unwinder->cursor,
        source,
        deadline,
        pak_cursor_function_at(unwinder->cursor, unwinder->walk.addresses[first]),
        unwinder->walk.stack_pointers[first],
        0};
    uintptr_t found = pak_frame_pointer_by_prologue(&search);
    if (found && walk_with(unwinder, found) && calls_fit(unwinder, &search, first))
        return;
    found = search_frame_pointer(unwinder, &search, first);
    if (found && walk_with(unwinder, found))
        return;
    source->registers.known = known;
    walk(unwinder, PAK_UNWIND_LOOK);
}

struct pak_stack const *pak_unwind(struct pak_unwinder *unwinder,
                                   struct pak_registers const *registers,
                                   enum pak_unwind_purpose purpose)
{
    struct pak_unwind_source *const source = &unwinder->source;
    source->registers = *registers;
    source->mappings.round++;
    pak_memory_cache_clear(&source->memory);
    unwinder->has_reread = false;
    walk(unwinder, purpose);
    if (unwinder->stack.depth == 0 && purpose == PAK_UNWIND_FAULT) {
        pak_registers_undo_call(&source->registers); /* through a null or dangling pointer */
        walk(unwinder, purpose);
    }
    return &unwinder->stack;
}

struct pak_stack const *pak_unwind_from_outside(struct pak_unwinder *unwinder,
                                                struct pak_registers const *registers,
                                                struct pak_deadline const *deadline)
{
    pak_unwind(unwinder, registers, PAK_UNWIND_LOOK);
    if (PAK_FINDS_FRAME_POINTERS && unwinder->source.lacked_frame_pointer &&
        !unwinder->stack.is_whole)
        walk_with_found_frame_pointer(unwinder, deadline);
    return &unwinder->stack;
}

uint64_t pak_unwinder_function_of(struct pak_unwinder *unwinder, int frame)
{
    pak_frame_t const wanted = unwinder->stack.frames[frame];
    struct known_function *const known =
        &unwinder->functions[pak_hash_word(0, wanted) % FUNCTION_CACHE_SIZE];
    if (known->frame != wanted) {
        uintptr_t const address = unwinder->walk.addresses[frame];
        uintptr_t const start =
            unwinder->cursor ? pak_cursor_function_at(unwinder->cursor, address).begin : 0;
        *known = (struct known_function){
            wanted, start ? pak_frame_offset(wanted) - 1 - (address - start) : 0};
    }
    return known->start;
}

uintptr_t pak_unwinder_stack_top(struct pak_unwinder const *unwinder)
{
    struct walk const *const walk = &unwinder->walk;
    return walk->depth > 0 ? walk->stack_pointers[walk->depth - 1]
                           : unwinder->source.registers.values[PAK_STACK_POINTER];
}
