#include "observe/proc.h"

#include "format/number.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int pak_proc_open(char const *path)
{
    int const fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    /* The model has closed a standard stream, and may be about to open it again. */
    int const moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    pak_proc_close(fd);
    return moved;
}

size_t pak_proc_read(int fd, char *to, size_t bytes)
{
    long const count = syscall(SYS_read, fd, to, bytes);
    return count < 0 ? 0 : (size_t)count;
}

void pak_proc_close(int fd)
{
    if (fd >= 0)
        syscall(SYS_close, fd);
}

void pak_proc_read_file(char const *path, char *text, size_t size)
{
    int const fd = pak_proc_open(path);
    text[pak_proc_read(fd, text, size - 1)] = '\0';
    pak_proc_close(fd);
}

void pak_proc_read_task_file(int tid, char const *name, char *text, size_t size)
{
    char path[2 * PAK_FORMAT_SLACK];
    char *const end = pak_put_uint(pak_put_string(path, "/proc/self/task/"), (uint64_t)tid);
    *pak_put_string(pak_put_string(end, "/"), name) = '\0';
    pak_proc_read_file(path, text, size);
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : 16;
}

uint64_t pak_proc_number(char const **text, unsigned base)
{
    char const *at = *text;
    uint64_t number = 0;
    if (at[0] == '0' && at[1] == 'x')
        at += 2;
    for (; digit_value(*at) < base; at++)
        number = number * base + digit_value(*at);
    *text = at + (*at != '\0');
    return number;
}

char const *pak_proc_skip(char const *text, int words)
{
    for (; words > 0; words--) {
        while (*text && *text != ' ')
            text++;
        while (*text == ' ')
            text++;
    }
    return text;
}
