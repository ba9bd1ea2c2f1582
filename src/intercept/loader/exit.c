/* _exit runs no exit handler, so a rank that leaves by it would look as if it had been killed. */
#include "intercept/loader/loader.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void (*next_exit)(int status);

/* A signal handler or a forked child could not safely look it up. */
__attribute__((constructor)) static void find_next_exit(void)
{
    void *const address = dlsym(RTLD_NEXT, "_exit");
    memcpy(&next_exit, &address, sizeof next_exit);
}

static _Noreturn void leave(int status)
{
    struct pak_mpi_call call = {.arguments = {&status}, .id = PAK_EXIT};
    if (pak_loader_has_libpak())
        PAK_ACQUIRE(pak_loader_handler)(&call);
    if (next_exit)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) void _exit(int status)
{
    leave(status);
}

__attribute__((visibility("default"))) void _Exit(int status)
{
    leave(status);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
