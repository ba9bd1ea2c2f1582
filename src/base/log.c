#include "base/log.h"

#include "base/cancellation.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { LINE_BYTES = 2048 };

static int const write_signals[] = {SIGPIPE, SIGXFSZ};

void pak_write_signals_block(struct pak_saved_signal_state *saved)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < PAK_COUNT_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved->mask);
    sigpending(&saved->already_pending);
}

void pak_write_signals_restore(struct pak_saved_signal_state const *saved)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < PAK_COUNT_OF(write_signals); i++) {
        int const number = write_signals[i];
        if (!sigismember(&pending, number) || sigismember(&saved->already_pending, number))
            continue;
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, number);
        sigtimedwait(&ours, NULL, &(struct timespec){0, 0});
    }
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
}

struct line {
    char text[LINE_BYTES];
    size_t length;
};

/* Users' names may hold line breaks and terminal escapes. */
static void append(struct line *line, char const *text)
{
    for (; *text && line->length < LINE_BYTES - 1; text++) {
        bool const is_control = (unsigned char)*text < ' ' || *text == '\x7f';
        line->text[line->length++] = (char)(is_control ? '?' : *text);
    }
}

static void append_number(struct line *line, int number)
{
    char digits[16] = "";
    char *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    append(line, first);
}

void pak_log_texts(int rank, char const *const *texts)
{
    struct line line = {.length = 0};
    append(&line, "pak: ");
    if (rank >= 0) {
        append(&line, "rank ");
        append_number(&line, rank);
        append(&line, ": ");
    }
    for (; *texts; texts++)
        append(&line, *texts);
    line.text[line.length++] = '\n';

    int const saved_errno = errno;
    struct pak_saved_signal_state saved;
    struct pak_cancellation const cancellation = pak_hold_cancellation();
    pak_write_signals_block(&saved);
    while (write(STDERR_FILENO, line.text, line.length) < 0 && errno == EINTR) {
    }
    pak_write_signals_restore(&saved);
    pak_restore_cancellation(cancellation);
    errno = saved_errno;
}

void pak_log(int rank, char const *format, ...)
{
    int const saved_errno = errno;
    char message[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    errno = saved_errno;
    pak_log_texts(rank, (char const *[]){message, NULL});
}
