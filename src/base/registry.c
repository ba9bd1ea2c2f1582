#include "base/registry.h"

#include "base/time_limits.h"

void pak_registry_add(struct pak_registry *registry, struct pak_registry_link *link)
{
    pak_lock_acquire(&registry->lock, PAK_FOREVER);
    atomic_store(&link->next, atomic_load(&registry->head.next));
    atomic_store(&registry->head.next, link);
    pak_lock_release(&registry->lock);
}

bool pak_registry_remove(struct pak_registry *registry, struct pak_registry_link *link)
{
    pak_lock_acquire(&registry->lock, PAK_FOREVER);
    struct pak_registry_link *before = &registry->head;
    while (before && atomic_load(&before->next) != link)
        before = atomic_load(&before->next);
    if (before)
        atomic_store(&before->next, atomic_load(&link->next));
    pak_lock_release(&registry->lock);

    pak_ns_t const deadline = pak_ns_monotonic() + pak_time_limit(PAK_LIMIT_REGISTRY_VISIT);
    while (atomic_load(&registry->visitors) > 0) {
        if (pak_ns_monotonic() > deadline)
            return false;
        pak_ns_sleep(100 * PAK_MICROSECOND);
    }
    return true;
}

void pak_registry_visit(struct pak_registry *registry,
                        void (*visit)(struct pak_registry_link *link, void *context), void *context)
{
    atomic_fetch_add(&registry->visitors, 1);
    for (struct pak_registry_link *link = atomic_load(&registry->head.next); link;
         link = atomic_load(&link->next))
        visit(link, context);
    atomic_fetch_sub(&registry->visitors, 1);
}
