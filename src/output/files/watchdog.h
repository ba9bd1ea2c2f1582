/* A signal handler that writes by itself could wait for a stalled disk for ever, and such a
 * wait yields to nothing but a kill. So a timer sends SIGKILL unless the writes advance. */
#ifndef PAK_OUTPUT_FILES_WATCHDOG_H
#define PAK_OUTPUT_FILES_WATCHDOG_H

/* Creates the process's timer, unless it exists. One caller at a time. */
void pak_watchdog_prepare(void);

/* The rest is async-signal-safe. A forked child has no timer. */
void pak_watchdog_forget(void);

/* These three concern the calling thread; feeding does nothing outside the other two. */
void pak_watchdog_start(void);
void pak_watchdog_feed(void);
void pak_watchdog_stop(void);

#endif
