/* The pak that the preload library makes, and that the model's first pak_new joins. It lasts
 * until the process exits, since a rank may still fail or hang after MPI_Finalize. */
#include "api/object.h"

#include "base/guard.h"
#include "base/log.h"
#include "output/files/launch.h"
#include "output/files/program_name.h"

#include <stdlib.h>

/* The preloaded pak, until it is joined or MPI ends. */
static _Atomic(struct pak *) joinable;

static struct pak *create(struct pak_settings const *own, struct pak_preload preload)
{
    char program[NAME_MAX + 1];
    pak_program_name(program);
    preload.component = own->component[0] ? own->component : program;
    struct pak *const pak = pak_create(MPI_COMM_WORLD, 0, &preload);
    if (pak && !pak->is_tracing) {
        pak_release(pak);
        return NULL;
    }
    if (pak)
        pak->is_named_by_user = own->component[0];
    return pak;
}

void pak_preloaded_log_once(struct pak *pak, char const *text)
{
    if (pak_run_directory_note(&pak->plan.directory, text))
        pak_log(-1, "%s", text);
}

/* The files are made this early so that they show who has arrived if MPI_Init hangs. */
struct pak *pak_preloaded_before_init(pak_ns_t began)
{
    struct pak_settings own;
    pak_settings_read(&own, false);
    if (!own.trace || pak_launch()->size == 1)
        return NULL;
    return create(
        &own, (struct pak_preload){.is_before_init = true, .is_quiet = own.sync, .began = began});
}

static void withdraw(struct pak *early)
{
    if (!early)
        return;
    if (early->output)
        pak_output_withdraw(early->output);
    pak_release(early);
}

static bool launcher_has_told_our_place(void)
{
    int rank = 0;
    int size = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    return size > 1 && rank == pak_launch()->rank && size == pak_launch()->size;
}

struct pak *pak_preloaded_after_init(struct pak *early, pak_ns_t began)
{
    struct pak_settings own;
    pak_settings_read(&own, false);
    bool const is_placed = launcher_has_told_our_place();
    struct pak *pak = early;
    if (own.trace && (own.sync || !is_placed)) {
        struct pak_run_directory const directory =
            early ? early->plan.directory : (struct pak_run_directory){0};
        withdraw(early);
        pak =
            create(&own, (struct pak_preload){.may_communicate = own.sync,
                                              .began = began,
                                              .directory = early && is_placed ? &directory : NULL});
    } else if (early) {
        pak_follow_init(early);
    }
    char const *const notice = getenv(PAK_NOTICE_VARIABLE);
    if (pak && notice)
        pak_preloaded_log_once(pak, notice);
    atomic_store(&joinable, pak);
    return pak;
}

struct pak *pak_preloaded_reserve(void)
{
    struct pak *const pak = atomic_load(&joinable);
    return pak_is_usable(pak) ? atomic_exchange(&joinable, NULL) : NULL;
}

void pak_preloaded_unreserve(struct pak *pak)
{
    if (pak)
        atomic_store(&joinable, pak);
}

void pak_preloaded_prepare_for_finalize(struct pak *pak)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    atomic_store(&joinable, NULL);
    if (pak->launch_group.comm != MPI_COMM_NULL)
        pak_report_on(pak, &pak->launch_group, stderr, NULL);
    pak_group_leave(&pak->launch_group);
    /* A rank that is killed while it waits for the others has then lost nothing. */
    pak_flush_trace(pak);
    pak_guard_leave(&guard);
}

void pak_preloaded_after_finalize(struct pak *pak)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    atomic_store(&pak->has_finalized, true);
    if (pak->output)
        pak_output_complete(pak->output);
    pak_guard_leave(&guard);
}

void pak_preloaded_abort(struct pak *pak, int code, char const *mpi_error)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak->output)
        pak_output_end(pak->output, (struct pak_end){.state = PAK_STATE_ABORTED,
                                                     .status = code < 0 ? code & 0xFF : code,
                                                     .mpi_error = mpi_error});
    pak_guard_leave(&guard);
}

void pak_preloaded_resume(struct pak *pak)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    if (pak->output)
        pak_output_resume(pak->output);
    pak_guard_leave(&guard);
}
