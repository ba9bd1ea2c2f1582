#include "commands/launch/launch.h"

#include "model/binary.h"
#include "output/files/run_directory.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static bool is_program(char const *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* The file that execvp will try, or NULL. */
static char *find_program(char const *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? pak_format("%s", name) : NULL;
    char const *const search_path = getenv("PATH");
    char const *rest = search_path ? search_path : "/bin:/usr/bin";
    do {
        int const length = (int)strcspn(rest, ":");
        char *const path = pak_format("%.*s%s%s", length, rest, length ? "/" : "", name);
        if (is_program(path))
            return path;
        free(path);
        rest += length;
    } while (*rest++);
    return NULL;
}

static char const *why_not(char const *name, bool exists, int error)
{
    struct stat status;
    if (error == ENOENT && exists)
        return "its interpreter or dynamic loader is missing";
    if (error == ENOENT && !strchr(name, '/'))
        return is_program(name) ? "not in PATH; put ./ before a program in this directory"
                                : "not in PATH";
    if (error == EACCES && stat(name, &status) == 0 && S_ISDIR(status.st_mode))
        return strerror(EISDIR);
    return strerror(error);
}

int launch_execute(char **command)
{
    char *const path = find_program(command[0]);
    bool const exists = path != NULL;
    if (exists && pak_binary_is_static(path))
        pak_message("%s is statically linked, so its MPI calls cannot be traced", path);
    char *const notice = exists ? launch_coupler_notice(path) : NULL;
    if (notice ? setenv(PAK_NOTICE_VARIABLE, notice, 1) : unsetenv(PAK_NOTICE_VARIABLE))
        pak_out_of_memory();
    free(notice);
    free(path);

    execvp(command[0], command);
    int const error = errno;
    pak_message("cannot run '%s': %s", command[0], why_not(command[0], exists, error));
    return !exists && (error == ENOENT || error == ENOTDIR) ? NOT_FOUND : CANNOT_RUN;
}
