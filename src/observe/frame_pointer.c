#include "observe/frame_pointer.h"

#include "base/compiler.h"

#include <string.h>

enum {
    ALIGNMENT = 16,
    LARGEST_FRAME = 16 << 20,
    JUMPS_FOLLOWED = 3,
    CODE_BYTES = 48,
    LONGEST_FUNCTION = 64 * 1024,
    SCANNED_PER_CHECK = 64 * 1024
};

/* Moves past these bytes, if the code goes on with them. */
static bool take(unsigned char const **code, char const *bytes)
{
    bool const matches = memcmp(*code, bytes, strlen(bytes)) == 0;
    *code += matches ? strlen(bytes) : 0;
    return matches;
}

static uintptr_t displacement(unsigned char const *code)
{
    int32_t value = 0;
    memcpy(&value, code, sizeof value);
    return (uintptr_t)(intptr_t)value;
}

#define ENDBR64 "\xF3\x0F\x1E\xFA"

/* What the usual prologue puts below the frame pointer. It may be less than the frame has. */
static uintptr_t fixed_frame_size(struct pak_frame_search *search)
{
    unsigned char bytes[CODE_BYTES];
    unsigned char const *code = bytes;
    if (!pak_memory_cache_read(&search->source->memory, search->function.begin, bytes,
                               sizeof bytes))
        return 0;
    take(&code, ENDBR64);
    if (!take(&code, "\x55\x48\x89\xE5")) /* push %rbp; mov %rsp,%rbp */
        return 0;
    uintptr_t size = 0;
    while (size < 5 * sizeof size &&
           (take(&code, "\x53") || take(&code, "\x41\x54") || take(&code, "\x41\x55") ||
            take(&code, "\x41\x56") || take(&code, "\x41\x57"))) /* push %rbx, or %r12 to %r15 */
        size += sizeof size;
    if (take(&code, "\x48\x83\xEC")) /* sub $byte,%rsp */
        return size + (*code & 0x7FU);
    if (take(&code, "\x48\x83\xC4\x80")) /* add $-128,%rsp */
        return size + 128;
    return take(&code, "\x48\x81\xEC") ? size + (displacement(code) & INT32_MAX) : size;
}

static bool read_bytes(struct pak_frame_search *search, uintptr_t address, void *to, size_t bytes)
{
    return pak_memory_cache_read(&search->source->memory, address, to, bytes);
}

static uintptr_t word_at(struct pak_frame_search *search, uintptr_t address)
{
    uintptr_t word = 0;
    return read_bytes(search, address, &word, sizeof word) ? word : 0;
}

static bool is_code(struct pak_frame_search *search, uintptr_t address)
{
    return pak_mappings_find(&search->source->mappings, address) != NULL;
}

/* Returns where the jump at that address goes, or 0 if there is none that can be followed. */
static uintptr_t jump_target(struct pak_frame_search *search, uintptr_t address)
{
    unsigned char bytes[ALIGNMENT];
    unsigned char const *code = bytes;
    if (!read_bytes(search, address, bytes, sizeof bytes))
        return 0;
    take(&code, ENDBR64);
    take(&code, "\xF2");
    if (take(&code, "\xEB"))
        return address + (uintptr_t)(code - bytes + 1 + (*code < 0x80 ? *code : *code - 0x100));
    bool const is_conditional = code[0] == 0x0F && (code[1] & 0xF0) == 0x80;
    bool const is_through_table = take(&code, "\xFF\x25");
    code += is_conditional ? 2 : 0;
    if (!is_conditional && !is_through_table && !take(&code, "\xE9"))
        return 0;
    uintptr_t const target =
        address + (uintptr_t)(code - bytes) + sizeof(int32_t) + displacement(code);
    return is_through_table ? word_at(search, target) : target;
}

/* Follows the jumps of a linker's stubs. */
static uintptr_t behind_stubs(struct pak_frame_search *search, uintptr_t address)
{
    uintptr_t target = 0;
    for (int i = 0;
         i < JUMPS_FOLLOWED && is_code(search, address) && (target = jump_target(search, address));
         i++)
        address = target;
    return address;
}

static bool is_within(struct pak_code_range range, uintptr_t address)
{
    return address >= range.begin && address < range.end;
}

/* A function may also go on in another by a tail call, or in a part that was split off. */
static bool leads_to(struct pak_frame_search *search, uintptr_t target,
                     struct pak_code_range function)
{
    if (is_within(function, target) || is_within(function, target = behind_stubs(search, target)))
        return true;
    uintptr_t const end = pak_cursor_function_at(search->cursor, target).end;
    for (uintptr_t at = target; at < end && at - target < LONGEST_FUNCTION; at++) {
        uintptr_t const next = jump_target(search, at);
        if (next &&
            (is_within(function, next) ||
             ((next < target || next >= end) && is_within(function, behind_stubs(search, next)))))
            return true;
    }
    return false;
}

enum { NO_CALL = 0, INDIRECT_CALL = 1 };

/* Returns the target of the call before a return address, or one of the two above. */
static uintptr_t call_before(struct pak_frame_search *search, uintptr_t address)
{
    static int const indirect_lengths[] = {2, 3, 4, 6, 7};
    unsigned char bytes[8];
    unsigned char const *const end = bytes + sizeof bytes;
    if (!is_code(search, address - 1) ||
        !read_bytes(search, address - sizeof bytes, bytes, sizeof bytes))
        return NO_CALL;
    uintptr_t const target = address + displacement(end - sizeof(int32_t));
    if (end[-5] == 0xE8 && is_code(search, target))
        return target;
    if (end[-6] == 0xFF && end[-5] == 0x15 && is_code(search, word_at(search, target)))
        return word_at(search, target);
    for (size_t i = 0; i < PAK_COUNT_OF(indirect_lengths); i++)
        if (end[-indirect_lengths[i]] == 0xFF && (end[1 - indirect_lengths[i]] & 0x38) == 0x10)
            return INDIRECT_CALL;
    return NO_CALL;
}

bool pak_call_is_indirect(struct pak_frame_search *search, uintptr_t return_address)
{
    return call_before(search, return_address) == INDIRECT_CALL;
}

bool pak_call_may_reach(struct pak_frame_search *search, uintptr_t return_address, uintptr_t callee)
{
    uintptr_t const target = call_before(search, return_address);
    return target <= INDIRECT_CALL ||
           leads_to(search, target, pak_cursor_function_at(search->cursor, callee));
}

uintptr_t pak_frame_pointer_by_prologue(struct pak_frame_search *search)
{
    uintptr_t const size = fixed_frame_size(search);
    search->next = (search->stack_pointer + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return call_before(search, word_at(search, search->next + sizeof size)) != NO_CALL
               ? search->next
               : 0;
}

uintptr_t pak_next_frame_pointer(struct pak_frame_search *search)
{
    while (search->next - search->stack_pointer < LARGEST_FRAME) {
        uintptr_t saved[2];
        uintptr_t const candidate = search->next;
        search->next += ALIGNMENT;
        if (!read_bytes(search, candidate, saved, sizeof saved))
            break;
        uintptr_t const target = call_before(search, saved[1]);
        if ((target > INDIRECT_CALL || candidate % SCANNED_PER_CHECK == 0) &&
            pak_deadline_has_passed(search->deadline))
            break;
        if (target > INDIRECT_CALL && leads_to(search, target, search->function))
            return candidate;
    }
    return 0;
}
