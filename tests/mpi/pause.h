#ifndef PAK_TESTS_PAUSE_H
#define PAK_TESTS_PAUSE_H

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Prints "paused" and waits until the test creates the file "resume". */
static inline void pause_for_test(void)
{
    enum { POLL_MS = 10, GIVE_UP_MS = 120000 };
    puts("paused");
    fflush(stdout);
    for (int waited = 0; access("resume", F_OK) != 0; waited += POLL_MS) {
        if (waited >= GIVE_UP_MS) {
            fputs("the test never resumed this program\n", stderr);
            _exit(EXIT_FAILURE);
        }
        usleep(POLL_MS * 1000);
    }
}

#endif
