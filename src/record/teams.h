/* Puts the timers of an OpenMP worker under the call path in which its team was forked.
 *
 *     primary   step ---+- columns          the worker's `step` is a stand-in,
 *     worker   (step) --+- columns          which has no calls and no time
 *
 * Each start notes the OpenMP level. So the primary's timers from before the fork can be told from
 * those that it has started within the region, however far ahead of the worker it is. */
#ifndef PAK_RECORD_TEAMS_H
#define PAK_RECORD_TEAMS_H

#include "record/thread.h"

/* OpenMP does not say which thread forked an outermost team. It is taken to be the `leader`, else
 * the pak's `creator`. With several leaders there is no telling, and workers stay at the top. */
struct pak_teams {
    uint32_t creator_token;
    _Atomic(struct pak_thread *) creator; /* NULL until it records */
    _Atomic(struct pak_thread *) leader;  /* it has started a timer as such a team's primary */
    atomic_bool has_several_leaders;
};

/* A thread calls these when it gets its state, and when it gives it up. */
void pak_teams_add(struct pak_teams *teams, struct pak_thread *thread);
void pak_teams_remove(struct pak_teams *teams, struct pak_thread *thread);

/* Call it before each start in a program with OpenMP. It sets the base of the thread's tree, and
 * returns the level for pak_timer_tree_note_level. `first` heads the list of all threads. */
int pak_teams_prepare_start(struct pak_teams *teams, struct pak_thread *first,
                            struct pak_thread *thread, bool is_new_path);

#endif
