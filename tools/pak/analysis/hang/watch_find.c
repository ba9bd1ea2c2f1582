#include "analysis/hang/watch_find.h"

#include "base/batch_job.h"
#include "model/open.h"
#include "util/memory.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A watcher outside any batch job, as on a login node, takes any job's run. */
static bool is_of_another_job(struct pak_run const *run)
{
    static char const *const variables[] = {PAK_JOB_ID_VARIABLES};
    char const *const theirs = run->part_count > 0 ? run->parts[0].job_id : "";
    bool is_in_job = false;
    for (size_t i = 0; theirs[0] && i < sizeof variables / sizeof *variables; i++) {
        char const *const ours = getenv(variables[i]);
        if (ours && strcmp(ours, theirs) == 0)
            return false;
        is_in_job |= ours && ours[0];
    }
    return is_in_job;
}

/* A link, such as DIR/latest, names whichever run came last, and so none in particular. */
static bool is_named_by(char const *path, char const *run)
{
    char *const bare = pak_format("%s", path);
    for (size_t end = strlen(bare); end > 1 && bare[end - 1] == '/'; end--)
        bare[end - 1] = '\0';
    struct stat named;
    struct stat found;
    bool const is_same = lstat(bare, &named) == 0 && stat(run, &found) == 0 &&
                         named.st_dev == found.st_dev && named.st_ino == found.st_ino;
    free(bare);
    return is_same;
}

struct pak_run *hang_finder_poll(struct hang_finder *finder, enum hang_ownership *ownership)
{
    bool const is_first_look = !finder->has_looked;
    finder->has_looked = true;
    char *why = NULL;
    char *const path = pak_run_find(finder->path, &why);
    bool const is_new = path && (!finder->seen || strcmp(path, finder->seen) != 0);
    if (!path) {
        /* The next run may have the name of one that has been deleted. */
        free(finder->seen);
        finder->seen = NULL;
    }
    struct pak_run *run = is_new ? pak_run_open(path, &why) : NULL;
    free(why);
    /* Without its metadata, a new run is still being set up. */
    if (run && !is_first_look && (run->part_count == 0 || !run->parts[0].has_metadata)) {
        pak_run_close(run);
        run = NULL;
    }
    if (!run) {
        free(path);
        return NULL;
    }

    free(finder->seen);
    finder->seen = path;
    bool const is_named = is_named_by(finder->path, path);
    if (!is_named && is_of_another_job(run)) {
        pak_run_close(run);
        return NULL;
    }
    *ownership = is_named || !is_first_look ? HANG_RUN_IS_OURS : HANG_RUN_IS_OURS_IF_ALIVE;
    return run;
}
