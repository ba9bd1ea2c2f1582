/* What this host knows of the processes that wrote the files. */
#include "analysis/hang/liveness.h"

#include "output/files/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Names are compared first, as a stat of the model's other files could hang on a stalled disk. */
static bool is_descriptor_of(DIR *descriptors, char const *entry, struct pak_run const *run,
                             char const *file)
{
    char target[PATH_MAX];
    ssize_t const length = readlinkat(dirfd(descriptors), entry, target, sizeof target - 1);
    if (length <= 0)
        return false;
    target[length] = '\0';
    struct stat theirs;
    struct stat ours;
    return strcmp(basename(target), basename(file)) == 0 &&
           fstatat(dirfd(descriptors), entry, &theirs, 0) == 0 &&
           fstatat(run->directory, file, &ours, 0) == 0 && theirs.st_dev == ours.st_dev &&
           theirs.st_ino == ours.st_ino;
}

static enum hang_process find_process(struct pak_run const *run, struct pak_snapshot const *pak)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%" PRId64 "/fd", pak->comments.header.pid);
    DIR *const descriptors = opendir(path);
    if (!descriptors)
        return errno == ENOENT ? HANG_ABSENT : HANG_UNSEEN;

    char const *const file = pak->files.open ? pak->files.open : pak->files.trace;
    enum hang_process found = HANG_ABSENT;
    for (struct dirent *entry; found == HANG_ABSENT && (entry = readdir(descriptors));)
        if (is_descriptor_of(descriptors, entry->d_name, run, file))
            found = HANG_PRESENT;
    closedir(descriptors);
    return found;
}

void hang_find_processes(struct hang_job *job)
{
    char host[HOST_NAME_MAX + 1] = "";
    if (gethostname(host, sizeof host - 1) != 0 || access("/proc/self/fd", R_OK) != 0)
        return;
    int64_t const pid_namespace = pak_pid_namespace();
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank *const rank = &job->ranks[i];
        struct pak_read_header const *const header = &rank->main->comments.header;
        /* After a failed write the library may have closed its files. */
        bool const holds_files = rank->main->comments.status.write_error <= 0;
        if (!hang_rank_has_closed(rank) && holds_files && header->pid > 0 &&
            strcmp(header->host, host) == 0 &&
            (header->pid_namespace <= 0 || header->pid_namespace == pid_namespace))
            rank->process = find_process(job->run, rank->main);
    }
}
