#include "read/opener.h"

#include "base/nanoseconds.h"
#include "read/opener_budget.h"
#include "util/memory.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A cached open takes a few microseconds, which is less than handing it over between threads. */
#define SLOW_OPEN (50 * PAK_MICROSECOND)

/* A slow open outweighs several quick ones, but losing the core now and then starts no thread. */
enum { SLOW_WEIGHT = 4, SLOWNESS_TO_START = 6 * SLOW_WEIGHT, MOST_SKIPPED = 64 };

struct file {
    char const *name;
    int fd; /* -1 unless the opener holds one */
    bool is_shared;
    bool was_tried; /* by a thread, which then leaves the file to the reader */
};

struct pak_opener {
    struct file *files;
    size_t count;
    int directory;
    int slowness;
    bool has_started;
    size_t ahead;
    size_t thread_count;
    pthread_t threads[PAK_OPENER_MOST_THREADS];

    /* The lock guards what follows, and each file until it was tried. */
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    pthread_cond_t next_was_tried;
    size_t next;      /* for the reader, who alone changes it */
    size_t unclaimed; /* the first file that no thread has taken on */
    bool is_stopping;
};

static int open_file(int directory, char const *name)
{
    /* Without O_NONBLOCK, opening a named pipe would hang. */
    return openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* A thread must not allocate: malloc would reserve an arena of 64 MiB for it. */
static void *open_ahead(void *context)
{
    struct pak_opener *const opener = context;
    pthread_mutex_lock(&opener->lock);
    while (!opener->is_stopping && opener->unclaimed < opener->count) {
        if (opener->unclaimed >= opener->next + opener->ahead) {
            pthread_cond_wait(&opener->has_room, &opener->lock);
            continue;
        }
        struct file *const file = &opener->files[opener->unclaimed++];
        pthread_mutex_unlock(&opener->lock);
        int const fd = open_file(opener->directory, file->name);
        pthread_mutex_lock(&opener->lock);
        file->fd = fd;
        file->was_tried = true;
        if (file == &opener->files[opener->next])
            pthread_cond_signal(&opener->next_was_tried);
    }
    pthread_mutex_unlock(&opener->lock);
    return NULL;
}

/* Any number of threads will do. They block all signals, whose handlers expect the main thread. */
static void start_threads(struct pak_opener *opener, int directory)
{
    struct pak_opener_budget const budget = pak_opener_budget(directory);
    opener->has_started = true;
    opener->directory = directory;
    opener->ahead = budget.ahead;
    opener->unclaimed = opener->next;

    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    long const least = sysconf(_SC_THREAD_STACK_MIN);
    pthread_attr_setstacksize(&attributes, least > PAK_OPENER_STACK_BYTES ? (size_t)least
                                                                          : PAK_OPENER_STACK_BYTES);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (opener->thread_count < budget.threads &&
           !pthread_create(&opener->threads[opener->thread_count], &attributes, open_ahead, opener))
        opener->thread_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

static int open_and_time(struct pak_opener *opener, int directory, char const *name)
{
    pak_ns_t const began = pak_ns_monotonic();
    int const fd = open_file(directory, name);
    if (pak_ns_monotonic() - began > SLOW_OPEN)
        opener->slowness += SLOW_WEIGHT;
    else if (opener->slowness > 0)
        opener->slowness--;
    if (fd >= 0 && opener->slowness >= SLOWNESS_TO_START && opener->next < opener->count)
        start_threads(opener, directory);
    return fd;
}

static struct file *find_coming(struct pak_opener *opener, char const *name)
{
    for (size_t i = opener->next; i < opener->count && i <= opener->next + MOST_SKIPPED; i++)
        if (strcmp(opener->files[i].name, name) == 0)
            return &opener->files[i];
    return NULL;
}

static struct file *find_kept(struct pak_opener *opener, char const *name)
{
    for (size_t i = opener->next; i > 0 && i + PAK_OPENER_KEPT > opener->next; i--)
        if (strcmp(opener->files[i - 1].name, name) == 0)
            return &opener->files[i - 1];
    return NULL;
}

static void release(struct file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static void pass_next(struct pak_opener *opener)
{
    if (opener->next >= PAK_OPENER_KEPT)
        release(&opener->files[opener->next - PAK_OPENER_KEPT]);
    pthread_mutex_lock(&opener->lock);
    while (opener->thread_count > 0 && !opener->files[opener->next].was_tried)
        pthread_cond_wait(&opener->next_was_tried, &opener->lock);
    opener->next++;
    pthread_mutex_unlock(&opener->lock);
    pthread_cond_signal(&opener->has_room);
}

/* Returns -1 if no thread has opened the file. */
static int take(struct pak_opener *opener, char const *name)
{
    struct file *file = find_kept(opener, name);
    if (!file && !(file = find_coming(opener, name)))
        return -1;
    while (&opener->files[opener->next] <= file)
        pass_next(opener);
    int const fd = file->fd;
    if (fd >= 0 && file->is_shared)
        return fcntl(fd, F_DUPFD_CLOEXEC, 0);
    file->fd = -1;
    return fd;
}

struct pak_opener *pak_opener_new(void)
{
    struct pak_opener *const opener = pak_allocate(1, sizeof *opener);
    pthread_mutex_init(&opener->lock, NULL);
    pthread_cond_init(&opener->has_room, NULL);
    pthread_cond_init(&opener->next_was_tried, NULL);
    return opener;
}

void pak_opener_expect(struct pak_opener *opener, char const *name, enum pak_reopening reopening)
{
    *PAK_APPEND(opener->files, opener->count) =
        (struct file){name, -1, .is_shared = reopening == PAK_REOPEN_SHARED};
}

/* Where a thread has failed, the reader tries for itself, and so learns why. */
int pak_opener_open(struct pak_opener *opener, int directory, char const *name)
{
    int const fd = opener ? take(opener, name) : -1;
    if (fd >= 0)
        return fd;
    return opener && !opener->has_started ? open_and_time(opener, directory, name)
                                          : open_file(directory, name);
}

void pak_opener_free(struct pak_opener *opener)
{
    if (!opener)
        return;
    pthread_mutex_lock(&opener->lock);
    opener->is_stopping = true;
    pthread_mutex_unlock(&opener->lock);
    pthread_cond_broadcast(&opener->has_room);
    for (size_t i = 0; i < opener->thread_count; i++)
        pthread_join(opener->threads[i], NULL);
    for (size_t i = 0; i < opener->count; i++)
        release(&opener->files[i]);
    pthread_cond_destroy(&opener->next_was_tried);
    pthread_cond_destroy(&opener->has_room);
    pthread_mutex_destroy(&opener->lock);
    free(opener->files);
    free(opener);
}
