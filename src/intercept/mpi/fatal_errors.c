#include "intercept/mpi/fatal_errors.h"

#include "api/object.h"
#include "base/guard.h"
#include "collective/foreign_mpi.h"
#include "intercept/mpi/error_names.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The other ranks get at most this long to write where they are. */
#define LONGEST_DELAY (2 * PAK_SECOND)

static MPI_Errhandler stand_ins[PAK_OBJECT_FILE + 1];
static MPI_Errhandler default_stand_in; /* for a communicator whose handler the model has not set */
static bool has_stand_ins;
static bool others_follow_world;
static atomic_bool model_has_set_world;
static atomic_bool model_has_set_self;

/* It keeps MPI's own handler, of which only a query gives a reference that the model may free. */
static MPI_Comm unwatched;

/* Our own calls about handlers come through the wrappers too, which must leave them alone. */
static PAK_THREAD_LOCAL bool is_passing_on;
PAK_THREAD_LOCAL bool pak_ignores_mpi_errors;
PAK_THREAD_LOCAL struct pak_deferred_error pak_deferred_error;

static bool is_in_collective(void)
{
    struct pak_thread *const thread = pak_recorder_cached_thread(pak_tracer.recorder->serial);
    for (uint32_t i = 0; thread && i < PAK_GET(thread->open.slot_count); i++) {
        struct pak_open_event *const slot = pak_open_events_slot(&thread->open, i);
        if (PAK_GET(slot->stamp) != 0 && slot->event.core.type == PAK_EVENT_TYPE_MPI &&
            slot->event.mpi.role == PAK_ROLE_COLLECTIVE)
            return true;
    }
    return false;
}

/* The call that has failed is still open, and so the files show it. An error in a collective often
 * comes from a mismatch, which only the other members' next writes can show. */
static void record(int code)
{
    struct pak *const pak = pak_tracer.pak;
    is_passing_on = pak_is_inside_library = true;
    if (!pak_is_usable(pak))
        return;
    int error_class = MPI_ERR_UNKNOWN;
    PMPI_Error_class(code, &error_class);
    pak_preloaded_abort(pak, error_class, pak_error_class_name(error_class));
    struct pak_output_options const *const options = &pak->plan.options;
    pak_ns_t const delay = options->interval + 100 * PAK_MILLISECOND;
    if (options->write_mode != PAK_MODE_AT_FINALIZE && is_in_collective())
        pak_ns_sleep(delay < LONGEST_DELAY ? delay : LONGEST_DELAY);
}

#ifndef OPEN_MPI
/* MPI_Comm_call_errhandler would end this process alone, and some launchers leave the rest. */
static _Noreturn void end_job(int code, bool may_call_mpi)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    PMPI_Error_string(code, text, &(int){0});
    fprintf(stderr, "Fatal error in MPI: %s\n", text);
    if (may_call_mpi)
        PMPI_Abort(MPI_COMM_WORLD, code);
    exit(code & 0xFF ? code : EXIT_FAILURE);
}

int pak_take_deferred_error(struct pak_mpi_call *call, int result)
{
    struct pak_deferred_error const error = pak_deferred_error;
    pak_deferred_error.code = MPI_SUCCESS;
    if (error.fate == PAK_ERROR_IS_FATAL)
        end_job(error.code, true);
    call->claims_success = result == MPI_SUCCESS && error.fate == PAK_ERROR_WAS_HANDLED;
    return result == MPI_SUCCESS ? error.code : result;
}

static bool is_in_traced_call(void)
{
    struct pak_thread *const thread = pak_recorder_cached_thread(pak_tracer.recorder->serial);
    return thread && PAK_GET(thread->mpi_caller_stack) != 0;
}

void pak_defer_error(int code, enum pak_error_fate fate)
{
    if (is_in_traced_call() && (!pak_deferred_error.code || fate == PAK_ERROR_IS_FATAL))
        pak_deferred_error = (struct pak_deferred_error){code, fate};
}

/* With threads, MPI_Abort needs a lock that MPI holds until the failed call has returned. */
static void pass_on(int code)
{
    if (!pak_tracer.is_threaded || !is_in_traced_call())
        end_job(code, !pak_tracer.is_threaded);
    pak_defer_error(code, PAK_ERROR_IS_FATAL);
}

#define DECLARE_OWN_HANDLER(Kind, kind)
#define PASS_ON(Kind, kind) (void)object, pass_on(*code);
#else
/* Open MPI gives a handler the name of the call, and prints it only if its own handler has it. */
#define DECLARE_OWN_HANDLER(Kind, kind)                                                            \
    __attribute__((weak, visibility("default"))) void ompi_mpi_errors_are_fatal_##kind##_handler(  \
        MPI_##Kind *object, int *code, ...);
#define PASS_ON(Kind, kind)                                                                        \
    va_list more;                                                                                  \
    va_start(more, code);                                                                          \
    if (ompi_mpi_errors_are_fatal_##kind##_handler)                                                \
        ompi_mpi_errors_are_fatal_##kind##_handler(object, code, va_arg(more, char const *),       \
                                                   NULL);                                          \
    va_end(more);                                                                                  \
    PMPI_##Kind##_set_errhandler(*object, MPI_ERRORS_ARE_FATAL);                                   \
    PMPI_##Kind##_call_errhandler(*object, *code);                                                 \
    PMPI_Abort(MPI_COMM_WORLD, *code);
#endif

#define DEFINE_STAND_IN(Kind, kind)                                                                \
    DECLARE_OWN_HANDLER(Kind, kind)                                                                \
    static void on_##kind##_error(MPI_##Kind *object, int *code, ...)                              \
    {                                                                                              \
        if (pak_ignores_mpi_errors)                                                                \
            return;                                                                                \
        record(*code);                                                                             \
        PASS_ON(Kind, kind)                                                                        \
    }

DEFINE_STAND_IN(Comm, comm)
DEFINE_STAND_IN(Win, win)
DEFINE_STAND_IN(File, file)

#ifndef OPEN_MPI
static bool others_follow_self;

/* In the MPICH family an object whose handler was never set follows MPI_COMM_WORLD's, and from
 * MPI 4.1 on rather MPI_COMM_SELF's. So only the first needs a stand-in, but its copies must follow
 * too. The running library need not be that of our header, and Intel's keeps the old rule. */
static void learn_who_is_followed(void)
{
    int version = 0;
    int subversion = 0;
    PMPI_Get_version(&version, &subversion);
    others_follow_world = strcmp(PAK_MPI_FAMILY, "MPICH") == 0 || PAK_MPI_NAMED(PAK_MPICH_FAMILY);
    others_follow_self = 10 * version + subversion >= 41 && !PAK_MPI_NAMED(PAK_INTEL_MPI);
}

static void on_default_error(MPI_Comm *comm, int *code, ...)
{
    if (pak_ignores_mpi_errors)
        return;
    int const error = *code;
    if (PAK_GET(model_has_set_self) && others_follow_self)
        PMPI_Comm_call_errhandler(MPI_COMM_SELF, *code);
    else if (PAK_GET(model_has_set_world))
        PMPI_Comm_call_errhandler(MPI_COMM_WORLD, *code);
    else
        on_comm_error(comm, code);
    pak_defer_error(error, PAK_ERROR_IS_RETURNED); /* After any handler, MPICH 5 claims success. */
}
#else
#define learn_who_is_followed()
#define on_default_error NULL
#endif

static void watch_comm(MPI_Comm comm)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (comm == MPI_COMM_NULL || (others_follow_world && comm != MPI_COMM_WORLD) ||
        PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS)
        return;
    if (handler == MPI_ERRORS_ARE_FATAL)
        PMPI_Comm_set_errhandler(comm, default_stand_in);
    PMPI_Errhandler_free(&handler);
}

void pak_fatal_errors_start(void)
{
    learn_who_is_followed();
    has_stand_ins =
        PMPI_Comm_create_errhandler(others_follow_world ? on_default_error : on_comm_error,
                                    &default_stand_in) == MPI_SUCCESS &&
        PMPI_Comm_create_errhandler(on_comm_error, &stand_ins[PAK_OBJECT_COMM]) == MPI_SUCCESS &&
        PMPI_Win_create_errhandler(on_win_error, &stand_ins[PAK_OBJECT_WINDOW]) == MPI_SUCCESS &&
        PMPI_File_create_errhandler(on_file_error, &stand_ins[PAK_OBJECT_FILE]) == MPI_SUCCESS &&
        PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &unwatched) == MPI_SUCCESS;
    if (!has_stand_ins)
        return;
    is_passing_on = true;
    PMPI_Comm_set_errhandler(unwatched, MPI_ERRORS_ARE_FATAL);
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    watch_comm(parent);
    watch_comm(MPI_COMM_WORLD);
    watch_comm(MPI_COMM_SELF);
    is_passing_on = false;
}

void pak_fatal_errors_stop(void)
{
    if (!has_stand_ins)
        return;
    has_stand_ins = false;
    PMPI_Comm_free(&unwatched);
    PMPI_Errhandler_free(&default_stand_in);
    for (size_t i = 0; i < PAK_COUNT_OF(stand_ins); i++)
        PMPI_Errhandler_free(&stand_ins[i]);
}

void pak_fatal_errors_watch_window(MPI_Win window)
{
    if (has_stand_ins && !others_follow_world)
        PMPI_Win_set_errhandler(window, stand_ins[PAK_OBJECT_WINDOW]);
}

int pak_handle_set_error_handler(struct pak_traced_call *traced)
{
    if (!has_stand_ins || is_passing_on)
        return pak_call_next(traced);
    void **const handler = &traced->call->arguments[1];
    if (PAK_AS_HANDLE(MPI_Errhandler, *handler) == MPI_ERRORS_ARE_FATAL)
        *handler = PAK_AS_HANDLE(void *, stand_ins[traced->function->object]);
    int const result = pak_call_next(traced);
    if (result == MPI_SUCCESS && traced->function->object == PAK_OBJECT_COMM) {
        MPI_Comm comm = PAK_AS_HANDLE(MPI_Comm, pak_argument(traced, 1));
        if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF)
            atomic_store(comm == MPI_COMM_WORLD ? &model_has_set_world : &model_has_set_self, true);
    }
    return result;
}

int pak_handle_get_error_handler(struct pak_traced_call *traced)
{
    int const result = pak_call_next(traced);
    MPI_Errhandler *const handler = pak_argument(traced, 2);
    if (result == MPI_SUCCESS && has_stand_ins && !is_passing_on &&
        (*handler == stand_ins[traced->function->object] || *handler == default_stand_in)) {
        PMPI_Errhandler_free(handler);
        PMPI_Comm_get_errhandler(unwatched, handler);
    }
    return result;
}
