/* What the process does at a signal. Async-signal-safe. */
#ifndef PAK_BASE_SIGNAL_ACTION_H
#define PAK_BASE_SIGNAL_ACTION_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

static inline struct sigaction pak_signal_action(int number)
{
    struct sigaction action = {.sa_handler = SIG_DFL};
    sigaction(number, NULL, &action);
    return action;
}

static inline bool pak_action_is_function(struct sigaction const *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

#endif
