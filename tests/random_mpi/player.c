/* A plain MPI program whose arguments are its steps, such as "recv:1:7" or "bcast:0:2:1". Each is a
 * name and up to four numbers, of which those left out are 0. A communicator is given by its
 * number, and 0 is MPI_COMM_WORLD. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { NUMBERS = 4, MOST = 8, LARGEST_COUNT = 1 << 16, MOST_RANKS = 8, ANY = -1 };

struct player {
    char **step;
    char **end;
    char **loop;
    int rounds; /* of the loop so far */
    int n[NUMBERS];
    MPI_Request requests[MOST];
    MPI_Status statuses[MOST];
    int request_count;
    int *out;
    int *in;
};

static MPI_Comm comms[MOST];
static pthread_t threads[MOST];
static int thread_count;
static atomic_int is_ending;

static void play(struct player *p);

static int source(struct player const *p)
{
    return p->n[0] == ANY ? MPI_ANY_SOURCE : p->n[0];
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void compute_for(double duration)
{
    for (double const end = milliseconds() + duration; milliseconds() < end;)
        for (int volatile i = 0; i < 1000; i++) {
        }
}

static void *play_on_thread(void *player)
{
    play(player);
    free(player);
    return NULL;
}

/* COUNT: a new thread takes the next so many steps. */
static void thread(struct player *p)
{
    struct player *const other = calloc(1, sizeof *other);
    if (!other)
        abort();
    other->step = p->step;
    other->end = p->step += p->n[0];
    pthread_create(&threads[thread_count++], NULL, play_on_thread, other);
}

/* COUNT: goes back to `loop` until that has run so often, or with 0 for ever. */
static void again(struct player *p)
{
    if (p->n[0] == 0 || ++p->rounds < p->n[0])
        p->step = p->loop;
}

/* COUNT: waits for the last so many threads. */
static void join(struct player *p)
{
    for (int i = 0; i < p->n[0]; i++)
        pthread_join(threads[--thread_count], NULL);
}

/* COMM MILLISECONDS: until all members have come to `ending`. */
static void heartbeat(struct player *p)
{
    for (int all_end = 0; !all_end; usleep((useconds_t)p->n[1] * 1000))
        MPI_Allreduce(&(int){is_ending}, &all_end, 1, MPI_INT, MPI_MIN, comms[p->n[0]]);
}

/* NAP_MICROSECONDS: tests until all requests are complete. */
static void test_all(struct player *p)
{
    for (int done = 0; MPI_Testall(p->request_count, p->requests, &done, p->statuses), !done;)
        if (p->n[0])
            usleep((useconds_t)p->n[0]);
    p->request_count = 0;
}

/* SOURCE TAG COMM NAP_MICROSECONDS */
static void probe(struct player *p)
{
    for (int found = 0;
         MPI_Iprobe(source(p), p->n[1], comms[p->n[2]], &found, p->statuses), !found;)
        if (p->n[3])
            usleep((useconds_t)p->n[3]);
}

/* MILLISECONDS CHUNK_MICROSECONDS: tests the first request, or else probes, between the chunks. */
static void compute_and_poll(struct player *p)
{
    for (double const end = milliseconds() + p->n[0]; milliseconds() < end;) {
        compute_for(p->n[1] / 1e3);
        if (p->request_count > 0)
            MPI_Test(p->requests, &(int){0}, p->statuses);
        else
            MPI_Iprobe(MPI_ANY_SOURCE, 0, comms[0], &(int){0}, p->statuses);
    }
}

/* PEER TAG COMM COUNT */
#define MESSAGE(buffer, peer) buffer, p->n[3] + 1, MPI_INT, peer, p->n[1], comms[p->n[2]]
#define NEXT_REQUEST &p->requests[p->request_count++]
/* A collective has COMM COUNT ROOT. */
#define BLOCK(buffer) buffer, p->n[1], MPI_INT
#define COMM comms[p->n[0]]

/* clang-format off */
#define STEPS(X) \
    X(init, MPI_Init_thread(NULL, NULL, p->n[0] ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &(int){0})) \
    X(finalize, MPI_Finalize()) \
    X(split, MPI_Comm_split(comms[0], p->n[1], 0, &COMM)) \
    X(send, MPI_Send(MESSAGE(p->out, p->n[0]))) \
    X(ssend, MPI_Ssend(MESSAGE(p->out, p->n[0]))) \
    X(recv, MPI_Recv(MESSAGE(p->in, source(p)), p->statuses)) \
    X(isend, MPI_Isend(MESSAGE(p->out, p->n[0]), NEXT_REQUEST)) \
    X(irecv, MPI_Irecv(MESSAGE(p->in, source(p)), NEXT_REQUEST)) \
    X(shift, MPI_Sendrecv(p->out, 1, MPI_INT, p->n[0], p->n[1], p->in, 1, MPI_INT, p->n[3], p->n[1], \
                          comms[p->n[2]], p->statuses)) \
    X(wait_all, MPI_Waitall(p->request_count, p->requests, p->statuses); p->request_count = 0) \
    X(test_all, test_all(p)) \
    X(probe, probe(p)) \
    X(barrier, MPI_Barrier(COMM)) \
    X(bcast, MPI_Bcast(BLOCK(p->in), p->n[2], COMM)) \
    X(reduce, MPI_Reduce(p->out, BLOCK(p->in), MPI_MAX, p->n[2], COMM)) \
    X(allreduce, MPI_Allreduce(p->out, BLOCK(p->in), MPI_MAX, COMM)) \
    X(gather, MPI_Gather(BLOCK(p->out), BLOCK(p->in), p->n[2], COMM)) \
    X(allgather, MPI_Allgather(BLOCK(p->out), BLOCK(p->in), COMM)) \
    X(alltoall, MPI_Alltoall(BLOCK(p->out), BLOCK(p->in), COMM)) \
    X(compute, compute_for(p->n[0])) \
    X(compute_and_poll, compute_and_poll(p)) \
    X(sleep, usleep((useconds_t)p->n[0] * 1000)) \
    X(pause, pause()) \
    X(thread, thread(p)) \
    X(join, join(p)) \
    X(heartbeat, heartbeat(p)) \
    X(ending, is_ending = 1) \
    X(loop, p->loop = p->step; p->rounds = 0) \
    X(again, again(p)) \
    X(say, puts("arrived"); fflush(stdout)) \
    X(raise, raise(p->n[0])) \
    X(abort, MPI_Abort(comms[0], p->n[0])) \
    X(exit, exit(p->n[0])) \
    X(quit, _exit(p->n[0])) \
    X(quick_exit, quick_exit(p->n[0]))
/* clang-format on */

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): another step waits for the request */
#define DEFINE(name, statement)                                                                    \
    static void do_##name(struct player *p)                                                        \
    {                                                                                              \
        (void)p;                                                                                   \
        statement;                                                                                 \
    }
STEPS(DEFINE)
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void take_step(struct player *p, char const *text)
{
#define ENTRY(name, statement) {#name, do_##name},
    static struct {
        char const *name;
        void (*take)(struct player *);
    } const steps[] = {STEPS(ENTRY)};
    size_t const length = strcspn(text, ":");
    char *rest = (char *)text + length;
    for (int i = 0; i < NUMBERS; i++)
        p->n[i] = *rest ? (int)strtol(rest + 1, &rest, 10) : 0;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strncmp(steps[i].name, text, length) == 0 && !steps[i].name[length]) {
            steps[i].take(p);
            return;
        }
    }
    fprintf(stderr, "no such step: %s\n", text);
    abort();
}

static void play(struct player *p)
{
    int *const buffers = calloc((size_t)2 * MOST_RANKS * LARGEST_COUNT, sizeof(int));
    p->out = buffers;
    p->in = buffers + (size_t)MOST_RANKS * LARGEST_COUNT;
    while (p->step < p->end)
        take_step(p, *p->step++);
    free(buffers);
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    comms[0] = MPI_COMM_WORLD;
    struct player player = {.step = argv + 1, .end = argv + argc};
    play(&player);
    return 0;
}
