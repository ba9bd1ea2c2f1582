#include "intercept/mpi/model_handlers.h"

#include "intercept/mpi/blocking.h"
#include "intercept/mpi/fatal_errors.h"

atomic_bool pak_must_not_peek;

#ifndef OPEN_MPI
/* A handler gets no argument of its maker's, so each of the model's needs its own relay. */
#define FOR_EACH_RELAY(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
enum { RELAY_COUNT = 8 };

typedef void error_handler(void *object, int *code, ...);

static _Atomic(error_handler *) relayed[RELAY_COUNT];

#define DEFINE_RELAY(number)                                                                       \
    static void relay_##number(void *object, int *code, ...)                                       \
    {                                                                                              \
        int const error = *code;                                                                   \
        if (pak_ignores_mpi_errors)                                                                \
            return;                                                                                \
        atomic_load (&relayed[number])(object, code, NULL, NULL);                                  \
        pak_defer_error(error, PAK_ERROR_WAS_HANDLED);                                             \
    }
FOR_EACH_RELAY(DEFINE_RELAY)

/* Once all relays are taken, a further handler stays as it is. */
static error_handler *relay_for(error_handler *handler)
{
#define NAME_RELAY(number) relay_##number,
    static error_handler *const relays[RELAY_COUNT] = {FOR_EACH_RELAY(NAME_RELAY)};
    for (int i = 0; handler && i < RELAY_COUNT; i++) {
        error_handler *taken = NULL;
        if (atomic_compare_exchange_strong(&relayed[i], &taken, handler) || taken == handler)
            return relays[i];
    }
    return handler;
}

static void take_over(void **argument)
{
    error_handler *handler = NULL;
    memcpy(&handler, argument, sizeof handler);
    handler = relay_for(handler);
    memcpy(argument, &handler, sizeof handler);
    PAK_SET(pak_must_not_peek, true);
}
#endif

int pak_handle_error_handler(struct pak_traced_call *traced)
{
#ifndef OPEN_MPI
    if (pak_tracer.pak) /* Ours are made before. */
        take_over(&traced->call->arguments[0]);
#endif
    return traced->function->has_no_row ? pak_call_next(traced) : pak_handle_blocking(traced);
}
