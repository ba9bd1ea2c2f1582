#include "intercept/oasis/oasis.h"

#include "intercept/mpi/tracer.h"
#include "intercept/oasis/namcouple.h"

static struct pak_namcouple namcouple;
static int32_t const *local_rank;
static int32_t const *local_size;
static int32_t const *is_coupled;

/* The arguments whose places are the same in all versions. */
enum { ID = 1, NAME = 2, TIME = 2, INFO = 4, DIRECTION = 5 };

/* OASIS's constants. */
enum {
    RECEIVED = 3,
    SENT = 4,
    ACCUMULATED = 5,
    TO_RESTART = 6,
    OUTPUT = 7,
    SENT_AND_OUTPUT = 8,
    TO_RESTART_AND_OUTPUT = 9,
    FROM_RESTART = 10,
    RECEIVED_AND_OUTPUT = 12,
    FROM_RESTART_AND_OUTPUT = 13,
    KEPT_FOR_GROUP = 14,
    OUTGOING = 20
};

struct variable {
    struct pak_coupler_field field;
    bool is_source;
};

static int32_t integer_argument(struct pak_coupler_call const *call, int position)
{
    return *(int32_t const *)pak_coupler_argument(call, position);
}

/* The name's length follows the last argument, and versions differ in how many they have. But each
 * is an address or, if it is left out, 0. So the length is the first small number. */
static void read_name(struct pak_coupler_call const *call, char name[PAK_OASIS_NAME_BYTES])
{
    name[0] = '\0';
    for (int position = NAME + 1; position <= PAK_COUPLER_ARGUMENTS; position++) {
        uintptr_t const length = (uintptr_t)pak_coupler_argument(call, position);
        if (length > 0 && length <= PAK_MAX_NAME_BYTES) {
            pak_copy_trimmed(name, pak_coupler_argument(call, NAME), length);
            return;
        }
    }
}

static void handle_setup(struct pak_coupler_call *call)
{
    pak_coupler_set_up(call);
}

static void handle_init_comp(struct pak_coupler_call *call)
{
    pak_coupler_set_up(call);
    if (!pak_namcouple_is_readable(&namcouple)) {
        pak_adapter_refuse(&pak_oasis_adapter, "its namcouple arrays have another layout");
        return;
    }
    char name[PAK_OASIS_NAME_BYTES];
    read_name(call, name);
    pak_coupler_add_component(name, local_rank ? *local_rank : -1, local_size ? *local_size : -1);
}

/* A field that the namcouple lacks gets a negative id, and one of an uncoupled rank none at all. */
static void handle_def_var(struct pak_coupler_call *call)
{
    pak_coupler_call_next(call);
    if (is_coupled && !*is_coupled)
        return;
    char name[PAK_OASIS_NAME_BYTES];
    read_name(call, name);
    struct variable *const variable = (struct variable *)pak_coupler_field_define(
        &pak_oasis_adapter, integer_argument(call, ID), sizeof *variable, name, NULL);
    if (variable)
        variable->is_source = integer_argument(call, DIRECTION) == OUTGOING;
}

PAK_INLINE void set_time(struct pak_coupler_field *field, int64_t seconds)
{
    field->time = seconds;
    field->date.copied.length = pak_put_oasis_time(field->date.copied.text, seconds);
}

/* With a positive lag the first get is fed from the restart file, which oasis_enddef has sent. */
static void note_restart_puts(struct pak_coupler_field *field)
{
    for (int i = 0; i < field->target_count; i++) {
        if (field->targets[i].schedule.lag <= 0)
            continue;
        set_time(field, -field->targets[i].schedule.lag);
        pak_exchange_note_put(field, i, PAK_ACTION_PUT_FOR_RESTART);
    }
}

static void handle_enddef(struct pak_coupler_call *call)
{
    pak_coupler_set_up(call);
    for (int id = 0; pak_tracer.pak && id < pak_oasis_adapter.field_limit; id++) {
        struct variable *const variable =
            (struct variable *)pak_coupler_field(&pak_oasis_adapter, id);
        if (!variable)
            continue;
        pak_namcouple_connect(&namcouple, &variable->field, variable->is_source);
        note_restart_puts(&variable->field);
    }
}

/* Only what reaches another component is a transfer, and not what goes to a file or comes from
 * one. A field that waits for the others of its entry will go where they go, and an entry for
 * output overwrites what the field's earlier entries have reported. */
static int action_of(struct pak_coupler_field const *field, int info)
{
    switch (info) {
    case RECEIVED:
    case SENT:
    case SENT_AND_OUTPUT:
    case RECEIVED_AND_OUTPUT:
        return PAK_ACTION_COUPLING;
    case FROM_RESTART:
    case FROM_RESTART_AND_OUTPUT:
        return PAK_ACTION_GET_FOR_RESTART;
    case ACCUMULATED:
        return PAK_ACTION_REDUCTION;
    case TO_RESTART:
    case TO_RESTART_AND_OUTPUT:
        return PAK_ACTION_OUT_OF_BOUND;
    case KEPT_FOR_GROUP:
    case OUTPUT:
        return field->target_count > 0 && pak_target_is_due(field, 0) ? PAK_ACTION_COUPLING
                                                                      : PAK_ACTION_NONE;
    default:
        return PAK_ACTION_NONE;
    }
}

static void handle_exchange(struct pak_coupler_call *call)
{
    struct pak_coupler_field *const field =
        pak_coupler_field(&pak_oasis_adapter, integer_argument(call, ID));
    if (!field) {
        pak_coupler_call_next(call);
        return;
    }
    set_time(field, integer_argument(call, TIME));
    struct pak_exchange const exchange = pak_exchange_begin(field, call->function->type);
    pak_coupler_call_next(call);
    int32_t const *const info = pak_coupler_argument(call, INFO);
    pak_exchange_end(&exchange, info ? action_of(field, *info) : -1);
}

static struct pak_coupler_function const functions[] = {
#define CALL(symbol, versions, handler, ...)                                                       \
    {#symbol, handle_##handler, &pak_oasis_adapter, __VA_ARGS__},
#include "intercept/oasis/symbols.def"
    {0}};

static struct pak_coupler_symbol const symbols[] = {
#define USE(symbol, versions, variable) {#symbol, &(variable), PAK_IN_##versions},
#include "intercept/oasis/symbols.def"
    {0}};

struct pak_adapter pak_oasis_adapter = {"OASIS3-MCT", functions, symbols, .check_version = NULL};
