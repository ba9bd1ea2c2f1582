#include "record/literals.h"

#include <link.h>
#include <pthread.h>
#include <stdint.h>

enum { MAX_SEGMENTS = 8 };

static struct {
    uintptr_t begin;
    uintptr_t size;
} segments[MAX_SEGMENTS];
static int segment_count;

static int note_first_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (object->dlpi_name[0] != '\0') /* not the program: we were loaded by dlmopen */
        return 1;
    for (int i = 0; i < object->dlpi_phnum && segment_count < MAX_SEGMENTS; i++) {
        ElfW(Phdr) const *const header = &object->dlpi_phdr[i];
        if (header->p_type != PT_LOAD || header->p_flags & PF_W)
            continue;
        segments[segment_count].begin = object->dlpi_addr + header->p_vaddr;
        segments[segment_count++].size = header->p_memsz;
    }
    return 1;
}

static void find_segments(void)
{
    dl_iterate_phdr(note_first_object, NULL);
}

void pak_literals_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_segments);
}

bool pak_is_literal(char const *text)
{
    for (int i = 0; i < segment_count; i++)
        if ((uintptr_t)text - segments[i].begin < segments[i].size)
            return true;
    return false;
}
