#include "intercept/couplers.h"

#include "base/guard.h"
#include "intercept/mpi/call_sites.h"
#include "intercept/oasis/oasis.h"
#include "intercept/yac/yac.h"

#include <pthread.h>
#include <string.h>

static struct pak_adapter *const adapters[] = {&pak_oasis_adapter, &pak_yac_adapter};

/* Stands for a function that a model has an entry point for, and this pak has no row. */
static struct pak_coupler_function const unknown_function;

/* A coupler's public functions call each other. */
static PAK_THREAD_LOCAL bool is_inside_coupler;

static struct pak_coupler_function const *function_named(char const *symbol)
{
    for (size_t i = 0; i < PAK_COUNT_OF(adapters); i++)
        for (struct pak_coupler_function const *each = adapters[i]->functions; each->symbol; each++)
            if (strcmp(each->symbol, symbol) == 0)
                return each;
    return &unknown_function;
}

static PAK_COLD struct pak_coupler_function const *resolve(struct pak_coupler_entry *entry)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct pak_coupler_function const *const function = function_named(entry->symbol);
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pthread_mutex_lock(&lock);
    if (function->adapter && !function->adapter->is_examined)
        pak_adapter_examine(function->adapter, entry->find);
    pthread_mutex_unlock(&lock);
    pak_guard_leave(&guard);
    PAK_PUBLISH(entry->function, function);
    return function;
}

/* The event has no room for the site, and a hang needs only the last. */
PAK_INLINE void note_site(void const *site)
{
    if (!pak_tracer.pak || PAK_GET(pak_tracer.recorder->coupler_site) == (uintptr_t)site)
        return;
    pak_note_binary(site);
    PAK_SET(pak_tracer.recorder->coupler_site, (uintptr_t)site);
}

void *pak_private_coupler_handler(struct pak_coupler_entry *entry, pak_coupler_routine *next,
                                  void *const *arguments, void const *site)
{
    struct pak_coupler_function const *function = PAK_ACQUIRE(entry->function);
    if (PAK_UNLIKELY(!function))
        function = resolve(entry);
    bool const was_inside = is_inside_coupler;
    if (!function->adapter || (was_inside && !function->is_internal))
        return pak_coupler_pass_on(next, arguments);

    struct pak_coupler_call call = {function, next, arguments, NULL};
    is_inside_coupler = true;
    if (!was_inside)
        note_site(site);
    if (PAK_LIKELY(!function->adapter->refusal[0]))
        function->handle(&call);
    else
        pak_coupler_call_next(&call);
    is_inside_coupler = was_inside;
    if (PAK_UNLIKELY(function->adapter->refusal[0]))
        pak_adapter_explain(function->adapter);
    return call.result;
}
