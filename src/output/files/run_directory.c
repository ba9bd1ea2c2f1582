/* A directory is claimed by renaming a draft onto its name. That is atomic on every
 * parallel file system, fails if the name holds anything, and makes the directory
 * appear with the marker that says whose it is already inside.
 *
 * No launcher's id proves that a directory is ours, as one task may run several programs. But a
 * world has only one process for each rank. So each rank that shares a directory signs it, and a
 * process that finds its rank's signature there goes on to the next name. */
#include "output/files/run_directory.h"

#include "base/hash.h"
#include "format/escape.h"
#include "output/files/file.h"
#include "output/files/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER_NAME ".launch"
#define ANNOUNCEMENT_NAME ".last-launch"

enum { MAX_SUFFIX = 1000000, LAST_CONTESTED_PAK = 16, FILE_COMPONENT_BYTES = 64 };

#define WAIT_PER_LEVEL (64 * PAK_MILLISECOND)

struct marker {
    char token[PAK_LAUNCH_WORD_BYTES];
    char process[PAK_LAUNCH_WORD_BYTES];
    int world_rank;
    int sharers;
    pak_ns_t wall_origin;
    bool has_whole_world;
};

/* The signature that this process has left, so that its later paks know it for their own. */
static _Atomic uint64_t own_signature;

/* These outcomes of a claim are negative, to tell them from errno values. */
enum { TAKEN = -1, FOREIGN = -2, JOINED = -3 };

static bool read_marker(char const *directory, char const *name, struct marker *marker)
{
    char path[PATH_MAX];
    FILE *const file = pak_path_format(path, "%s/%s", directory, name) ? NULL : fopen(path, "re");
    if (!file)
        return false;
    char rank[32];
    char sharers[32];
    char origin[32];
    char whole_world[2] = "0";
    int const fields = fscanf(
        file, "launch=%159s process=%159s world_rank=%31s sharers=%31s origin=%31s whole_world=%1s",
        marker->token, marker->process, rank, sharers, origin, whole_world);
    (void)fclose(file);
    if (fields < 5)
        return false;
    marker->has_whole_world = whole_world[0] == '1';
    marker->world_rank = (int)strtol(rank, NULL, 10);
    marker->sharers = (int)strtol(sharers, NULL, 10);
    marker->wall_origin = strtoll(origin, NULL, 10);
    return true;
}

static int write_marker(char const *path, struct marker const *marker)
{
    char text[3 * PAK_LAUNCH_WORD_BYTES];
    (void)snprintf(text, sizeof text,
                   "launch=%s\nprocess=%s\nworld_rank=%d\nsharers=%d\norigin=%" PRId64
                   "\nwhole_world=%d",
                   marker->token, marker->process, marker->world_rank, marker->sharers,
                   marker->wall_origin, marker->has_whole_world);
    return pak_file_replace(path, text);
}

static int format_draft_path(char path[PATH_MAX], char const *parent)
{
    static atomic_uint drafts;
    return pak_path_format(path, "%s/.draft-%s-%d-%u", parent, pak_launch()->process, (int)getpid(),
                           atomic_fetch_add(&drafts, 1));
}

static int create_marked(char const *parent, char const *directory, struct marker const *marker)
{
    char draft[PATH_MAX];
    char marker_path[PATH_MAX];
    if (format_draft_path(draft, parent) || pak_path_format(marker_path, "%s/" MARKER_NAME, draft))
        return ENAMETOOLONG;
    if (mkdir(draft, 0777) != 0)
        return errno;

    int error = write_marker(marker_path, marker);
    if (!error && rename(draft, directory) != 0) {
        error = errno;
        struct stat existing;
        if (error == EEXIST || error == ENOTEMPTY || lstat(directory, &existing) == 0)
            error = TAKEN;
    }
    if (error) {
        unlink(marker_path);
        rmdir(draft);
    }
    return error;
}

static uint64_t signature_in(char const *directory, int rank)
{
    return pak_hash_bytes((uint64_t)rank + 1, directory, strlen(directory));
}

static int format_rank_path(char path[PATH_MAX], char const *directory, int rank)
{
    return pak_path_format(path, "%s/.rank-%d", directory, rank);
}

/* A host's list has a byte for each rank. Only that host uses it, so it needs no lock, and NFS
 * cannot lose a write to it. */
static bool open_host_list(struct pak_file *list, char const *directory, int flags)
{
    char host[HOST_NAME_MAX + 1];
    *pak_put_file_word(host, pak_launch()->host, HOST_NAME_MAX) = '\0';
    list->fd = pak_path_format(list->path, "%s/.host-%s", directory, host)
                   ? -1
                   : open(list->path, flags | O_CLOEXEC, 0666);
    return list->fd >= 0;
}

static bool is_in_host_list(char const *directory, int rank)
{
    struct pak_file list;
    char mark = 0;
    if (!open_host_list(&list, directory, O_RDONLY))
        return false;
    int const error = pak_file_read(&list, &mark, 1, (uint64_t)rank);
    pak_file_close(&list);
    return !error && mark;
}

static bool add_to_host_list(char const *directory, int rank)
{
    struct pak_file list;
    uint64_t offset = (uint64_t)rank;
    if (!open_host_list(&list, directory, O_WRONLY | O_CREAT))
        return false;
    pak_file_read_size_limit(&list);
    int const error = pak_file_write(&list, "x", 1, &offset);
    return pak_file_close(&list) == 0 && !error;
}

static bool is_signed_by_another(char const *directory, int rank)
{
    char path[PATH_MAX];
    if (atomic_load(&own_signature) == signature_in(directory, rank))
        return false;
    return (format_rank_path(path, directory, rank) == 0 && access(path, F_OK) == 0) ||
           is_in_host_list(directory, rank);
}

/* A file of the rank's own is seen from every host, whatever the launcher. A rank that writes
 * nothing is spared it if a later process of that rank and token can only be on the same host. */
static int sign(char const *directory, struct pak_claimant const *claimant)
{
    int const rank = claimant->world_rank;
    uint64_t const signature = signature_in(directory, rank);
    if (!claimant->sharers || atomic_load(&own_signature) == signature)
        return 0;
    bool const may_use_list = claimant->is_left_out && pak_launch()->task == rank;
    if (!may_use_list || !add_to_host_list(directory, rank)) {
        char path[PATH_MAX];
        if (format_rank_path(path, directory, rank))
            return ENAMETOOLONG;
        int const fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0)
            return errno == EEXIST ? FOREIGN : errno;
        close(fd);
    }
    atomic_store(&own_signature, signature);
    return 0;
}

static bool same_launch(char const *directory, struct marker const *ours,
                        struct marker const *theirs)
{
    if (strcmp(ours->token, theirs->token) != 0)
        return false;
    if (ours->world_rank == theirs->world_rank)
        return strcmp(ours->process, theirs->process) == 0;
    if (theirs->sharers)
        return !is_signed_by_another(directory, ours->world_rank);
    /* A sharer claims as MPI starts, before it can take part in making a pak of the whole world. */
    return !ours->sharers || !theirs->has_whole_world;
}

/* Sharers all arrive at once, and must not all try to create the same thing. So the higher a
 * rank, the longer it waits for another to do so; rank 0 may not be among them. */
static void wait_for_lower_ranks(char const *path, struct marker const *ours)
{
    pak_ns_t left = 0;
    for (int rank = ours->sharers ? ours->world_rank : 0; rank > 0; rank /= 2)
        left += WAIT_PER_LEVEL;
    for (pak_ns_t sleep_time = PAK_MILLISECOND;
         left > 0 && access(path, F_OK) != 0 && errno == ENOENT; sleep_time *= 2) {
        pak_ns_sleep(sleep_time < left ? sleep_time : left);
        left -= sleep_time;
    }
}

/* TAKEN and JOINED both mean that another pak of this launch has made the directory, and `ours`
 * then adopts its origin. FOREIGN means that it belongs to something else. */
static int claim(char const *parent, char const *directory, struct marker *ours,
                 struct pak_claimant const *claimant)
{
    struct marker theirs;
    wait_for_lower_ranks(directory, ours);
    if (!read_marker(directory, MARKER_NAME, &theirs)) {
        int const result = create_marked(parent, directory, ours);
        if (result != TAKEN)
            return result == 0 ? sign(directory, claimant) : result;
        if (!read_marker(directory, MARKER_NAME, &theirs))
            return FOREIGN;
    }
    if (!same_launch(directory, ours, &theirs))
        return FOREIGN;
    ours->wall_origin = theirs.wall_origin;
    if (!ours->sharers || !theirs.sharers)
        return TAKEN;
    int const result = ours->sharers == theirs.sharers ? sign(directory, claimant) : FOREIGN;
    return result == 0 ? JOINED : result;
}

/* The link is only a convenience, so a file system without links is no error. */
static void point_latest_at(char const *dir, char const *run_id)
{
    char draft[PATH_MAX];
    char latest[PATH_MAX];
    if (format_draft_path(draft, dir) == 0 && pak_path_format(latest, "%s/latest", dir) == 0 &&
        symlink(run_id, draft) == 0 && rename(draft, latest) != 0)
        unlink(draft);
}

/* Returns the N of the next pak-N to try. Past the first few, each world rank has numbers of its
 * own, so that a pak on each of P ranks does not take P attempts. Sharers must all try the same. */
static int64_t next_number(int64_t last, struct pak_claimant const *claimant)
{
    static atomic_uint own_numbers_used;
    if (last < LAST_CONTESTED_PAK || claimant->sharers)
        return last + 1;
    return LAST_CONTESTED_PAK + 1 + claimant->world_rank +
           (int64_t)atomic_fetch_add(&own_numbers_used, 1) * claimant->world_size;
}

static int claim_in_run(struct pak_run_directory *directory, char const *dir, struct marker ours,
                        struct pak_claimant const *claimant)
{
    char run_path[PATH_MAX];
    if (pak_path_format(run_path, "%s/%s", dir, directory->run_id))
        return ENAMETOOLONG;
    memcpy(directory->path, run_path, sizeof directory->path);
    int result = claim(dir, directory->path, &ours, claimant);
    if (result == 0)
        point_latest_at(dir, directory->run_id);

    for (int64_t number = 1; result == TAKEN;) {
        number = next_number(number, claimant);
        if (number > INT_MAX)
            return EMLINK;
        if (pak_path_format(directory->path, "%s/pak-%" PRId64, run_path, number))
            return ENAMETOOLONG;
        result = claim(run_path, directory->path, &ours, claimant);
    }
    directory->wall_origin = ours.wall_origin;
    directory->made_shared = ours.sharers && result == 0;
    return result == JOINED ? 0 : result;
}

static int make_absolute_directory(char dir[PATH_MAX])
{
    char absolute[PATH_MAX];
    if (!realpath(dir, absolute)) {
        int const error = pak_make_directories(dir);
        if (error || !realpath(dir, absolute))
            return error ? error : errno;
    }
    return pak_path_format(dir, "%s", absolute);
}

static struct marker marker_of(struct pak_claimant claimant)
{
    struct pak_launch const *const launch = pak_launch();
    struct marker ours = {.world_rank = claimant.world_rank,
                          .sharers = claimant.sharers,
                          .wall_origin = claimant.began + pak_ns_wall_offset(),
                          .has_whole_world = claimant.has_whole_world};
    memcpy(ours.token, launch->token, sizeof ours.token);
    memcpy(ours.process, launch->process, sizeof ours.process);
    return ours;
}

int pak_run_directory_claim(struct pak_run_directory *directory, char parent[PATH_MAX],
                            char const *run_name, struct pak_claimant claimant)
{
    struct marker const ours = marker_of(claimant);
    wait_for_lower_ranks(parent, &ours);
    int result = make_absolute_directory(parent);
    if (result)
        return result;

    char const *const name = run_name[0] ? run_name : pak_launch()->name;
    (void)snprintf(directory->run_id, sizeof directory->run_id, "%s", name);
    for (int suffix = 2; (result = claim_in_run(directory, parent, ours, &claimant)) == FOREIGN;
         suffix++) {
        if (suffix > MAX_SUFFIX)
            return EEXIST;
        (void)snprintf(directory->run_id, sizeof directory->run_id, "%s-%d", name, suffix);
    }
    directory->origin = claimant.began - (ours.wall_origin - directory->wall_origin);
    return result;
}

void pak_launch_announce(char const *parent)
{
    struct pak_launch const *const launch = pak_launch();
    struct marker const marker =
        marker_of((struct pak_claimant){.sharers = launch->size, .began = pak_ns_monotonic()});
    char path[PATH_MAX];
    if (launch->rank == 0 && launch->size > 1 && access(parent, F_OK) == 0 &&
        pak_path_format(path, "%s/" ANNOUNCEMENT_NAME, parent) == 0)
        write_marker(path, &marker);
}

int pak_launch_count_unstarted(char const *parent, char const *latest_run)
{
    struct marker announced;
    struct marker latest;
    bool const is_newer = read_marker(parent, ANNOUNCEMENT_NAME, &announced) &&
                          read_marker(latest_run, MARKER_NAME, &latest) &&
                          strcmp(announced.token, latest.token) != 0 &&
                          announced.wall_origin > latest.wall_origin;
    return is_newer ? announced.sharers : 0;
}

bool pak_run_directory_note(struct pak_run_directory const *directory, char const *text)
{
    char path[PATH_MAX];
    struct pak_file file;
    int error = pak_path_format(path, "%s/.said-%016" PRIx64, directory->path,
                                pak_hash_bytes(1, text, strlen(text)));
    error = error ? error : pak_file_create_new(&file, path);
    if (!error)
        pak_file_close(&file);
    return error != EEXIST;
}

int pak_run_directory_csv_path(char path[PATH_MAX], struct pak_run_directory const *directory,
                               char const *kind, char const *component, int rank)
{
    char word[FILE_COMPONENT_BYTES + 1];
    *pak_put_file_word(word, component, FILE_COMPONENT_BYTES) = '\0';
    if (rank < 0)
        return pak_path_format(path, "%s/%s_%s.csv", directory->path, kind, word);
    return pak_path_format(path, "%s/%s_%s_%06d.csv", directory->path, kind, word, rank);
}
