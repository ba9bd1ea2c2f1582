#include "observe/cursor.h"

#ifdef HAVE_LIBUNWIND

#include <dlfcn.h>
#include <fcntl.h>
#include <libunwind.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* libunwind exports this for debuggers and profilers, but has no header for it. */
#define unw_search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int unw_search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                            unw_proc_info_t *info, int wants_rules, void *argument);

/* clang-format off */
#define FUNCTIONS(X) \
    X(create_addr_space) X(set_caching_policy) X(flush_cache) X(init_remote) X(step) X(get_reg) \
    X(is_signal_frame) X(search_unwind_table)
/* clang-format on */
#define MEMBER(name) __typeof__(unw_##name) *(name);
#define QUOTED(symbol) #symbol
#define SYMBOL(macro) QUOTED(macro)
#define LOOK_UP(name)                                                                              \
    has_all = has_all && (*(void **)&unw.name = dlsym(library, SYMBOL(unw_##name)));

static struct {
    FUNCTIONS(MEMBER)
} unw;

struct pak_cursor {
    struct pak_unwind_source *source;
    unw_addr_space_t space;
    unw_cursor_t frame;
};

/* The start of .eh_frame_hdr as all linkers write it. Its entries follow. */
struct frame_index {
    unsigned char encodings[4];
    int32_t frames;
    uint32_t count;
};

/* Linked in the usual way, it would take over the model's C++ exceptions and backtrace(). */
static bool load(void)
{
    static bool is_tried;
    static bool has_all;
    if (is_tried)
        return has_all;
    is_tried = true;
    void *const library = dlopen(LIBUNWIND_FILE, RTLD_NOW | RTLD_LOCAL);
    has_all = library;
    FUNCTIONS(LOOK_UP)
    if (!has_all)
        dlerror(); /* The model must not find our error. */
    return has_all;
}

/* Given UNW_ENOINFO, libunwind would guess the caller, and a guess may name a wrong one. */
static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
                         int wants_rules, void *argument)
{
    struct pak_unwind_source *const source = argument;
    struct pak_mapping const *const mapping = pak_mappings_find(&source->mappings, address);
    struct frame_index index;
    if (!mapping || !mapping->frame_index ||
        !pak_memory_cache_read(&source->memory, mapping->frame_index, &index, sizeof index) ||
        memcmp(index.encodings, "\x01\x1B\x03\x3B", sizeof index.encodings) != 0)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {.start_ip = mapping->begin,
                            .end_ip = mapping->end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = mapping->frame_index,
                                      .table_data = mapping->frame_index + sizeof index,
                                      .table_len = index.count}};
    return unw.search_unwind_table(space, address, &table, info, wants_rules, argument) < 0
               ? -UNW_EINVAL
               : 0;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
    (void)space, (void)info, (void)argument;
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space, (void)argument;
    *list = 0;
    return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes,
                         void *argument)
{
    (void)space;
    struct pak_unwind_source *const source = argument;
    return !writes && pak_memory_cache_read(&source->memory, address, value, sizeof *value)
               ? 0
               : -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int writes, void *argument)
{
    (void)space;
    struct pak_unwind_source *const source = argument;
    if (writes || number < 0 || number > PAK_PROGRAM_COUNTER ||
        !(source->registers.known >> number & 1)) {
        source->lacked_frame_pointer |= number == PAK_FRAME_POINTER;
        return -UNW_EBADREG;
    }
    *value = source->registers.values[number];
    return 0;
}

/* The first call has libunwind open a pipe for good. That must not take the place of a standard
 * stream which the model has closed. */
static void set_up(unw_addr_space_t space)
{
    int placeholders[STDERR_FILENO + 2];
    size_t count = 0;
    do
        placeholders[count] = open("/", O_PATH | O_CLOEXEC);
    while (placeholders[count] >= 0 && placeholders[count++] <= STDERR_FILENO &&
           count < sizeof placeholders / sizeof *placeholders);
    unw.set_caching_policy(space, UNW_CACHE_GLOBAL);
    while (count > 0)
        close(placeholders[--count]);
}

struct pak_cursor *pak_cursor_new(struct pak_unwind_source *source)
{
    unw_accessors_t accessors = {.find_proc_info = find_function,
                                 .put_unwind_info = release_function,
                                 .get_dyn_info_list_addr = find_generated_code,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    struct pak_cursor *const cursor = load() ? malloc(sizeof *cursor) : NULL;
    if (!cursor || !(cursor->space = unw.create_addr_space(&accessors, 0))) {
        free(cursor);
        return NULL;
    }
    cursor->source = source;
    set_up(cursor->space);
    return cursor;
}

bool pak_cursor_start(struct pak_cursor *cursor)
{
    return unw.init_remote(&cursor->frame, cursor->space, cursor->source) == 0;
}

enum pak_cursor_move pak_cursor_step(struct pak_cursor *cursor, uintptr_t *program_counter,
                                     uintptr_t *stack_pointer)
{
    int const result = unw.step(&cursor->frame);
    if (result == 0)
        return PAK_CURSOR_AT_END;
    if (result < 0 || unw.get_reg(&cursor->frame, UNW_REG_IP, program_counter) < 0 ||
        unw.get_reg(&cursor->frame, UNW_REG_SP, stack_pointer) < 0)
        return PAK_CURSOR_FAILED;
    return unw.is_signal_frame(&cursor->frame) > 0 ? PAK_CURSOR_TO_INTERRUPTED
                                                   : PAK_CURSOR_TO_CALLER;
}

struct pak_code_range pak_cursor_function_at(struct pak_cursor *cursor, uintptr_t address)
{
    unw_proc_info_t info = {0};
    bool const is_found = find_function(cursor->space, address, &info, 0, cursor->source) == 0;
    return is_found ? (struct pak_code_range){info.start_ip, info.end_ip}
                    : (struct pak_code_range){0, 0};
}

void pak_cursor_forget_code(struct pak_cursor *cursor)
{
    unw.flush_cache(cursor->space, 0, 0);
}

#else

struct pak_cursor *pak_cursor_new(struct pak_unwind_source *source)
{
    (void)source;
    return NULL;
}

bool pak_cursor_start(struct pak_cursor *cursor)
{
    (void)cursor;
    return false;
}

enum pak_cursor_move pak_cursor_step(struct pak_cursor *cursor, uintptr_t *program_counter,
                                     uintptr_t *stack_pointer)
{
    (void)cursor, (void)program_counter, (void)stack_pointer;
    return PAK_CURSOR_FAILED;
}

struct pak_code_range pak_cursor_function_at(struct pak_cursor *cursor, uintptr_t address)
{
    (void)cursor, (void)address;
    return (struct pak_code_range){0, 0};
}

void pak_cursor_forget_code(struct pak_cursor *cursor)
{
    (void)cursor;
}

#endif
