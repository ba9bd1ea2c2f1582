#include "intercept/mpi/fatal_errors.h"

#include "api/object.h"
#include "base/guard.h"

#include <stdarg.h>

/* The other ranks get at most this long to write where they are. */
#define LONGEST_DELAY (2 * PAK_SECOND)

static MPI_Errhandler stand_ins[PAK_OBJECT_FILE + 1];
static MPI_Errhandler default_stand_in; /* for a communicator whose handler the model has not set */
static bool has_stand_ins;

/* It keeps MPI's own handler, of which only a query gives a reference that the model may free. */
static MPI_Comm unwatched;

static PAK_THREAD_LOCAL bool is_passing_on;
PAK_THREAD_LOCAL bool pak_ignores_mpi_errors;

static char const *name_of(int error_class)
{
    /* clang-format off */
#define C(name) {MPI_ERR_##name, "MPI_ERR_" #name},
    static struct {
        int number;
        char const *name;
    } const classes[] = {
        C(BUFFER) C(COUNT) C(TYPE) C(TAG) C(COMM) C(RANK) C(REQUEST) C(ROOT) C(GROUP) C(OP)
        C(TOPOLOGY) C(DIMS) C(ARG) C(TRUNCATE) C(OTHER) C(INTERN) C(IN_STATUS) C(PENDING) C(KEYVAL)
        C(NO_MEM) C(BASE) C(INFO_KEY) C(INFO_VALUE) C(INFO_NOKEY) C(INFO) C(SPAWN) C(PORT)
        C(SERVICE) C(NAME) C(WIN) C(SIZE) C(DISP) C(LOCKTYPE) C(ASSERT) C(RMA_CONFLICT) C(RMA_SYNC)
        C(RMA_RANGE) C(RMA_ATTACH) C(RMA_SHARED) C(RMA_FLAVOR) C(FILE) C(NOT_SAME) C(AMODE)
        C(UNSUPPORTED_DATAREP) C(UNSUPPORTED_OPERATION) C(NO_SUCH_FILE) C(FILE_EXISTS) C(BAD_FILE)
        C(ACCESS) C(NO_SPACE) C(QUOTA) C(READ_ONLY) C(FILE_IN_USE) C(DUP_DATAREP) C(CONVERSION) C(IO)
#ifdef MPI_ERR_PROC_ABORTED
        C(PROC_ABORTED)
#endif
#ifdef MPI_ERR_PROC_FAILED
        C(PROC_FAILED)
#endif
    };
    /* clang-format on */
    for (size_t i = 0; i < PAK_COUNT_OF(classes); i++)
        if (classes[i].number == error_class)
            return classes[i].name;
    return "MPI_ERR_UNKNOWN";
}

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
    pak_preloaded_abort(pak, error_class, name_of(error_class));
    struct pak_output_options const *const options = &pak->plan.options;
    pak_ns_t const delay = options->interval + 100 * PAK_MILLISECOND;
    if (options->write_mode != PAK_MODE_AT_FINALIZE && is_in_collective())
        pak_ns_sleep(delay < LONGEST_DELAY ? delay : LONGEST_DELAY);
}

#ifdef OPEN_MPI
/* Open MPI gives a handler the name of the call, and prints it only if its own handler has it. */
#define DECLARE_OWN_HANDLER(Kind, kind)                                                            \
    __attribute__((weak, visibility("default"))) void ompi_mpi_errors_are_fatal_##kind##_handler(  \
        MPI_##Kind *object, int *code, ...);
#define CALL_OWN_HANDLER(kind)                                                                     \
    va_list more;                                                                                  \
    va_start(more, code);                                                                          \
    char const *const call = va_arg(more, char const *);                                           \
    va_end(more);                                                                                  \
    if (ompi_mpi_errors_are_fatal_##kind##_handler)                                                \
        ompi_mpi_errors_are_fatal_##kind##_handler(object, code, call, NULL);
#else
#define DECLARE_OWN_HANDLER(Kind, kind)
#define CALL_OWN_HANDLER(kind)
#endif

#define DEFINE_STAND_IN(Kind, kind)                                                                \
    DECLARE_OWN_HANDLER(Kind, kind)                                                                \
    static void on_##kind##_error(MPI_##Kind *object, int *code, ...)                              \
    {                                                                                              \
        if (pak_ignores_mpi_errors)                                                                \
            return;                                                                                \
        record(*code);                                                                             \
        CALL_OWN_HANDLER(kind)                                                                     \
        PMPI_##Kind##_set_errhandler(*object, MPI_ERRORS_ARE_FATAL);                               \
        PMPI_##Kind##_call_errhandler(*object, *code);                                             \
        PMPI_Abort(MPI_COMM_WORLD, *code);                                                         \
    }

DEFINE_STAND_IN(Comm, comm)
DEFINE_STAND_IN(Win, win)
DEFINE_STAND_IN(File, file)

static bool has_handler(MPI_Comm comm, MPI_Errhandler expected)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (comm == MPI_COMM_NULL || PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS)
        return false;
    bool const is_equal = handler == expected;
    PMPI_Errhandler_free(&handler);
    return is_equal;
}

#ifdef MPICH_NUMVERSION
/* In the MPICH family an object whose handler was never set follows MPI_COMM_WORLD's, and from
 * version 4.2 on rather MPI_COMM_SELF's. So a new window needs no stand-in. */
enum { WINDOWS_FOLLOW = true };

static void on_default_error(MPI_Comm *comm, int *code, ...)
{
    if (MPICH_NUMVERSION >= 40200000 && !has_handler(MPI_COMM_SELF, default_stand_in))
        PMPI_Comm_call_errhandler(MPI_COMM_SELF, *code);
    else if (!has_handler(MPI_COMM_WORLD, default_stand_in))
        PMPI_Comm_call_errhandler(MPI_COMM_WORLD, *code);
    else
        on_comm_error(comm, code);
}
#else
enum { WINDOWS_FOLLOW = false };
#define on_default_error on_comm_error
#endif

static void watch_comm(MPI_Comm comm)
{
    if (has_handler(comm, MPI_ERRORS_ARE_FATAL))
        PMPI_Comm_set_errhandler(comm, default_stand_in);
}

void pak_fatal_errors_start(void)
{
    has_stand_ins =
        PMPI_Comm_create_errhandler(on_default_error, &default_stand_in) == MPI_SUCCESS &&
        PMPI_Comm_create_errhandler(on_comm_error, &stand_ins[PAK_OBJECT_COMM]) == MPI_SUCCESS &&
        PMPI_Win_create_errhandler(on_win_error, &stand_ins[PAK_OBJECT_WINDOW]) == MPI_SUCCESS &&
        PMPI_File_create_errhandler(on_file_error, &stand_ins[PAK_OBJECT_FILE]) == MPI_SUCCESS &&
        PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &unwatched) == MPI_SUCCESS;
    if (!has_stand_ins)
        return;
    is_passing_on = true;
    PMPI_Comm_set_errhandler(unwatched, MPI_ERRORS_ARE_FATAL);
    is_passing_on = false;
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    watch_comm(parent);
    watch_comm(MPI_COMM_WORLD);
    watch_comm(MPI_COMM_SELF);
}

void pak_fatal_errors_stop(void)
{
    if (!has_stand_ins)
        return;
    has_stand_ins = false;
    PMPI_Comm_free(&unwatched);
    PMPI_Errhandler_free(&(MPI_Errhandler){default_stand_in}); /* MPI may still call it */
    for (size_t i = 0; i < PAK_COUNT_OF(stand_ins); i++)
        PMPI_Errhandler_free(&stand_ins[i]);
}

void pak_fatal_errors_watch_window(MPI_Win window)
{
    if (has_stand_ins && !WINDOWS_FOLLOW)
        PMPI_Win_set_errhandler(window, stand_ins[PAK_OBJECT_WINDOW]);
}

int pak_handle_set_error_handler(struct pak_traced_call *traced)
{
    void **const handler = &traced->call->arguments[1];
    if (has_stand_ins && !is_passing_on &&
        PAK_AS_HANDLE(MPI_Errhandler, *handler) == MPI_ERRORS_ARE_FATAL)
        *handler = PAK_AS_HANDLE(void *, stand_ins[traced->function->object]);
    return pak_mpi_call_next(traced->call);
}

int pak_handle_get_error_handler(struct pak_traced_call *traced)
{
    int const result = pak_mpi_call_next(traced->call);
    MPI_Errhandler *const handler = pak_argument(traced, 2);
    if (result == MPI_SUCCESS && has_stand_ins &&
        (*handler == stand_ins[traced->function->object] || *handler == default_stand_in)) {
        PMPI_Errhandler_free(handler);
        PMPI_Comm_get_errhandler(unwatched, handler);
    }
    return result;
}
