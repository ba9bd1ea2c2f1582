/* One rank of a coupled model, which does what its arguments say; script.py writes them.
 * Fields really travel by MPI, so a wrong script really hangs. */
#include "../mpi/scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_DEPTH = 16, POLL_MS = 2, GIVE_UP_MS = 120000 };

static struct pak *pak;
static _Thread_local int position; /* of the next argument */
static _Thread_local int open_handles[MAX_DEPTH];
static _Thread_local int depth;
static _Thread_local int loop_start;

static char const *next_word(void)
{
    return argument(position++);
}

static int next_number(void)
{
    return int_argument(position++);
}

static void nap(int *waited_ms)
{
    CHECK(*waited_ms < GIVE_UP_MS);
    sleep_ms(POLL_MS);
    *waited_ms += POLL_MS;
}

/* COLOR: the ranks of one color share a pak. */
static void new_pak(void)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, next_number(), world_rank, &comm);
    pak = pak_new(comm, 0);
    CHECK(pak);
    MPI_Comm_free(&comm);
}

static void delete_pak(void)
{
    pak_delete(pak);
    pak = NULL;
}

/* NAME RANK SIZE */
static void set_component(void)
{
    char const *const name = next_word();
    int const rank = next_number();
    pak_set_component(pak, name, rank, next_number());
}

/* SOURCE_COMPONENT SOURCE_FIELD PUT_IDX TARGET_COMPONENT TARGET_FIELD */
static void declare(void)
{
    char const *const source = next_word();
    char const *const source_field = next_word();
    int const put_idx = next_number();
    char const *const target = next_word();
    CHECK_OK(pak_declare_coupling(pak, source, source_field, put_idx, target, next_word()));
}

/* TYPE NAME PUT_IDX DATE ACTION, where the DATE "none" is NULL. */
static void start(void)
{
    pak_event_type_t const type = (pak_event_type_t)next_number();
    char const *const name = next_word();
    int const put_idx = next_number();
    char const *const date = next_word();
    int const handle =
        pak_trace_start_ex(pak, name, NULL, NULL, type, put_idx, strcmp(date, "none") ? date : NULL,
                           next_number(), PAK_TRACE_LEVEL_COARSE);
    CHECK(handle >= PAK_NOT_RECORDED && depth < MAX_DEPTH);
    open_handles[depth++] = handle;
}

static void stop(void)
{
    CHECK(depth > 0);
    CHECK_OK(pak_trace_stop(pak, open_handles[--depth]));
}

/* RANK TAG. An empty message is sent at once, whether or not it is expected yet. */
static void send_to(void)
{
    int const target = next_number();
    MPI_Send(NULL, 0, MPI_BYTE, target, next_number(), MPI_COMM_WORLD);
}

/* RANK TAG. Polls, since MPI_Recv would spin on a core that the other ranks need. */
static void receive_from(void)
{
    int const source = next_number();
    int const tag = next_number();
    int has_arrived = 0;
    for (int waited_ms = 0;; nap(&waited_ms)) {
        MPI_Iprobe(source, tag, MPI_COMM_WORLD, &has_arrived, MPI_STATUS_IGNORE);
        if (has_arrived)
            break;
    }
    MPI_Recv(NULL, 0, MPI_BYTE, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* MILLISECONDS */
static void work(void)
{
    sleep_ms(next_number());
}

/* WORD */
static void say(void)
{
    printf("%s %d\n", next_word(), world_rank);
    CHECK_OK(fflush(stdout));
}

/* FILE */
static void await_file(void)
{
    char const *const path = next_word();
    for (int waited_ms = 0; access(path, F_OK) != 0;)
        nap(&waited_ms);
}

static void begin_loop(void)
{
    loop_start = position;
}

/* TIMES, counting the pass that has just ended. Loops do not nest. */
static void end_loop(void)
{
    static _Thread_local int passes;
    if (++passes < next_number())
        position = loop_start;
    else
        passes = 0;
}

static void report(void)
{
    CHECK_OK(pak_report(pak, stderr));
}

static void step(void)
{
    CHECK_OK(pak_step(pak, NULL));
}

static void fault(void)
{
    char volatile *const page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    *page = 1;
}

static void trap(void)
{
    CHECK_OK(raise(SIGTRAP));
}

/* STATUS */
static void leave(void)
{
    exit(next_number());
}

/* CODE */
static void abort_job(void)
{
    MPI_Abort(MPI_COMM_WORLD, next_number());
}

static void abort_job_in_handler(int number)
{
    MPI_Abort(MPI_COMM_WORLD, number); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

static void exit_in_handler(int number)
{
    exit(number); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

/* Handlers as solver libraries and Fortran runtimes have them. */
static void install_handlers(void)
{
    CHECK(signal(SIGABRT, abort_job_in_handler) != SIG_ERR);
    CHECK(signal(SIGINT, exit_in_handler) != SIG_ERR);
}

/* BYTES, past which this rank can no longer write a file. */
static void limit_files(void)
{
    rlim_t const bytes = (rlim_t)next_number();
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK_OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}));
}

static bool run_command(char const *name);

static void *run_thread(void *first)
{
    position = *(int *)first;
    free(first);
    for (int const count = next_number(), end = position + count; position < end;)
        CHECK(run_command(next_word()));
    return NULL;
}

/* COUNT: a new thread does the next so many words, which must not call MPI. */
static void start_thread(void)
{
    int *const first = malloc(sizeof *first);
    if (!first)
        abort();
    *first = position;
    int const count = next_number();
    position += count;
    pthread_t thread;
    CHECK_OK(pthread_create(&thread, NULL, run_thread, first));
    CHECK_OK(pthread_detach(thread));
}

static struct {
    char const *name;
    void (*run)(void);
} const commands[] = {
    {"new", new_pak},
    {"delete", delete_pak},
    {"component", set_component},
    {"declare", declare},
    {"start", start},
    {"stop", stop},
    {"send", send_to},
    {"receive", receive_from},
    {"work", work},
    {"report", report},
    {"step", step},
    {"say", say},
    {"await", await_file},
    {"loop", begin_loop},
    {"times", end_loop},
    {"fault", fault},
    {"abort", abort},
    {"exit", leave},
    {"limit", limit_files},
    {"thread", start_thread},
    {"mpi_abort", abort_job},
    {"trap", trap},
    {"handlers", install_handlers},
};

static bool run_command(char const *name)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(commands[i].name, name) == 0) {
            commands[i].run();
            return true;
        }
    }
    return false;
}

/* ARGUMENTS: commands, each followed by its own arguments. */
static void play(struct pak *none)
{
    (void)none;
    CHECK_OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    while (position < argument_count())
        CHECK(run_command(next_word()));
    delete_pak();
}

struct scenario const scenarios[] = {SCENARIO(play, WITH_MPI), {0}};
