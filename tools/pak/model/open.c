
#include "model/open.h"

#include "model/listing.h"
#include "model/metadata.h"
#include "output/files/run_directory.h"
#include "read/compressed.h"
#include "read/json_file.h"
#include "util/memory.h"
#include "util/message.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char const *pak_run_default_path(void)
{
    static char trimmed[PATH_MAX];
    char const *value = getenv("YAC_PAK_TRACE_DIR");
    while (value && isspace((unsigned char)*value))
        value++;
    size_t length = value ? strlen(value) : 0;
    while (length > 0 && isspace((unsigned char)value[length - 1]))
        length--;
    if (length == 0)
        return PAK_DEFAULT_DIR;
    (void)snprintf(trimmed, sizeof trimmed, "%.*s", (int)length, value);
    return trimmed;
}

static DIR *open_directory(char const *path)
{
    DIR *const directory = opendir(path);
    if (!directory)
        pak_exit_if_exhausted(errno);
    return directory;
}

static bool is_run(char const *path)
{
    DIR *const directory = open_directory(path);
    if (!directory)
        return false;
    bool found = false;
    for (struct dirent const *entry = NULL; !found && (entry = readdir(directory));)
        found = pak_rank_in_file_name(entry->d_name) >= 0 ||
                pak_name_matches("@(" PAK_METADATA_NAME "|.launch)?(.gz)", entry->d_name);
    closedir(directory);
    return found;
}

static char *run_in(char const *dir, char const *name)
{
    char *const path = pak_format("%s/%s", dir, name);
    if (is_run(path))
        return path;
    free(path);
    return NULL;
}

/* A copy may have kept the link, or made it a text file with the target, or a directory. */
static char *follow_latest(char const *dir)
{
    char *const latest = pak_format("%s/latest", dir);
    char target[PATH_MAX];
    ssize_t length = readlink(latest, target, sizeof target - 1);
    int const fd = length < 0 ? open(latest, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd >= 0) {
        length = read(fd, target, sizeof target - 1);
        close(fd);
    }
    free(latest);
    target[length > 0 ? length : 0] = '\0';
    target[strcspn(target, "\r\n")] = '\0';
    char *const run = target[0] ? run_in(dir, target) : NULL;
    return run ? run : run_in(dir, "latest");
}

/* Returns a key that sorts runs by start. File times only break ties, as a copy changes them. */
static char *age_key(char const *run)
{
    char *const path = pak_format("%s/" PAK_METADATA_NAME, run);
    cJSON *const metadata = pak_json_load(AT_FDCWD, path);
    char const *const start = pak_json_text_in(metadata, "start_time");
    struct stat status;
    if (stat(path, &status) != 0)
        status.st_mtim = (struct timespec){0, 0};
    char *const key = pak_format("%s %020lld.%09ld %s", start ? start : "",
                                 (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, run);
    cJSON_Delete(metadata);
    free(path);
    return key;
}

static char *newest_run(char const *dir, DIR *directory)
{
    char *newest = NULL;
    char *newest_key = NULL;
    for (struct dirent const *entry = NULL; (entry = readdir(directory));) {
        char *const run = entry->d_name[0] == '.' ? NULL : run_in(dir, entry->d_name);
        if (!run)
            continue;
        char *const key = age_key(run);
        bool const is_newer = !newest_key || strcmp(key, newest_key) > 0;
        free(is_newer ? newest : run);
        free(is_newer ? newest_key : key);
        if (is_newer) {
            newest = run;
            newest_key = key;
        }
    }
    free(newest_key);
    return newest;
}

/* The link is resolved now, so that a job which moves it later does not change the run. */
static char *without_link(char const *path)
{
    struct stat status;
    bool const is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    char resolved[PATH_MAX];
    return pak_format("%s", is_link && realpath(path, resolved) ? resolved : path);
}

static char *find_in(char const *path, char **why)
{
    if (is_run(path))
        return without_link(path);
    DIR *const directory = open_directory(path);
    if (!directory) {
        int const error = errno;
        if (error == ENOTDIR && pak_unpack_command(path))
            *why = pak_format("'%s' is an archive; unpack it with %s, and give the run's directory",
                              path, pak_unpack_command(path));
        else
            *why = pak_format("cannot read '%s': %s%s", path, strerror(error),
                              error == ENOENT    ? "; give the run's directory as PATH"
                              : error == ENOTDIR ? "; give the directory that holds the file"
                                                 : "");
        return NULL;
    }
    char *run = follow_latest(path);
    run = run ? run : newest_run(path, directory);
    closedir(directory);
    if (!run)
        *why = pak_format("no run in '%s'; a model writes one only with YAC_PAK_TRACE=1", path);
    return run;
}

char *pak_run_find(char const *path, char **why)
{
    char *const given = pak_format("%s", path ? path : pak_run_default_path());
    for (size_t length = strlen(given); length > 1 && given[length - 1] == '/'; length--)
        given[length - 1] = '\0';
    /* DIR/latest means DIR, whatever a copy has made of the link. */
    char *const slash = strrchr(given, '/');
    if (slash && slash > given && strcmp(slash, "/latest") == 0 && !is_run(given))
        *slash = '\0';
    *why = NULL;
    char *const run = find_in(given, why);
    free(given);
    return run;
}

static void forget_listing(struct pak_run *run)
{
    for (size_t i = 0; i < run->file_count; i++) {
        free(run->files[i].trace);
        free(run->files[i].open);
    }
    for (size_t i = 0; i < PAK_PROBLEMS_KEPT; i++)
        free(run->problems[i]);
    free(run->files);
    free(run->parts);
    free(run->refusal);
    *run = (struct pak_run){.path = run->path, .directory = run->directory, .pool = run->pool};
}

void pak_run_refresh(struct pak_run *run)
{
    forget_listing(run);
    pak_run_list(run);
    for (size_t i = 0; i < run->part_count; i++)
        pak_metadata_read(run, &run->parts[i]);
    if (!run->id || !*run->id) {
        char const *const slash = strrchr(run->path, '/');
        run->id = slash ? slash + 1 : run->path;
    }
}

struct pak_run *pak_run_open(char const *path, char **why)
{
    char *const found = pak_run_find(path, why);
    if (!found)
        return NULL;
    int const directory = open(found, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) {
        *why = pak_format("cannot read '%s': %s", found, strerror(errno));
        free(found);
        return NULL;
    }
    struct pak_run *const run = pak_allocate(1, sizeof *run);
    run->path = found;
    run->directory = directory;
    pak_run_refresh(run);
    return run;
}

struct pak_run *pak_run_open_unstarted(char const *path)
{
    enum { MOST_RANKS = 1 << 22 };
    path = path ? path : pak_run_default_path();
    char *why = NULL;
    char *const latest = pak_run_find(path, &why);
    int const ranks = latest ? pak_launch_count_unstarted(path, latest) : 0;
    free(latest);
    free(why);
    if (ranks <= 0 || ranks > MOST_RANKS)
        return NULL;
    struct pak_run *const run = pak_allocate(1, sizeof *run);
    *run = (struct pak_run){
        .path = pak_format("%s", path), .id = "", .directory = -1, .unstarted_ranks = ranks};
    return run;
}

struct pak_run *pak_run_open_or_tell(char const *path)
{
    char *why = NULL;
    struct pak_run *const run = pak_run_open(path, &why);
    if (!run)
        pak_message("%s", why);
    free(why);
    return run;
}

void pak_run_close(struct pak_run *run)
{
    if (!run)
        return;
    forget_listing(run);
    pak_pool_free(&run->pool);
    close(run->directory);
    free(run->path);
    free(run);
}
