#include "commands/launch/launch.h"

#include "base/prefix.h"
#include "read/row.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define PRELOAD_SEPARATORS ": "

bool launch_is_blank(char const *value)
{
    return !value || value[strspn(value, " \t\r\n")] == '\0';
}

static void set(char const *name, char const *value)
{
    if (value && setenv(name, value, 1) != 0)
        pak_out_of_memory();
}

/* Avoids an empty element, which in LD_LIBRARY_PATH would mean the working directory. */
static void set_list(char const *name, char const *first, char const *second)
{
    first = first ? first : "";
    second = second ? second : "";
    char *const list = pak_format("%s%s%s", first, *first && *second ? ":" : "", second);
    set(name, list);
    free(list);
}

static void append(char const *name, char const *element)
{
    set_list(name, getenv(name), element);
}

static bool is_preloaded(void)
{
    char const *const given = getenv("LD_PRELOAD");
    char *const list = pak_format("%s", given ? given : "");
    bool found = false;
    char *rest = list;
    for (char const *entry; !found && (entry = strsep(&rest, PRELOAD_SEPARATORS));)
        found = pak_starts_with(basename(entry), LAUNCH_LIBRARY);
    free(list);
    return found;
}

/* Returns the part of `path` that the dynamic loader would split at or expand, or NULL. */
static char const *unloadable_part(char const *path)
{
    static char const *const special[] = {":", "${", "$ORIGIN", "$LIB", "$PLATFORM"};
    for (size_t i = 0; i < PAK_COUNT_OF(special); i++)
        if (strstr(path, special[i]))
            return special[i];
    return strchr(path, ' ') && strchr(path, ';') ? ";" : NULL;
}

/* A blank splits LD_PRELOAD, but not LD_LIBRARY_PATH. There the library's directory must come
 * first, or another pak's is found. So that no other library changes its place in the search, an
 * installation has a directory with just a link to this one. */
static void preload_by_search(char *path)
{
    char *const slash = strrchr(path, '/');
    *slash = '\0';
    char *const own = pak_format("%s/" PACKAGE "/" LAUNCH_LIBRARY, path);
    bool const has_own = access(own, R_OK) == 0;
    *strrchr(own, '/') = '\0';
    set_list("LD_LIBRARY_PATH", has_own ? own : path, getenv("LD_LIBRARY_PATH"));
    append("LD_PRELOAD", has_own ? LAUNCH_LIBRARY : slash + 1);
    free(own);
}

static bool preload(char *path)
{
    char const *const obstacle = unloadable_part(path);
    if (obstacle) {
        pak_message("cannot preload %s: the dynamic loader takes no path with '%s' in it; move "
                    "pak, or set LD_PRELOAD to that file by way of a link to its directory",
                    path, obstacle);
        return false;
    }
    if (strchr(path, ' '))
        preload_by_search(path);
    else
        append("LD_PRELOAD", path);
    return true;
}

bool launch_set_preload(void)
{
    /* AddressSanitizer insists on coming first, lest malloc be replaced. We leave malloc alone. */
    set_list("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
    if (is_preloaded())
        return true;
    char *const path = launch_find_library();
    bool const is_set = path && preload(path);
    free(path);
    return is_set;
}

/* The path is made absolute, since COMMAND may change directory before MPI_Init. */
static bool set_directory(char const *dir)
{
    if (!dir || dir[0] == '/') {
        set("YAC_PAK_TRACE_DIR", dir);
        return true;
    }
    char *const here = getcwd(NULL, 0);
    if (!here) {
        pak_message("--dir %s is relative, and the working directory is unknown: %s", dir,
                    strerror(errno));
        return false;
    }
    char *const path = pak_format("%s/%s", here, dir);
    set("YAC_PAK_TRACE_DIR", path);
    free(path);
    free(here);
    return true;
}

bool launch_set_settings(struct launch_settings const *settings)
{
    set("YAC_PAK_TRACE", "1");
    if (launch_is_blank(getenv("YAC_PAK_TRACE_WRITE_MODE")))
        set("YAC_PAK_TRACE_WRITE_MODE", "live");
    set("YAC_PAK_TRACE_WRITE_MODE", settings->mode);
    set("YAC_PAK_TRACE_COMPONENT", settings->component);
    set("YAC_PAK_TRACE_SAMPLE", settings->sample);
    set("YAC_PAK_TRACE_SYNC", settings->sync ? "1" : NULL);
    return set_directory(settings->dir);
}
