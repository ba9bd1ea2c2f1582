/* Compiled with -finstrument-functions, as C and as C++. Prints two paks' reports as JSON. */
#include <errno.h>
#include <pak.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static struct pak *pak;
static jmp_buf landing;

static void leaf(void)
{
    if (errno != EDOM)
        abort();
}

static void recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 1)
        recurse(depth - 1);
    leaf();
}

static void *worker(void *unused)
{
    errno = EDOM;
    for (int i = 0; i < 1000; i++)
        leaf();
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void scoped(void)
{
    PAK_SCOPE(pak, "scope");
    leaf();
}

NOINLINE static void jump(void)
{
    longjmp(landing, 1);
}

NOINLINE static void descend(void)
{
    jump();
}

NOINLINE static void recover(void)
{
    char volatile larger_frame[200];
    larger_frame[0] = 0;
    larger_frame[1] = larger_frame[0];
}

NOINLINE static void retry(void)
{
    for (int volatile i = 0; i < 3; i++)
        if (setjmp(landing) == 0)
            descend();
    recover();
    if (setjmp(landing) == 0)
        descend();
}

#ifdef __cplusplus
namespace sea
{
template <class T> NOINLINE void melt(T value)
{
    throw value;
}

NOINLINE void survive()
{
    for (int i = 0; i < 2; i++) {
        try {
            melt(i);
        } catch (int) {
        }
    }
}
} // namespace sea
#endif

/* Entered before there is a pak. */
static void set_up(void)
{
    pak = pak_new(MPI_COMM_NULL, 0);
}

/* Left under another pak, which may well have the same address. */
static void renew(void)
{
    pak_report_with(pak, NULL, "json");
    pak_delete(pak);
    pak = pak_new(MPI_COMM_NULL, 0);
}

/* Left after the last pak. */
static void tear_down(void)
{
    pak_report_with(pak, NULL, "json");
    pak_delete(pak);
}

int main(void)
{
    set_up();
    run_threads();
    errno = EDOM;
    recurse(3);
    scoped();
    retry();
#ifdef __cplusplus
    sea::survive();
#endif
    renew();
    errno = EDOM;
    leaf();
    tear_down();
    return 0;
}
