/* A process-wide list of live objects, for hooks that get no argument: exit, thread
 * exit and signals. Visiting takes no lock and is async-signal-safe. */
#ifndef PAK_BASE_REGISTRY_H
#define PAK_BASE_REGISTRY_H

#include "base/lock.h"

struct pak_registry_link {
    _Atomic(struct pak_registry_link *) next;
};

/* All zero is empty, and is what a forked child resets it to. */
struct pak_registry {
    struct pak_registry_link head;
    struct pak_lock lock;
    atomic_int visitors;
};

void pak_registry_add(struct pak_registry *registry, struct pak_registry_link *link);

/* Returns true once no visitor can still reach the link. Returns false if one does not leave, as
 * under a signal handler that never returned. The link's object must then not be freed. */
bool pak_registry_remove(struct pak_registry *registry, struct pak_registry_link *link);

void pak_registry_visit(struct pak_registry *registry,
                        void (*visit)(struct pak_registry_link *link, void *context),
                        void *context);

#endif
