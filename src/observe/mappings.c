#include "observe/mappings.h"

#include "observe/binaries.h"
#include "observe/proc.h"

#include <link.h>
#include <string.h>

enum { NOTES_BYTES = 256 };

/* The mapping that holds the start of the file which the latest lines have been about. */
struct file_start {
    uint64_t inode;
    uintptr_t address;
};

static void read_build_id(struct pak_mapping *mapping, ElfW(Phdr) const *segment, char *build_id,
                          struct pak_memory_cache *memory)
{
    char notes[NOTES_BYTES];
    uintptr_t const address = mapping->base + segment->p_vaddr;
    size_t const size = segment->p_memsz < sizeof notes ? segment->p_memsz : sizeof notes;
    size_t const position = pak_memory_cache_read(memory, address, notes, size)
                                ? pak_find_build_id(build_id, notes, size)
                                : 0;
    if (position > 0)
        mapping->mark_address = address + position;
}

static void read_headers(struct pak_mapping *mapping, uintptr_t start, char const *path,
                         struct pak_memory_cache *memory)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (!pak_memory_cache_read(memory, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    char build_id[PAK_BUILD_ID_BYTES] = "";
    bool has_base = false;
    mapping->mark_address = start + offsetof(ElfW(Ehdr), e_shoff);
    for (size_t i = 0; i < header.e_phnum &&
                       pak_memory_cache_read(memory, start + header.e_phoff + i * sizeof segment,
                                             &segment, sizeof segment);
         i++) {
        if (segment.p_type == PT_LOAD && !has_base) {
            has_base = true;
            mapping->base = start - (segment.p_vaddr - segment.p_offset);
        } else if (segment.p_type == PT_GNU_EH_FRAME && has_base) {
            mapping->frame_index = mapping->base + segment.p_vaddr;
        } else if (segment.p_type == PT_NOTE && has_base) {
            read_build_id(mapping, &segment, build_id, memory);
        }
    }
    pak_memory_cache_read(memory, mapping->mark_address, &mapping->mark, sizeof mapping->mark);
    mapping->binary = pak_binary_number(path, build_id);
}

/* A line is "BEGIN-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void take_line(struct pak_mappings *mappings, char *line, char *end, struct file_start *file,
                      struct pak_memory_cache *memory)
{
    static char const deleted[] = " (deleted)";
    size_t const length = sizeof deleted - 1;
    *end = '\0';
    if ((size_t)(end - line) > length && memcmp(end - length, deleted, length) == 0)
        *(end - length) = '\0';

    char const *at = line;
    struct pak_mapping mapping = {.begin = pak_proc_number(&at, 16), .binary = PAK_NO_BINARY};
    mapping.end = pak_proc_number(&at, 16);
    bool const is_code = strnlen(at, 3) == 3 && at[2] == 'x';
    char const *const path = pak_proc_skip(at, 4);
    at = pak_proc_skip(at, 1);
    uint64_t const offset = pak_proc_number(&at, 16);
    at = pak_proc_skip(at, 1);
    uint64_t const inode = pak_proc_number(&at, 10);

    /* Some linkers let the first two segments share the file's first page. */
    bool const is_vdso = strcmp(path, "[vdso]") == 0;
    if (is_vdso || (inode != 0 && offset == 0 && inode != file->inode))
        *file = (struct file_start){inode, mapping.begin};
    if (!is_code || mappings->count == PAK_MAX_MAPPINGS)
        return;
    if (is_vdso || (inode != 0 && inode == file->inode))
        read_headers(&mapping, file->address, path, memory);
    /* The list may change while it is read, and must stay in order. */
    if (mappings->count == 0 || mappings->items[mappings->count - 1].end <= mapping.begin)
        mappings->items[mappings->count++] = mapping;
}

void pak_mappings_read(struct pak_mappings *mappings, struct pak_memory_cache *memory)
{
    int const fd = pak_proc_open("/proc/thread-self/maps");
    if (fd < 0)
        return;
    char *const text = mappings->text;
    struct file_start file = {0, 0};
    mappings->count = 0;
    size_t kept = 0;
    for (size_t got; (got = pak_proc_read(fd, text + kept, sizeof mappings->text - kept));) {
        char *line = text;
        char const *const last = text + kept + got;
        for (char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1)
            take_line(mappings, line, end, &file, memory);
        kept = (size_t)(last - line);
        memmove(text, line, kept);
    }
    pak_proc_close(fd);
}

struct pak_mapping const *pak_mappings_find(struct pak_mappings *mappings, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = mappings->count; low < high;) {
        size_t const middle = (low + high) / 2;
        if (mappings->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct pak_mapping *const mapping = &mappings->items[low];
    if (low == mappings->count || address < mapping->begin)
        return NULL;
    if (mapping->mark_address && mapping->checked_in != mappings->round) {
        uint64_t mark = 0;
        if (pak_read_memory(mapping->mark_address, &mark, sizeof mark) < sizeof mark ||
            mark != mapping->mark)
            return NULL;
        mapping->checked_in = mappings->round;
    }
    return mapping;
}
