/* A disk that stalls, for LD_PRELOAD: while the file "stall" exists, pwrite does not return.
 * A stalled call creates the file "stalled". */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_MS = 5 };

ssize_t pwrite(int fd, void const *buf, size_t n, off_t offset)
{
    int const saved_errno = errno;
    if (access("stall", F_OK) == 0)
        close(open("stalled", O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    while (access("stall", F_OK) == 0)
        poll(NULL, 0, POLL_MS);
    errno = saved_errno;
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}
