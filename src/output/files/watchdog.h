/* The watchdog is a timer that sends SIGKILL unless a signal handler's writes advance. A handler
 * that writes by itself could wait for a stalled disk for ever, and only SIGKILL ends such a
 * wait. */
#ifndef PAK_OUTPUT_FILES_WATCHDOG_H
#define PAK_OUTPUT_FILES_WATCHDOG_H

/* Creates the process's timer, unless it exists. It takes one caller at a time. */
void pak_watchdog_prepare(void);

/* The rest is async-signal-safe. A forked child calls this, as it inherits no timer. */
void pak_watchdog_forget(void);

/* These three concern the calling thread. Feeding restarts the time limit, and does nothing
 * unless that thread has started the watchdog. */
void pak_watchdog_start(void);
void pak_watchdog_feed(void);
void pak_watchdog_stop(void);

#endif
