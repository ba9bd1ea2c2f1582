#include "base/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 2048 };

static int const write_signals[] = {SIGPIPE, SIGXFSZ};

void pak_write_shield_raise(struct pak_write_shield *shield)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < PAK_COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &shield->mask);
    sigpending(&shield->already_pending);
}

void pak_write_shield_lower(struct pak_write_shield const *shield)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < PAK_COUNT_OF(write_signals); i++) {
        int const number = write_signals[i];
        if (!sigismember(&pending, number) || sigismember(&shield->already_pending, number))
            continue;
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, number);
        sigtimedwait(&ours, NULL, &(struct timespec){0, 0});
    }
    pthread_sigmask(SIG_SETMASK, &shield->mask, NULL);
}

void pak_log(int rank, char const *format, ...)
{
    int const saved_errno = errno;
    char line[LINE_BYTES];
    int const prefix = rank < 0 ? snprintf(line, sizeof line, "pak: ")
                                : snprintf(line, sizeof line, "pak: rank %d: ", rank);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + prefix, sizeof line - (size_t)prefix, format, arguments);
    va_end(arguments);

    /* Users' names may hold line breaks and terminal escapes. */
    size_t const length = strlen(line);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == '\x7f')
            line[i] = '?';
    line[length] = '\n';

    struct pak_write_shield shield;
    pak_write_shield_raise(&shield);
    while (write(STDERR_FILENO, line, length + 1) < 0 && errno == EINTR) {
    }
    pak_write_shield_lower(&shield);
    errno = saved_errno;
}
