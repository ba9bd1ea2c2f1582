#include "render/export/export.h"

#include "util/memory.h"
#include "util/message.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DIRECTORIES_OPEN = 4 };

static char *target;
static char *partial; /* NULL if there is none */

static int remove_entry(char const *path, struct stat const *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_partial(void)
{
    if (partial && nftw(partial, remove_entry, DIRECTORIES_OPEN, FTW_DEPTH | FTW_PHYS) != 0)
        pak_message("cannot remove the unfinished %s: %s", partial, strerror(errno));
}

static void say(char const *text)
{
    ssize_t const written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

/* A directory cannot be walked in a signal handler. */
static void on_signal(int number)
{
    if (partial && unlink(partial) != 0) {
        say("pak: interrupted; please remove the unfinished ");
        say(partial);
        say("\n");
    }
    raise(number);
}

static void guard_partial(void)
{
    static int const endings[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction const action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < PAK_COUNT_OF(endings); i++) {
        struct sigaction before;
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that it is an error like a full disk */
    atexit(remove_partial);
}

static bool fail(void)
{
    pak_message("cannot write %s: %s", target, strerror(errno));
    return false;
}

static bool is_empty_directory(char const *path)
{
    DIR *const directory = opendir(path);
    if (!directory)
        return false;
    bool is_empty = true;
    for (struct dirent const *entry; is_empty && (entry = readdir(directory));)
        is_empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(directory);
    return is_empty;
}

static bool create_partial(struct export_destination *destination, bool is_directory, mode_t mode)
{
    char *const name = pak_format("%s.partial-XXXXXX", target);
    int const fd = is_directory ? -1 : mkstemp(name);
    if (is_directory ? !mkdtemp(name) : fd < 0) {
        fail();
        free(name);
        return false;
    }
    partial = name;
    guard_partial();
    chmod(partial, mode); /* not every file system can */
    if (is_directory)
        destination->directory = partial;
    else
        destination->out = fdopen(fd, "w");
    return is_directory || destination->out || fail();
}

bool export_destination_open(struct export_destination *destination, char const *path,
                             bool is_directory)
{
    if (strcmp(path, "-") == 0) {
        destination->out = stdout;
        return true;
    }
    struct stat status;
    bool const exists = stat(path, &status) == 0;
    target = exists ? realpath(path, NULL) : NULL;
    if (!target)
        target = pak_format("%s", path);
    for (size_t end = strlen(target); is_directory && end > 1 && target[end - 1] == '/';)
        target[--end] = '\0';

    if (exists && is_directory && !is_empty_directory(target)) {
        pak_message("%s exists already; remove it, or name a new directory with -o", path);
        return false;
    }
    if (exists && !is_directory && !S_ISREG(status.st_mode)) /* a pipe or a device */
        return (destination->out = fopen(path, "w")) || fail();
    mode_t const mask = umask(0);
    umask(mask);
    return create_partial(destination, is_directory,
                          exists ? status.st_mode & ALLPERMS
                                 : (is_directory ? ACCESSPERMS : DEFFILEMODE) & ~mask);
}

bool export_destination_commit(struct export_destination *destination)
{
    if (destination->out == stdout) /* main flushes and checks stdout */
        return true;
    if (destination->out && (ferror(destination->out) | fclose(destination->out)))
        return fail();
    if (partial && rename(partial, target) != 0)
        return fail();
    char *const name = partial;
    partial = NULL;
    free(name);
    return true;
}
