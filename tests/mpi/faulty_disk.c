/* A FUSE file system that passes all calls on to a directory, but stalls or fails on demand.
 *     faulty_disk STORE MOUNT_POINT
 * It obeys the file "rule" in its working directory, for as long as that exists:
 *     OPERATION FILE EFFECT NUMBER
 * The first two are shell patterns. Each call that they match adds a line to the file "hits".
 *     stall   waits, unless the caller is being killed, as on NFS
 *     hang    waits even then
 *     slow    waits for NUMBER milliseconds
 *     fail    fails with the errno value NUMBER
 *     short   reads or writes at most NUMBER bytes
 *     lose    a write seems to succeed, and the next sync or close fails with NUMBER, as on NFS
 */
#define FUSE_USE_VERSION 31
#include <fuse3/fuse.h>

#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { POLL_MS = 20, LONGEST_STALL_MS = 90000, MAX_FILES = 1024 };

static int store;
static atomic_int late_errors[MAX_FILES]; /* by descriptor */

struct rule {
    char effect[16]; /* empty if the rule is not for this call */
    int number;
};

static struct rule rule_for(char const *operation, char const *path)
{
    struct rule rule = {"", 0};
    FILE *const file = fopen("rule", "re");
    if (!file)
        return rule;
    char operations[64];
    char names[64];
    char number[16] = "0";
    bool const matches =
        fscanf(file, "%63s %63s %15s %15s", operations, names, rule.effect, number) >= 3 &&
        fnmatch(operations, operation, 0) == 0 && fnmatch(names, strrchr(path, '/') + 1, 0) == 0;
    fclose(file);
    rule.number = (int)strtol(number, NULL, 10);
    return matches ? rule : (struct rule){"", 0};
}

static bool is(struct rule const *rule, char const *effect)
{
    return strcmp(rule->effect, effect) == 0;
}

/* SIGKILL is pending, or the caller has given up its memory and is closing its files. */
static bool caller_is_dying(void)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)fuse_get_context()->pid);
    FILE *const status = fopen(line, "re");
    if (!status)
        return true;
    bool is_killed = false;
    bool has_memory = false;
    while (fgets(line, sizeof line, status)) {
        has_memory |= strncmp(line, "VmSize:", 7) == 0;
        if (strncmp(line, "SigPnd:", 7) == 0)
            is_killed = strtoull(line + 7, NULL, 16) >> (SIGKILL - 1) & 1;
    }
    fclose(status);
    return is_killed || !has_memory;
}

static void note_hit(char const *operation, char const *path)
{
    FILE *const hits = fopen("hits", "ae");
    if (hits) {
        fprintf(hits, "%s %s\n", operation, strrchr(path, '/') + 1);
        fclose(hits);
    }
}

/* Does all waiting, and returns the rule that is then in force. */
static struct rule obey(char const *operation, char const *path)
{
    struct rule rule = rule_for(operation, path);
    if (rule.effect[0])
        note_hit(operation, path);
    if (is(&rule, "slow"))
        poll(NULL, 0, rule.number);
    for (int waited = 0; is(&rule, "stall") || is(&rule, "hang"); waited += POLL_MS) {
        if (waited > LONGEST_STALL_MS || (is(&rule, "stall") && caller_is_dying()))
            return (struct rule){"fail", EIO};
        poll(NULL, 0, POLL_MS);
        rule = rule_for(operation, path);
    }
    return rule;
}

/* 0, or a negated errno value, as FUSE wants it. */
static int refusal(char const *operation, char const *path)
{
    struct rule const rule = obey(operation, path);
    return is(&rule, "fail") ? -rule.number : 0;
}

static int result_of(ssize_t result)
{
    return result < 0 ? -errno : (int)result;
}

static char const *stored(char const *path)
{
    return path[1] ? path + 1 : ".";
}

static int on_getattr(char const *path, struct stat *status, struct fuse_file_info *file)
{
    (void)file;
    return result_of(fstatat(store, stored(path), status, AT_SYMLINK_NOFOLLOW));
}

static int on_readlink(char const *path, char *target, size_t size)
{
    memset(target, 0, size);
    return readlinkat(store, stored(path), target, size - 1) < 0 ? -errno : 0;
}

static int on_symlink(char const *target, char const *path)
{
    return result_of(symlinkat(target, store, stored(path)));
}

static int on_mkdir(char const *path, mode_t mode)
{
    return result_of(mkdirat(store, stored(path), mode));
}

static int on_rmdir(char const *path)
{
    return result_of(unlinkat(store, stored(path), AT_REMOVEDIR));
}

static int on_unlink(char const *path)
{
    int const error = refusal("unlink", path);
    return error ? error : result_of(unlinkat(store, stored(path), 0));
}

static int on_rename(char const *from, char const *to, unsigned flags)
{
    int const error = refusal("rename", to);
    return error ? error : result_of(renameat2(store, stored(from), store, stored(to), flags));
}

static int open_stored(char const *path, mode_t mode, struct fuse_file_info *file)
{
    int const fd = openat(store, stored(path), file->flags, mode);
    if (fd < 0)
        return -errno;
    file->fh = (uint64_t)fd;
    late_errors[fd % MAX_FILES] = 0;
    return 0;
}

static int on_open(char const *path, struct fuse_file_info *file)
{
    return open_stored(path, 0, file);
}

static int on_create(char const *path, mode_t mode, struct fuse_file_info *file)
{
    int const error = refusal("create", path);
    return error ? error : open_stored(path, mode, file);
}

static size_t shortened(struct rule const *rule, size_t size)
{
    return is(rule, "short") && size > (size_t)rule->number ? (size_t)rule->number : size;
}

static int on_read(char const *path, char *bytes, size_t size, off_t offset,
                   struct fuse_file_info *file)
{
    struct rule const rule = obey("read", path);
    if (is(&rule, "fail"))
        return -rule.number;
    return result_of(pread((int)file->fh, bytes, shortened(&rule, size), offset));
}

static int on_write(char const *path, char const *bytes, size_t size, off_t offset,
                    struct fuse_file_info *file)
{
    struct rule const rule = obey("write", path);
    if (is(&rule, "fail"))
        return -rule.number;
    if (!is(&rule, "lose"))
        return result_of(pwrite((int)file->fh, bytes, shortened(&rule, size), offset));
    late_errors[file->fh % MAX_FILES] = -rule.number;
    return (int)size;
}

static int on_truncate(char const *path, off_t size, struct fuse_file_info *file)
{
    int const error = file ? refusal("truncate", path) : -ENOSYS;
    return error ? error : result_of(ftruncate((int)file->fh, size));
}

static int settle(char const *operation, char const *path, struct fuse_file_info const *file)
{
    int const error = refusal(operation, path);
    return error ? error : atomic_exchange(&late_errors[file->fh % MAX_FILES], 0);
}

static int on_fsync(char const *path, int data_only, struct fuse_file_info *file)
{
    (void)data_only;
    return settle("sync", path, file);
}

static int on_flush(char const *path, struct fuse_file_info *file)
{
    return settle("close", path, file);
}

static int on_release(char const *path, struct fuse_file_info *file)
{
    (void)path;
    return result_of(close((int)file->fh));
}

/* Without a cache, each call of the library is one call here. */
static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
    (void)connection;
    config->direct_io = 1;
    config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
    return NULL;
}

int main(int argc, char **argv)
{
    static struct fuse_operations const operations = {
        .init = on_init,
        .getattr = on_getattr,
        .readlink = on_readlink,
        .symlink = on_symlink,
        .mkdir = on_mkdir,
        .rmdir = on_rmdir,
        .unlink = on_unlink,
        .rename = on_rename,
        .open = on_open,
        .create = on_create,
        .read = on_read,
        .write = on_write,
        .truncate = on_truncate,
        .fsync = on_fsync,
        .flush = on_flush,
        .release = on_release,
    };
    store = argc == 3 ? open(argv[1], O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (store < 0) {
        fputs("usage: faulty_disk STORE MOUNT_POINT, both of them directories\n", stderr);
        return EXIT_FAILURE;
    }
    /* Should the test be killed, this ends too, which frees all callers and unmounts. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char options[] = "-oauto_unmount";
    char *words[] = {argv[0], options, NULL};
    struct fuse_args arguments = FUSE_ARGS_INIT(2, words);
    struct fuse *const fuse = fuse_new(&arguments, &operations, sizeof operations, NULL);
    if (!fuse || fuse_mount(fuse, argv[2]) != 0)
        return EXIT_FAILURE;
    fuse_set_signal_handlers(fuse_get_session(fuse));
    fuse_loop_mt(fuse, 0);
    fuse_unmount(fuse);
    return EXIT_SUCCESS;
}
