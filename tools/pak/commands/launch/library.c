#include "commands/launch/launch.h"

#include "read/row.h"
#include "util/memory.h"
#include "util/message.h"

#include <stdlib.h>
#include <unistd.h>

/* Only the linters compile this without the Makefile's values. */
#ifndef PAK_LIBDIR
#define PAK_BINDIR "/usr/local/bin"
#define PAK_LIBDIR "/usr/local/lib"
#endif

static char const *skip_slashes(char const *path)
{
    return path + strspn(path, "/");
}

static char const *skip_name(char const *path)
{
    return skip_slashes(path + strcspn(path, "/"));
}

static void remove_last_name(char *path)
{
    char *const slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* Applies the relative path from the configured bindir to the configured libdir to `own`. */
static char *moved_libdir(char const *own)
{
    char const *bin = skip_slashes(PAK_BINDIR);
    char const *lib = skip_slashes(PAK_LIBDIR);
    while (*bin && strcspn(bin, "/") == strcspn(lib, "/") &&
           strncmp(bin, lib, strcspn(bin, "/")) == 0) {
        bin = skip_name(bin);
        lib = skip_name(lib);
    }
    char *const shared = pak_format("%s", own);
    for (; *bin; bin = skip_name(bin))
        remove_last_name(shared);
    char *const libdir = pak_format("%s/%s", shared, lib);
    free(shared);
    return libdir;
}

/* A distribution ships the name without a version only in its development package. */
static char *find_in(char const *directory)
{
    static char const *const names[] = {LAUNCH_LIBRARY, LAUNCH_LIBRARY ".0"};
    char *const resolved = realpath(directory, NULL);
    char *path = NULL;
    for (size_t i = 0; resolved && !path && i < PAK_COUNT_OF(names); i++) {
        path = pak_format("%s/%s", resolved, names[i]);
        if (access(path, R_OK) != 0) {
            free(path);
            path = NULL;
        }
    }
    free(resolved);
    return path;
}

/* Looks only in a build tree: two levels above an installed pak, anyone may put a library. */
static char *find_built(char const *own)
{
    static char const place[] = "/tools/pak";
    size_t const length = strlen(own);
    if (length < strlen(place) || strcmp(own + length - strlen(place), place) != 0)
        return NULL;
    char *const directory = pak_format("%s/../../src/" LT_OBJDIR, own);
    char *const path = find_in(directory);
    free(directory);
    return path;
}

static char *find_near(char const *own)
{
    char *const installed = moved_libdir(own);
    char *path = find_built(own);
    path = path ? path : find_in(installed);
    path = path ? path : find_in(PAK_LIBDIR);
    if (!path) {
        bool const has_moved = strcmp(installed, PAK_LIBDIR) != 0;
        pak_message("cannot find " LAUNCH_LIBRARY " in %s%s; install pak with shared libraries, "
                    "or set LD_PRELOAD to that file",
                    installed, has_moved ? " or " PAK_LIBDIR : "");
    }
    free(installed);
    return path;
}

char *launch_find_library(void)
{
    char *const own = realpath("/proc/self/exe", NULL);
    if (!own)
        return find_near(PAK_BINDIR);
    remove_last_name(own);
    char *const path = find_near(own);
    free(own);
    return path;
}
