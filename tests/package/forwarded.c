/* Plays its arguments, such as +a -a, and prints what fails. It needs no launcher.
 *
 *     +NAME, -NAME     begin and end a timer         pNAME, gNAME   start a put, a get
 *     rNAME, fNAME     start a coarse, a fine region  iNAME          start a setup event
 *     sN               stop the Nth of these events   t              the rest, on a thread too */
#include <errno.h>
#include <pak.h>
#include <pthread.h>
#include <stdlib.h>

static struct pak *pak;

static int start(char kind, char const *name)
{
    if (kind == 'i')
        return pak_trace_start_setup(pak, name, PAK_EVENT_TYPE_INIT);
    pak_event_type_t const type = kind == 'p'   ? PAK_EVENT_TYPE_PUT
                                  : kind == 'g' ? PAK_EVENT_TYPE_GET
                                                : PAK_EVENT_TYPE_REGION;
    return pak_trace_start_ex(pak, name, "ocean", NULL, type, -1, NULL, -1,
                              kind == 'f' ? PAK_TRACE_LEVEL_FINE : PAK_TRACE_LEVEL_COARSE);
}

static void *play(void *words)
{
    int handles[256] = {0};
    int count = 0;
    for (char **word = words; *word; word++) {
        char const kind = **word;
        char const *const rest = *word + 1;
        pthread_t thread;
        if (kind == 't' && pthread_create(&thread, NULL, play, word + 1) == 0) {
            pthread_join(thread, NULL);
            continue;
        }
        errno = 0;
        int const result = kind == '+'   ? pak_begin(pak, rest)
                           : kind == '-' ? pak_end(pak, rest)
                           : kind == 's' ? pak_trace_stop(pak, handles[strtol(rest, NULL, 10)])
                                         : (handles[count++] = start(kind, rest));
        if (result < PAK_NOT_RECORDED || errno)
            printf("failed %s: %d, errno %d\n", *word, result, errno);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    pak = pak_new(MPI_COMM_NULL, 0);
    play(argv + 1);
    pak_delete(pak);
    return 0;
}
