/* An adapter turns one coupler's public calls into events. It is a table of the functions that are
 * intercepted and of the symbols that are read, made from the coupler's symbols.def:
 *
 *   CALL(symbol, versions, handler, members of struct pak_coupler_function...)
 *   USE(symbol, versions, the adapter's variable for its address)
 *
 * `versions` is ALL if every version that the adapter knows has the symbol, and else SOME. The
 * entry points and the flags for a relink come from the same rows. */
#ifndef PAK_INTERCEPT_COUPLER_ADAPTER_H
#define PAK_INTERCEPT_COUPLER_ADAPTER_H

#include "base/compiler.h"
#include "intercept/coupler/call.h"
#include "pak.h"

#include <stdbool.h>

struct pak_coupler_call;

struct pak_coupler_function {
    char const *symbol;
    void (*handle)(struct pak_coupler_call *call);
    struct pak_adapter *adapter;
    char const *name; /* of a setup event, if that is not the symbol */
    pak_event_type_t type;
    bool is_internal; /* it is traced within another of the coupler's calls */
    uint8_t subject;  /* the place, from 1, of the argument that names the field or component */
    uint8_t result;   /* and that of the one which says what the call did */
};

struct pak_coupler_symbol {
    char const *symbol;
    void *variable;
    bool is_needed;
};

enum { PAK_IN_ALL = true, PAK_IN_SOME = false, PAK_REFUSAL_BYTES = 256 };

struct pak_adapter {
    char const *name;
    struct pak_coupler_function const *functions; /* both lists end with a NULL symbol */
    struct pak_coupler_symbol const *symbols;
    void (*check_version)(void); /* may be NULL; it calls pak_adapter_refuse */

    bool is_examined;
    char refusal[PAK_REFUSAL_BYTES];   /* why calls are only passed on; empty if they are traced */
    struct pak_coupler_field **fields; /* by the coupler's id */
    int field_limit;                   /* above the highest id */
};

struct pak_coupler_call {
    struct pak_coupler_function const *function;
    pak_coupler_routine *next;
    void *const *arguments;
    void *result;
};

PAK_INLINE void *pak_coupler_argument(struct pak_coupler_call const *call, int position)
{
    return call->arguments[position - 1];
}

PAK_INLINE void pak_coupler_call_next(struct pak_coupler_call *call)
{
    call->result = pak_coupler_pass_on(call->next, call->arguments);
}

/* Finds the adapter's symbols, and sees whether it knows this version. Call it under a guard. */
void pak_adapter_examine(struct pak_adapter *adapter, pak_symbol_finder *find);

/* From now on the coupler's calls are only passed on. */
void pak_adapter_refuse(struct pak_adapter *adapter, char const *reason, ...) PAK_PRINTF(2, 3);

/* Gives the reason for that, once in a run, as soon as there is a run. */
void pak_adapter_explain(struct pak_adapter const *adapter);

/* Makes the call within a setup event. MPI may begin or end in it. */
void pak_coupler_set_up(struct pak_coupler_call *call);

/* Notes a component of this process, and names the rank after the first. The rank and size are -1
 * if unknown. Returns the name for the component's events: NULL, which is the rank's, for the
 * first. */
char const *pak_coupler_add_component(char const *name, int rank, int size);

/* Returns pak's own copy of a name or, after a message, NULL. Tracing must be on. */
struct pak_name const *pak_coupler_intern(char const *text);

#endif
