#include "observe/binaries.h"

#include "base/lock.h"
#include "format/number.h"

#include <link.h>

enum { MAX_BINARIES = 1024, BINARIES_BYTES = 256 * 1024 };
enum { MAX_FUNCTIONS = 512, FUNCTIONS_BYTES = 128 * 1024 };

/* Its holder only copies text, but in a forked child there may be no holder left. */
#define LOCK_PATIENCE (100 * PAK_MILLISECOND)

static struct pak_lock lock;
static struct pak_known_binary binaries[MAX_BINARIES + MAX_FUNCTIONS];
static atomic_uint count;
static char paths[BINARIES_BYTES + FUNCTIONS_BYTES];
static size_t paths_used;

/* Neither binaries nor a script's functions may crowd the others out. */
static struct share {
    size_t entries, bytes; /* taken */
} of_binaries, of_functions;

static char const *keep(char const *text)
{
    char *const kept = paths + paths_used;
    paths_used = (size_t)(stpcpy(kept, text) + 1 - paths);
    return kept;
}

static unsigned find_or_add(char const *path, char const *build_id, char const *function)
{
    unsigned const known = PAK_GET(count);
    for (unsigned i = 0; i < known; i++)
        if (strcmp(binaries[i].build_id, build_id) == 0 && strcmp(binaries[i].path, path) == 0 &&
            strcmp(binaries[i].function, function) == 0)
            return i;
    struct share *const share = function[0] ? &of_functions : &of_binaries;
    size_t const bytes = share->bytes + strlen(path) + strlen(function) + 2;
    if (share->entries == (function[0] ? MAX_FUNCTIONS : MAX_BINARIES) ||
        bytes > (function[0] ? FUNCTIONS_BYTES : BINARIES_BYTES))
        return PAK_NO_BINARY;
    *share = (struct share){share->entries + 1, bytes};
    binaries[known].path = keep(path);
    binaries[known].function = keep(function);
    memcpy(binaries[known].build_id, build_id, strlen(build_id) + 1);
    PAK_PUBLISH(count, known + 1);
    return known;
}

static unsigned number_of(char const *path, char const *build_id, char const *function)
{
    if (!pak_lock_acquire(&lock, LOCK_PATIENCE))
        return PAK_NO_BINARY;
    unsigned const number = find_or_add(path, build_id, function);
    pak_lock_release(&lock);
    return number;
}

unsigned pak_binary_number(char const *path, char const *build_id)
{
    return number_of(path, build_id, "");
}

unsigned pak_script_function_number(char const *path, char const *function)
{
    unsigned const number = number_of(path, "", function);
    if (number != PAK_NO_BINARY)
        PAK_SET(binaries[number].is_used, true);
    return number;
}

struct pak_known_binary *pak_known_binary(unsigned number)
{
    return number < PAK_ACQUIRE(count) ? &binaries[number] : NULL;
}

static size_t padded(size_t bytes)
{
    return (bytes + 3) / 4 * 4;
}

size_t pak_find_build_id(char hex[PAK_BUILD_ID_BYTES], char const *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        size_t const name = at + sizeof note;
        size_t const id = name + padded(note.n_namesz);
        at = id + padded(note.n_descsz);
        if (at > size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
            memcmp(notes + name, "GNU", sizeof "GNU") != 0 ||
            2 * (size_t)note.n_descsz >= PAK_BUILD_ID_BYTES)
            continue;
        for (size_t i = 0; i < note.n_descsz; i++)
            hex = pak_put_hex(hex, (unsigned char)notes[id + i], 2);
        *hex = '\0';
        return id;
    }
    return 0;
}
