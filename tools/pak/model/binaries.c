#include "model/binaries.h"

#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPEN_DIRECTORIES = 4 };

/* The files in the places. A command is given its places once. */
static struct candidate {
    char *path;
    bool was_named; /* on the command line, so that it may be a renamed copy */
} * candidates;
static size_t candidate_count;
static bool has_places;

static int add_candidate(char const *path, struct stat const *status, int type,
                         struct FTW *position)
{
    (void)status;
    if (type == FTW_F || type == FTW_SL)
        *PAK_APPEND(candidates, candidate_count) =
            (struct candidate){pak_format("%s", path), position->level == 0};
    return 0;
}

static bool add_place(char const *place)
{
    /* Links are not followed into other directories, except the one that was named. */
    char *const real = realpath(place, NULL);
    bool const is_read = real && nftw(real, add_candidate, OPEN_DIRECTORIES, FTW_PHYS) == 0;
    if (!is_read)
        pak_message("--binaries: cannot read %s: %s", place, strerror(errno));
    free(real);
    return is_read;
}

bool pak_binaries_are_in(char const *places)
{
    if (!places)
        return true;
    has_places = true;
    char *const list = pak_format("%s", places);
    char *rest = list;
    bool are_read = true;
    for (char const *place; are_read && (place = strsep(&rest, ":"));)
        are_read = !place[0] || add_place(place);
    free(list);
    return are_read;
}

/* A debug file has the binary's name and ".debug". */
static bool may_be(struct candidate const *candidate, char const *path, char const *build_id)
{
    char const *const name = basename(candidate->path);
    size_t const length = strlen(basename(path));
    if (strncmp(name, basename(path), length) == 0 && name[length] == '\0')
        return true;
    return build_id[0] && (candidate->was_named || (strncmp(name, basename(path), length) == 0 &&
                                                    strcmp(name + length, ".debug") == 0));
}

static char *try_file(char const *path, char const *build_id, char **found)
{
    struct pak_binary binary = {0};
    char *const why = pak_binary_open(&binary, path, build_id);
    pak_binary_close(&binary);
    if (!why)
        *found = pak_format("%s", path);
    return why;
}

char *pak_binaries_find(char const *path, char const *build_id, char **found)
{
    char *why_not_copy = NULL;
    for (size_t i = 0; i < candidate_count && !*found; i++) {
        if (!may_be(&candidates[i], path, build_id))
            continue;
        char *const why = try_file(candidates[i].path, build_id, found);
        if (why && strcmp(basename(candidates[i].path), basename(path)) == 0 && !why_not_copy)
            why_not_copy = why;
        else
            free(why);
    }
    char *const why = *found ? NULL : try_file(path, build_id, found);
    char *const sentence = !why           ? NULL
                           : why_not_copy ? pak_format("%s", why_not_copy)
                           : has_places   ? pak_format("%s, and --binaries has no copy of it", why)
                                          : pak_format("%s; --binaries says where a copy is", why);
    free(why_not_copy);
    free(why);
    return sentence;
}
