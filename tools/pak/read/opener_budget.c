#include "read/opener_budget.h"

#include "util/numbers.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* The opener takes half of the descriptors beyond the reserve. The other half is for the binaries
 * and the sorters' files, which are opened meanwhile. */
enum {
    RESERVE = 16,
    MOST_AHEAD = 2 * PAK_OPENER_MOST_THREADS,
    ENOUGH = RESERVE + 2 * (PAK_OPENER_KEPT + MOST_AHEAD),
    ADDRESS_SPACE_PER_THREAD = 128 * PAK_OPENER_STACK_BYTES
};

/* The limit does not tell how many were inherited. Taking them also grows the kernel's table now,
 * which is slow once there are threads. */
static int count_free_descriptors(int fd)
{
    int copies[ENOUGH];
    int count = 0;
    while (count < ENOUGH && (copies[count] = fcntl(fd, F_DUPFD_CLOEXEC, 0)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(copies[i]);
    return count;
}

static int64_t affordable_threads(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return PAK_OPENER_MOST_THREADS;
    return pak_min((int64_t)(limit.rlim_cur / ADDRESS_SPACE_PER_THREAD), PAK_OPENER_MOST_THREADS);
}

struct pak_opener_budget pak_opener_budget(int fd)
{
    int64_t const ahead = pak_max((count_free_descriptors(fd) - RESERVE) / 2 - PAK_OPENER_KEPT, 0);
    return (struct pak_opener_budget){(size_t)ahead, (size_t)pak_min(ahead, affordable_threads())};
}
