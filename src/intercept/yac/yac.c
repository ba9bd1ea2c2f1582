#include "intercept/yac/yac.h"

#include "base/guard.h"
#include "intercept/mpi/tracer.h"
#include "intercept/yac/config.h"

#include <errno.h>
#include <stdlib.h>

/* YAC's functions. Those of a field abort on an id that it has not given. */
typedef char const *field_query(int id);
static char const *(*get_version)(void);
static field_query *get_component, *get_grid, *get_name, *get_timestep;
static field_query *get_date; /* aborts unless the field has a role */
static int (*get_role)(int id);
static void (*get_action)(int id, int *action);
static void (*get_component_rank)(int id, int *rank);
static void (*get_component_size)(int id, int *size);
static struct pak_yac_config config;

/* YAC's actions are the same numbers as ours. */
enum { KNOWN_MAJOR_VERSION = 3, NO_ROLE = 0 };

static void check_version(void)
{
    char const *const version = get_version();
    if (strtol(version + (version[0] == 'v'), NULL, 10) != KNOWN_MAJOR_VERSION)
        pak_adapter_refuse(&pak_yac_adapter, "it is %.40s", version);
}

static int integer_argument(struct pak_coupler_call const *call, int position)
{
    return (int)(intptr_t)pak_coupler_argument(call, position);
}

static void handle_setup(struct pak_coupler_call *call)
{
    pak_coupler_set_up(call);
}

static void add_component(char const *name, int const *id)
{
    int rank = -1;
    int size = -1;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak_tracer.pak && get_component_rank && get_component_size) {
        get_component_rank(*id, &rank);
        get_component_size(*id, &size);
    }
    pak_guard_leave(&guard);
    pak_coupler_add_component(name, rank, size);
}

static void handle_def_comp(struct pak_coupler_call *call)
{
    int const name = call->function->subject;
    pak_coupler_set_up(call);
    add_component(pak_coupler_argument(call, name), pak_coupler_argument(call, name + 1));
}

static void handle_def_comps(struct pak_coupler_call *call)
{
    int const names = call->function->subject;
    pak_coupler_set_up(call);
    if (integer_argument(call, names + 1) > 0)
        add_component(*(char const *const *)pak_coupler_argument(call, names),
                      pak_coupler_argument(call, names + 2));
}

static void define_field(int id)
{
    struct pak_name const *const component = pak_coupler_intern(get_component(id));
    struct pak_name const *const grid = pak_coupler_intern(get_grid(id));
    if (!component || !grid)
        return;
    struct pak_yac_field *const own = (struct pak_yac_field *)pak_coupler_field_define(
        &pak_yac_adapter, id, sizeof *own, get_name(id),
        pak_coupler_add_component(component->text, -1, -1));
    if (!own)
        return;
    own->field.label.grid = grid;
    own->component = component->text;
    own->step = get_timestep ? pak_yac_duration(get_timestep(id)).milliseconds : 0;
}

static void handle_def_field(struct pak_coupler_call *call)
{
    pak_coupler_call_next(call);
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak_tracer.pak)
        define_field(*(int const *)pak_coupler_argument(call, call->function->subject));
    pak_guard_leave(&guard);
}

static void handle_instance_setup(struct pak_coupler_call *call)
{
    pak_coupler_call_next(call);
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak_tracer.pak)
        pak_yac_config_connect(&config, pak_coupler_argument(call, 1), &pak_yac_adapter);
    pak_guard_leave(&guard);
}

/* Returns NULL unless the field is coupled. A model may put and get the others all the same. */
static struct pak_yac_field *coupled_field(int id)
{
    struct pak_coupler_field *const field = pak_coupler_field(&pak_yac_adapter, id);
    return pak_tracer.pak && field && get_role(id) != NO_ROLE ? (struct pak_yac_field *)field
                                                              : NULL;
}

static PAK_NOINLINE void ask_for_date(struct pak_yac_field *own, int id)
{
    int const saved_errno = errno;
    char const *const date = get_date(id);
    size_t const length = strnlen(date, PAK_DATE_BYTES - 1);
    *pak_put_bytes(own->field.date.copied.text, date, length) = '\0';
    own->field.date.copied.length = (uint8_t)length;
    own->time_of_day = pak_time_of_day_in(own->field.date.copied.text);
    errno = saved_errno;
}

/* Each put, get or update is one time step of its field. YAC is asked again after each transfer,
 * in case a call that we do not know has moved its clock. */
static struct pak_exchange begin_step(struct pak_yac_field *own, int id, pak_event_type_t type)
{
    if (pak_action_moves_data(own->last_action) ||
        !pak_time_of_day_advance(&own->time_of_day, own->step))
        ask_for_date(own, id);
    own->field.time = own->calls++ * own->step;
    if (own->start.month)
        own->field.month = pak_months_since(&own->start, own->field.date.copied.text);
    return pak_exchange_begin(&own->field, type);
}

static void handle_transfer(struct pak_coupler_call *call)
{
    struct pak_coupler_function const *const function = call->function;
    int const id = integer_argument(call, function->subject);
    struct pak_yac_field *const own = coupled_field(id);
    if (!own) {
        pak_coupler_call_next(call);
        return;
    }
    struct pak_exchange const exchange = begin_step(own, id, function->type);
    pak_coupler_call_next(call);
    own->last_action = function->result ? *(int const *)pak_coupler_argument(call, function->result)
                                        : PAK_ACTION_NONE;
    pak_exchange_end(&exchange, own->last_action);
}

/* YAC sends before it receives. So the put is over at once, and the call's time is the get's. */
static void handle_exchange(struct pak_coupler_call *call)
{
    int const id = integer_argument(call, 1);
    struct pak_yac_field *const own = coupled_field(id);
    if (own) {
        struct pak_exchange const put = begin_step(own, id, PAK_EVENT_TYPE_PUT);
        get_action(id, &own->last_action);
        pak_exchange_end(&put, own->last_action);
    }
    handle_transfer(call);
}

/* It has the date and the action of the call that it waits for. */
static void handle_wait(struct pak_coupler_call *call)
{
    struct pak_yac_field *const own = coupled_field(integer_argument(call, 1));
    struct pak_exchange const exchange =
        pak_exchange_begin(own ? &own->field : NULL, PAK_EVENT_TYPE_WAIT);
    pak_coupler_call_next(call);
    pak_exchange_end(&exchange, own ? own->last_action : -1);
}

static struct pak_coupler_function const functions[] = {
#define CALL(symbol, versions, handler, ...)                                                       \
    {#symbol, handle_##handler, &pak_yac_adapter, __VA_ARGS__},
#include "intercept/yac/symbols.def"
    {0}};

static struct pak_coupler_symbol const symbols[] = {
#define USE(symbol, versions, variable) {#symbol, &(variable), PAK_IN_##versions},
#include "intercept/yac/symbols.def"
    {0}};

struct pak_adapter pak_yac_adapter = {"YAC", functions, symbols, .check_version = check_version};
