/* These run no exit handler, so a rank that leaves by one would look as if it had been killed. */
#include "intercept/loader/loader.h"
#include "intercept/loader/words.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef void exit_function(int status);

static exit_function *next_exit;
static exit_function *next_quick_exit;

/* A signal handler or a forked child could not safely look them up. */
__attribute__((constructor)) static void find_next_exits(void)
{
    void *const addresses[] = {dlsym(RTLD_NEXT, "_exit"), dlsym(RTLD_NEXT, "quick_exit")};
    memcpy(&next_exit, &addresses[0], sizeof next_exit);
    memcpy(&next_quick_exit, &addresses[1], sizeof next_quick_exit);
}

static _Noreturn void leave(exit_function *next, int status)
{
    struct pak_mpi_call call = {.arguments = {&status}, .id = PAK_EXIT};
    if (pak_loader_has_libpak())
        PAK_ACQUIRE(pak_loader_handler)(&call);
    if (next)
        next(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
EXPORT void _exit(int status)
{
    leave(next_exit, status);
}

EXPORT void _Exit(int status)
{
    leave(next_exit, status);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

EXPORT void quick_exit(int status)
{
    leave(next_quick_exit, status);
}
