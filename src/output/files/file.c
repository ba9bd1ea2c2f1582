#include "output/files/file.h"

#include "output/files/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static PAK_THREAD_LOCAL struct pak_write_progress *thread_progress;

void pak_file_count_progress_in(struct pak_write_progress *progress)
{
    thread_progress = progress;
}

/* Notes that the disk has answered a call. Takes its result, and returns 0 or its errno value. */
static int after_disk_call(ssize_t result)
{
    int const error = result < 0 ? errno : 0;
    if (thread_progress)
        pak_write_progress_note(thread_progress);
    pak_watchdog_feed();
    return error;
}

int pak_path_format(char path[PATH_MAX], char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int const length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length < 0 || length >= PATH_MAX ? ENAMETOOLONG : 0;
}

static int make_directory(char const *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

int pak_make_directories(char const *path)
{
    int error = make_directory(path);
    if (error != ENOENT)
        return error;
    char parent[PATH_MAX];
    error = pak_path_format(parent, "%s", path);
    for (char *slash = strchr(parent + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        error = access(parent, F_OK) == 0 ? 0 : make_directory(parent);
        *slash = '/';
    }
    return error ? error : make_directory(path);
}

static int open_above_standard_streams(char const *path, int creation)
{
    int const flags = O_RDWR | creation | O_CLOEXEC | O_NOCTTY;
    int const fd = (int)TEMP_FAILURE_RETRY(open(path, flags, 0666));
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    /* The model has closed one of them, and its prints must not land in our file. */
    int const moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

static void note_identity(struct pak_file *file)
{
    struct stat status = {0};
    if (file->fd >= 0)
        fstat(file->fd, &status);
    file->device = status.st_dev;
    file->inode = status.st_ino;
}

void pak_file_reclaim(struct pak_file *file)
{
    dev_t const device = file->device;
    ino_t const inode = file->inode;
    note_identity(file);
    if (file->fd < 0 || (file->device == device && file->inode == inode))
        return;
    file->fd = open_above_standard_streams(file->path, 0);
    note_identity(file);
}

static int create(struct pak_file *file, char const *path, int if_exists)
{
    file->fd = -1;
    int error = pak_path_format(file->path, "%s", path);
    if (error)
        return error;
    file->fd = open_above_standard_streams(path, O_CREAT | if_exists);
    char *const slash = strrchr(file->path, '/');
    if (file->fd < 0 && errno == ENOENT && slash) {
        *slash = '\0';
        pak_make_directories(file->path);
        *slash = '/';
        file->fd = open_above_standard_streams(path, O_CREAT | if_exists);
    }
    error = after_disk_call(file->fd);
    note_identity(file);
    pak_file_read_size_limit(file);
    return error;
}

int pak_file_create_draft(struct pak_file *file, char const *path)
{
    char draft_path[PATH_MAX];
    file->fd = -1;
    int const error = pak_path_format(draft_path, "%s.%d.tmp", path, (int)getpid());
    return error ? error : create(file, draft_path, O_TRUNC);
}

int pak_file_create_new(struct pak_file *file, char const *path)
{
    return create(file, path, O_EXCL);
}

int pak_file_rename(struct pak_file *file, char const *path)
{
    if (strcmp(file->path, path) == 0)
        return 0;
    int const error = after_disk_call(TEMP_FAILURE_RETRY(rename(file->path, path)));
    return error ? error : pak_path_format(file->path, "%s", path);
}

/* Linux releases the descriptor even if the call is interrupted. */
static int close_descriptor(int fd)
{
    int const error = fd < 0 ? 0 : after_disk_call(close(fd));
    return error == EINTR ? 0 : error;
}

int pak_file_close(struct pak_file *file)
{
    int const fd = file->fd;
    file->fd = -1;
    return close_descriptor(fd);
}

int pak_file_confirm(struct pak_file const *file)
{
    return file->fd < 0 ? 0 : close_descriptor(fcntl(file->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

int pak_file_sync(struct pak_file const *file)
{
    int const error = file->fd < 0 ? 0 : after_disk_call(TEMP_FAILURE_RETRY(fdatasync(file->fd)));
    bool const is_unsupported = error == EINVAL || error == ENOSYS || error == EOPNOTSUPP;
    return is_unsupported ? 0 : error;
}

int pak_file_remove(struct pak_file *file)
{
    if (file->fd < 0)
        return 0;
    pak_file_close(file); /* first, or NFS would leave a .nfs file */
    int const error = after_disk_call(TEMP_FAILURE_RETRY(unlink(file->path)));
    return error == ENOENT ? 0 : error;
}

void pak_file_read_size_limit(struct pak_file *file)
{
    struct rlimit limit;
    file->size_limit = getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

int pak_file_write(struct pak_file const *file, char const *bytes, size_t length, uint64_t *offset)
{
    while (length > 0) {
        if (*offset >= file->size_limit)
            return EFBIG;
        ssize_t const written = TEMP_FAILURE_RETRY(pwrite(file->fd, bytes, length, (off_t)*offset));
        int const error = after_disk_call(written);
        if (written <= 0)
            return error ? error : ENOSPC;
        bytes += written;
        length -= (size_t)written;
        *offset += (uint64_t)written;
    }
    return 0;
}

int pak_file_read(struct pak_file const *file, char *bytes, size_t length, uint64_t offset)
{
    for (size_t done = 0; done < length;) {
        ssize_t const got = TEMP_FAILURE_RETRY(
            pread(file->fd, bytes + done, length - done, (off_t)(offset + done)));
        int const error = after_disk_call(got);
        if (got <= 0)
            return error ? error : EIO;
        done += (size_t)got;
    }
    return 0;
}

int pak_file_cut(struct pak_file const *file, uint64_t size)
{
    return after_disk_call(TEMP_FAILURE_RETRY(ftruncate(file->fd, (off_t)size)));
}

int pak_file_append(char const *path, char const *text, size_t length)
{
    struct pak_file file = {.fd = open_above_standard_streams(path, 0)};
    if (file.fd < 0)
        return errno;
    pak_file_read_size_limit(&file);
    uint64_t offset = (uint64_t)lseek(file.fd, 0, SEEK_END);
    int const error = pak_file_write(&file, text, length, &offset);
    int const close_error = pak_file_close(&file);
    return error ? error : close_error;
}

int pak_file_replace(char const *path, char const *text)
{
    struct pak_file draft;
    int error = pak_file_create_draft(&draft, path);
    if (error)
        return error;

    uint64_t offset = 0;
    error = pak_file_write(&draft, text, strlen(text), &offset);
    error = error ? error : pak_file_write(&draft, "\n", 1, &offset);
    int const close_error = pak_file_close(&draft); /* NFS reports a full disk only here */
    error = error ? error : close_error;
    error = error ? error : pak_file_rename(&draft, path);
    if (error)
        unlink(draft.path);
    return error;
}

int pak_file_replace_json(char const *path, cJSON const *document)
{
    char *const text = document ? cJSON_Print(document) : NULL;
    int const error = text ? pak_file_replace(path, text) : ENOMEM;
    cJSON_free(text);
    return error;
}
