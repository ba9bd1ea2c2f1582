/* Threads that record known rows until they are killed. */
#include "../mpi/scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 4, GIVE_UP_SECONDS = 120, LONGEST_BURST = 200, BURSTS_PER_FLUSH = 8 };

/* A mapped file, so that it outlives SIGKILL. kills.py has the same layout. */
struct ledger {
    _Atomic int64_t pid;                   /* set once the rank is ready */
    _Atomic int64_t go;                    /* set by the test */
    _Atomic int64_t has_pak;               /* pak_new has returned */
    _Atomic int64_t finished[MAX_THREADS]; /* events whose stop has returned */
};

static struct ledger *ledger;
static struct pak *the_pak;

static struct ledger *map_ledger(void)
{
    int fd = open(numbered("ledger", world_rank), O_RDWR);
    struct ledger *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(mapped != MAP_FAILED);
    CHECK_OK(close(fd));
    return mapped;
}

/* Every cell but the times follows from the writer and its count. */
static void put(int writer, int count)
{
    static char const *const fields[] = {"sst", "wind, \"10 m\"", "=flux"};
    char grid[16];
    snprintf(grid, sizeof grid, "writer%d", writer);
    int handle =
        pak_trace_start_ex(the_pak, fields[count % 3], NULL, grid, PAK_EVENT_TYPE_PUT, count % 4,
                           numbered("day", count), PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
    CHECK(handle >= 0);
    CHECK_OK(pak_trace_stop(the_pak, handle));
}

static void nap(unsigned microseconds)
{
    nanosleep(&(struct timespec){0, microseconds * 1000L}, NULL);
}

/* Writer 0 also names the component, which moves the rows to a new file, and flushes. */
static void *write_rows(void *tally)
{
    _Atomic int64_t *const finished = tally;
    int const writer = (int)(finished - ledger->finished);
    unsigned seed = (unsigned)(int_argument(1) + writer);
    start_timer(the_pak, "loop");
    for (int burst = 0, count = 0;; burst++) {
        if (writer == 0 && burst == int_argument(2))
            pak_set_component(the_pak, "atm", world_rank, world_size);
        if (writer == 0 && rand_r(&seed) % BURSTS_PER_FLUSH == 0)
            CHECK_OK(pak_flush_trace(the_pak));
        for (int left = 1 + rand_r(&seed) % LONGEST_BURST; left > 0; left--) {
            put(writer, count);
            *finished = ++count;
        }
        nap((unsigned)rand_r(&seed) % 300);
    }
    return NULL;
}

/* ARGUMENTS: threads, a seed, and the burst before which the component is named. */
static void until_killed(struct pak *unused)
{
    (void)unused;
    CHECK(int_argument(0) <= MAX_THREADS);
    alarm(GIVE_UP_SECONDS);
    ledger = map_ledger();
    ledger->pid = getpid();
    while (!ledger->go)
        nap(50);
    the_pak = pak_new(MPI_COMM_WORLD, 0);
    CHECK(the_pak);
    ledger->has_pak = 1;
    for (int i = 1; i < int_argument(0); i++) {
        pthread_t thread;
        CHECK_OK(pthread_create(&thread, NULL, write_rows, (void *)&ledger->finished[i]));
    }
    write_rows((void *)&ledger->finished[0]);
}

struct scenario const scenarios[] = {
    {"alone", until_killed, BARE},
    {"launched", until_killed, WITH_MPI},
    {0},
};
