#include "observe/frame_pointer.h"

#include "base/compiler.h"

#include <string.h>

enum { ALIGNMENT = 16, LARGEST_FRAME = 16 << 20, JUMPS_FOLLOWED = 3, CODE_BYTES = 48 };

/* What the instruction before a return address is. Each pass of the search wants one of these. */
enum call { NO_CALL, CALL_OF_OTHER, INDIRECT_CALL, CALL_OF_FUNCTION };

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
    if (!pak_memory_cache_read(search->memory, search->function, bytes, sizeof bytes))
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

static uintptr_t word_at(struct pak_frame_search *search, uintptr_t address)
{
    uintptr_t word = 0;
    return pak_memory_cache_read(search->memory, address, &word, sizeof word) ? word : 0;
}

/* Follows the jumps of a linker's stubs. */
static enum call call_of(struct pak_frame_search *search, uintptr_t target)
{
    unsigned char bytes[ALIGNMENT];
    for (int jumps = 0; target != search->function; jumps++) {
        unsigned char const *code = bytes;
        if (jumps == JUMPS_FOLLOWED ||
            !pak_memory_cache_read(search->memory, target, bytes, sizeof bytes))
            return CALL_OF_OTHER;
        take(&code, ENDBR64);
        take(&code, "\xF2");
        bool const is_through_table = take(&code, "\xFF\x25");
        if (!is_through_table && !take(&code, "\xE9"))
            return CALL_OF_OTHER;
        target += (uintptr_t)(code - bytes) + sizeof(int32_t) + displacement(code);
        target = is_through_table ? word_at(search, target) : target;
    }
    return CALL_OF_FUNCTION;
}

static enum call call_before(struct pak_frame_search *search, uintptr_t address)
{
    static int const indirect_lengths[] = {2, 3, 4, 6, 7};
    unsigned char bytes[8];
    unsigned char const *const end = bytes + sizeof bytes;
    if (!pak_mappings_find(search->mappings, address - 1) ||
        !pak_memory_cache_read(search->memory, address - sizeof bytes, bytes, sizeof bytes))
        return NO_CALL;
    uintptr_t const target = address + displacement(end - sizeof(int32_t));
    if (end[-5] == 0xE8 && pak_mappings_find(search->mappings, target))
        return call_of(search, target);
    if (end[-6] == 0xFF && end[-5] == 0x15)
        return call_of(search, word_at(search, target));
    for (size_t i = 0; i < PAK_COUNT_OF(indirect_lengths); i++)
        if (end[-indirect_lengths[i]] == 0xFF && (end[1 - indirect_lengths[i]] & 0x38) == 0x10)
            return INDIRECT_CALL;
    return NO_CALL;
}

/* Goes on up the stack until it ends. */
static uintptr_t scan_for(struct pak_frame_search *search, enum call wanted)
{
    while (search->next - search->lowest < LARGEST_FRAME) {
        uintptr_t saved[2];
        uintptr_t const candidate = search->next;
        search->next += ALIGNMENT;
        if (!pak_memory_cache_read(search->memory, candidate, saved, sizeof saved))
            break;
        if (call_before(search, saved[1]) == wanted)
            return candidate;
    }
    search->next = search->lowest;
    search->pass++;
    return 0;
}

uintptr_t pak_next_frame_pointer(struct pak_frame_search *search)
{
    if (search->pass == 0) {
        uintptr_t const size = fixed_frame_size(search);
        search->next = search->lowest =
            (search->stack_pointer + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        search->pass++;
        /* Where the prologue says, a call of another function will have ended in a tail call. */
        enum call const call = call_before(search, word_at(search, search->lowest + sizeof size));
        if (call == CALL_OF_FUNCTION || (call != NO_CALL && size > 0))
            return search->lowest;
    }
    uintptr_t const found = search->pass == 1 ? scan_for(search, CALL_OF_FUNCTION) : 0;
    return !found && search->pass == 2 ? scan_for(search, INDIRECT_CALL) : found;
}
