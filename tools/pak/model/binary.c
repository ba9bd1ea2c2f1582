#include "model/binary.h"

#include "record/mpi_record.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NOTES_BYTES = 4096 };

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Like the library, it ignores an id that is too long. */
static void find_build_id(int fd, ElfW(Phdr) const *segment, char hex[PAK_BUILD_ID_BYTES])
{
    unsigned char notes[NOTES_BYTES];
    size_t const wanted = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    ssize_t const got = pread(fd, notes, wanted, (off_t)segment->p_offset);
    size_t const size = got < 0 ? 0 : (size_t)got;
    size_t const alignment = segment->p_align == 8 ? 8 : 4;
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        size_t const id = round_up(at + sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            id + note.n_descsz <= size && 2 * (size_t)note.n_descsz < PAK_BUILD_ID_BYTES &&
            memcmp(notes + at + sizeof note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            for (size_t i = 0; i < note.n_descsz; i++)
                (void)snprintf(hex + 2 * i, 3, "%02x", notes[id + i]);
        at = round_up(id + note.n_descsz, alignment);
    }
}

static bool read_build_id(int fd, char hex[PAK_BUILD_ID_BYTES])
{
    ElfW(Ehdr) header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(ElfW(Phdr)))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return false;
        if (segment.p_type == PT_NOTE)
            find_build_id(fd, &segment, hex);
    }
    return true;
}

char *pak_binary_mismatch(char const *path, char const *build_id)
{
    /* O_NONBLOCK, lest a pipe of that name hang us. */
    int const fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return pak_format("%s cannot be opened: %s", path, strerror(errno));
    char found[PAK_BUILD_ID_BYTES] = "";
    bool const is_binary = read_build_id(fd, found);
    close(fd);
    if (!is_binary)
        return pak_format("%s is not a binary for this kind of machine", path);
    return strcmp(found, build_id) == 0 ? NULL
                                        : pak_format("%s has been rebuilt since the run", path);
}
