#include "bindings/functions/functions.h"

#include "base/cancellation.h"
#include "base/compiler.h"
#include "bindings/functions/symbols.h"
#include "format/function_name.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 14, NAME_BYTES = PAK_MAX_NAME_BYTES + 1 };

static _Atomic(struct pak_function *) buckets[1 << BUCKET_BITS];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

static size_t bucket_of(void const *address)
{
    return (uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS);
}

struct pak_function *pak_function_find(void const *address)
{
    struct pak_function *function = PAK_ACQUIRE(buckets[bucket_of(address)]);
    while (function && function->address != address)
        function = function->next;
    return function;
}

/* The same on every rank, wherever the file was loaded. */
static void name_after_place(char *name, struct pak_code_place const *place)
{
    char const *const file = !place->path     ? ""
                             : place->path[0] ? basename(place->path)
                                              : program_invocation_short_name;
    (void)snprintf(name, NAME_BYTES, "%s+0x%" PRIxPTR, file, place->address - place->base);
}

static struct pak_function *add(struct pak const *pak, void const *address,
                                struct pak_code_place const *place)
{
    static char name[NAME_BYTES]; /* not on a stack that may be nearly full */
    char const *const symbol = pak_symbol_at(place);
    if (!symbol)
        name_after_place(name, place);
    else if (!pak_cxx_function_name(name, NAME_BYTES, symbol))
        pak_symbol_function_name(name, NAME_BYTES, symbol, NULL);

    struct pak_function *const function = calloc(1, sizeof *function + strlen(name) + 1);
    if (!function)
        return NULL;
    function->address = address;
    function->next = PAK_GET(buckets[bucket_of(address)]);
    function->is_excluded = pak_is_filtered(pak, name, symbol);
    memcpy(function->name, name, strlen(name) + 1);
    PAK_PUBLISH(buckets[bucket_of(address)], function);
    return function;
}

struct pak_function *pak_function_add(struct pak const *pak, void const *address)
{
    int const saved_errno = errno;
    struct pak_cancellation const cancellation = pak_hold_cancellation();
    struct pak_code_place const place = pak_code_place_of(address);
    pthread_mutex_lock(&adding);
    struct pak_function *function = pak_function_find(address);
    if (!function)
        function = add(pak, address, &place);
    pthread_mutex_unlock(&adding);
    pak_restore_cancellation(cancellation);
    errno = saved_errno;
    return function;
}

/* The thread that held the lock does not exist in a child. */
static void renew_lock(void)
{
    pthread_mutex_init(&adding, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, renew_lock);
}
