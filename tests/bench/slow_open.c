/* Preloaded, it makes each openat wait as for a file server. The tool opens a run's files so.
 *     SLOW_OPEN_US       how long
 *     SLOW_OPEN_THREADS  how many calls of pthread_create succeed; all if not set
 *     SLOW_OPEN_LOG      a file that gets a line for each open: "main NAME" or "ahead NAME"
 */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static struct timespec delay;
static long threads_left;
static pthread_t main_thread;
static int log_fd = -1;

static long setting(char const *name, long otherwise)
{
    char const *const text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

__attribute__((constructor)) static void begin(void)
{
    long const microseconds = setting("SLOW_OPEN_US", 0);
    delay = (struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000};
    threads_left = setting("SLOW_OPEN_THREADS", LONG_MAX);
    main_thread = pthread_self();
    char const *const path = getenv("SLOW_OPEN_LOG");
    if (path)
        log_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
}

/* It must not allocate, or each of the tool's threads would get an arena. */
static void log_open(char const *name)
{
    char const *const who = pthread_equal(pthread_self(), main_thread) ? "main " : "ahead ";
    struct iovec const parts[] = {
        {(void *)who, strlen(who)}, {(void *)name, strlen(name)}, {(void *)"\n", 1}};
    if (log_fd >= 0 && writev(log_fd, parts, 3) < 0)
        abort();
}

static int open_slowly(int directory, char const *name, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t const mode =
        (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    log_open(name);
    nanosleep(&delay, NULL);
    return (int)syscall(SYS_openat, directory, name, flags | O_LARGEFILE, mode);
}

EXPORTED __typeof__(open_slowly) openat __attribute__((alias("open_slowly")));
EXPORTED __typeof__(open_slowly) openat64 __attribute__((alias("open_slowly")));

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int pthread_create(pthread_t *thread, pthread_attr_t const *attributes,
                            void *(*start)(void *), void *context)
{
    __typeof__(pthread_create) *create = NULL;
    *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    return threads_left-- > 0 ? create(thread, attributes, start, context) : EAGAIN;
}
