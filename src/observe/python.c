#include "observe/python.h"

#include "base/compiler.h"
#include "base/lock.h"
#include "observe/binaries.h"
#include "observe/mappings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define LOCK_PATIENCE (100 * PAK_MILLISECOND)

enum { MOST_THREADS = 4096, MOST_FRAMES = 96, TEXT_BYTES = 1024, KEPT_INTERPRETER_FRAMES = 8 };

/* Offsets in CPython's 64-bit structures, which stay the same within a minor version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16,
    BYTES_DATA = 32,
    STRING_FLAGS = 32,
    THREAD_NEXT = 8,
    FRAME_INSTRUCTION = 56,
    CODE_FILE = 112,
    CODE_QUALIFIED_NAME = 128,
    CODE_LINE_TABLE = 136
};

static struct layout {
    int minor_version;
    int thread_id, thread_frame;
    int frame_in_between; /* if not negative, thread_frame leads to a structure with the frame */
    int frame_code, frame_caller;
    int code_first_line, code_instructions;
    int ascii_data, other_data; /* of strings */
} const layouts[] = {
    {11, 160, 56, 8, 32, 48, 72, 184, 48, 72}, {12, 144, 56, 0, 0, 8, 68, 192, 40, 56},
    {13, 160, 72, -1, 0, 8, 68, 200, 40, 56},  {14, 160, 72, -1, 0, 8, 68, 208, 40, 56},
    {15, 184, 72, -1, 0, 8, 68, 208, 40, 56},
};

/* Its functions only load one word each. */
static struct {
    _Atomic(struct layout const *) layout; /* NULL without a known interpreter */
    int (*is_initialized)(void);
    void *(*main_interpreter)(void);
    void *(*first_thread)(void *interpreter);
    uintptr_t code_type;
} python;

/* A reading under way, which is too large for a signal's stack. */
static struct {
    struct pak_lock lock;
    struct layout const *layout;
    struct pak_memory_cache memory;
    struct pak_mappings mappings; /* read once, to find the next */
    unsigned binary;              /* of the interpreter */
    char file[TEXT_BYTES];
    char function[TEXT_BYTES];
    pak_frame_t frames[MOST_FRAMES];
} current;

static bool find_function(void *function, char const *name)
{
    void *const address = dlsym(RTLD_DEFAULT, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void find_interpreter(void)
{
    unsigned long const *const version = dlsym(RTLD_DEFAULT, "Py_Version");
    python.code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type");
    bool const is_free_threaded = dlsym(RTLD_DEFAULT, "_Py_MergeZeroLocalRefcount");
    bool const is_usable = version && !is_free_threaded &&
                           find_function(&python.is_initialized, "Py_IsInitialized") &&
                           find_function(&python.main_interpreter, "PyInterpreterState_Main") &&
                           find_function(&python.first_thread, "PyInterpreterState_ThreadHead");
    dlerror(); /* The model must not see the errors of our tries. */
    for (size_t i = 0; is_usable && i < PAK_COUNT_OF(layouts); i++)
        if (*version >> 16 == (3U << 8 | (unsigned)layouts[i].minor_version))
            PAK_PUBLISH(python.layout, &layouts[i]);
}

void pak_python_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_interpreter);
}

/* Gives 0 where there is no memory. */
static uint64_t number_at(uintptr_t address, size_t bytes)
{
    uint64_t number = 0;
    return pak_memory_cache_read(&current.memory, address, &number, bytes) ? number : 0;
}

static uintptr_t word_at(uintptr_t address)
{
    return number_at(address, sizeof(uintptr_t));
}

/* Python keeps a byte of a file name that is not UTF-8 as a lone surrogate. */
static char *put_character(char *out, uint32_t character)
{
    bool const is_byte = character < 0x80 || (character >= 0xDC80 && character <= 0xDCFF);
    int const more = is_byte ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *out++ = (char)(is_byte ? character : 0xF80U >> more | character >> 6 * more);
    for (int i = more - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (character >> 6 * i & 0x3F));
    return out;
}

static bool read_string(char text[TEXT_BYTES], uintptr_t string)
{
    enum { IS_COMPACT = 0x20, IS_ASCII = 0x40, LONGEST_CHARACTER = 4 };
    uint64_t const flags = number_at(string + STRING_FLAGS, 1);
    size_t const width = flags >> 2 & 7;
    if (!(flags & IS_COMPACT) || width == 0 || width > sizeof(uint32_t))
        return false;
    uintptr_t const data =
        string + (flags & IS_ASCII ? current.layout->ascii_data : current.layout->other_data);
    size_t const length = word_at(string + OBJECT_LENGTH);
    char *out = text;
    for (size_t i = 0; i < length && out < text + TEXT_BYTES - LONGEST_CHARACTER; i++)
        out = put_character(out, (uint32_t)number_at(data + i * width, width));
    *out = '\0';
    return true;
}

/* Six bits to a byte, with the sign in the lowest. */
static int64_t signed_number_at(uintptr_t address)
{
    uint64_t value = 0;
    for (uint64_t shift = 0, byte = 0x40; byte & 0x40 && shift < 36; shift += 6) {
        byte = number_at(address++, 1);
        value |= (byte & 0x3F) << shift;
    }
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only the first byte of a table's entry has the top bit. It gives the entry's form, and how many
 * instructions of two bytes it covers. */
static int64_t line_of(uintptr_t code, uintptr_t instruction)
{
    enum { SHORT_STEP = 10, LONG_STEP = 13, NO_LINE = 15, LONGEST_TABLE = 1 << 20 };
    uintptr_t const table = word_at(code + CODE_LINE_TABLE);
    size_t const length = word_at(table + OBJECT_LENGTH);
    int64_t line = (int64_t)number_at(code + current.layout->code_first_line, sizeof(int));
    uintptr_t reached = code + current.layout->code_instructions;
    for (size_t i = 0; i < length && i < LONGEST_TABLE && reached <= instruction; i++) {
        uint64_t const byte = number_at(table + BYTES_DATA + i, 1);
        int const form = (int)(byte >> 3 & 15);
        if (!(byte & 0x80))
            continue;
        if (form >= SHORT_STEP && form < NO_LINE)
            line +=
                form < LONG_STEP ? form - SHORT_STEP : signed_number_at(table + BYTES_DATA + i + 1);
        reached += 2 * ((byte & 7) + 1);
    }
    return line > 0 ? line : 1;
}

static uintptr_t innermost_frame_of(int tid)
{
    struct layout const *const layout = current.layout;
    void *const interpreter = python.is_initialized() ? python.main_interpreter() : NULL;
    uintptr_t thread = interpreter ? (uintptr_t)python.first_thread(interpreter) : 0;
    for (int i = 0; thread && i < MOST_THREADS; i++, thread = word_at(thread + THREAD_NEXT)) {
        uintptr_t frame = word_at(thread + layout->thread_id) == (uintptr_t)tid
                              ? word_at(thread + layout->thread_frame)
                              : 0;
        if (frame && layout->frame_in_between >= 0)
            frame = word_at(frame + layout->frame_in_between);
        if (frame)
            return frame;
    }
    return 0;
}

/* Returns false for one of the interpreter's own, which lead from C into Python. */
static bool read_frame(pak_frame_t *result, uintptr_t frame)
{
    uintptr_t const tag_bits = 3;
    uintptr_t const code = word_at(frame + current.layout->frame_code) & ~tag_bits;
    if (word_at(code + OBJECT_TYPE) != python.code_type ||
        !read_string(current.file, word_at(code + CODE_FILE)) ||
        !read_string(current.function, word_at(code + CODE_QUALIFIED_NAME)) ||
        strcmp(current.file, "<shim>") == 0)
        return false;
    unsigned const number = pak_script_function_number(current.file, current.function);
    *result = pak_frame(number, (uint64_t)line_of(code, word_at(frame + FRAME_INSTRUCTION)));
    return true;
}

struct frame_run {
    int begin, end;
};

static bool is_interpreters(pak_frame_t frame)
{
    return pak_frame_binary(frame) == current.binary;
}

/* The outermost run of the interpreter's frames. A lone one is the program's start. */
static struct frame_run interpreters_run(struct pak_stack const *stack)
{
    for (int end = stack->depth; end > 1; end--) {
        int begin = end;
        while (begin > 0 && is_interpreters(stack->frames[begin - 1]))
            begin--;
        if (end - begin > 1)
            return (struct frame_run){begin, end};
    }
    return (struct frame_run){stack->depth, stack->depth};
}

/* They take the place of all but the innermost few of that run. */
static void insert_frames(struct pak_stack *stack, int count)
{
    struct frame_run const run = interpreters_run(stack);
    int const at = run.end - run.begin > KEPT_INTERPRETER_FRAMES
                       ? run.begin + KEPT_INTERPRETER_FRAMES
                       : run.end;
    int const wanted = at + count + stack->depth - run.end;
    int const depth = wanted < PAK_MAX_FRAMES ? wanted : PAK_MAX_FRAMES;
    count = count < depth - at ? count : depth - at;
    memmove(stack->frames + at + count, stack->frames + run.end,
            (size_t)(depth - at - count) * sizeof *stack->frames);
    memcpy(stack->frames + at, current.frames, (size_t)count * sizeof *stack->frames);
    stack->depth = depth;
    stack->is_whole &= depth == wanted;
}

static void find_interpreters_binary(void)
{
    pak_mappings_read(&current.mappings, &current.memory);
    struct pak_mapping const *const mapping =
        pak_mappings_find(&current.mappings, (uintptr_t)python.main_interpreter);
    current.binary = mapping ? mapping->binary : PAK_NO_BINARY;
}

void pak_python_add_frames(struct pak_stack *stack, int tid)
{
    struct layout const *const layout = PAK_ACQUIRE(python.layout);
    if (!layout || !pak_lock_acquire(&current.lock, LOCK_PATIENCE))
        return;
    current.layout = layout;
    pak_memory_cache_clear(&current.memory);
    if (current.mappings.count == 0)
        find_interpreters_binary();
    int count = 0;
    uintptr_t frame = innermost_frame_of(tid);
    for (int steps = 0; frame && count < MOST_FRAMES && steps < 2 * MOST_FRAMES; steps++) {
        bool const is_scripts = read_frame(&current.frames[count], frame);
        if (is_scripts && pak_frame_binary(current.frames[count]) == PAK_NO_BINARY)
            break;
        count += is_scripts;
        frame = word_at(frame + layout->frame_caller);
    }
    if (count > 0)
        insert_frames(stack, count);
    stack->is_whole &= !frame;
    pak_lock_release(&current.lock);
}
