#include "intercept/loader/loader.h"

#include "base/log.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAK_LIBRARY_SONAME "libpak.so.0" /* it never changes, as the ABI is kept */

static pak_mpi_handler choose_handler;
static pak_coupler_handler choose_coupler_handler;

_Atomic(pak_mpi_handler *) pak_loader_handler = choose_handler;
_Atomic(pak_coupler_handler *) pak_loader_coupler_handler = choose_coupler_handler;

static pak_any_function *as_function(void *address)
{
    pak_any_function *function = NULL;
    memcpy(&function, &address, sizeof function);
    return function;
}

static char const *file_of(void const *address)
{
    Dl_info info;
    return address && dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

static char const *own_file(void)
{
    return file_of((void const *)&pak_loader_handler);
}

struct nth_object {
    int to_skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct nth_object *const nth = context;
    if (nth->to_skip-- > 0)
        return 0;
    (void)snprintf(nth->path, sizeof nth->path, "%s", object->dlpi_name);
    return 1;
}

/* An MPI that came by dlopen(RTLD_LOCAL), as under Python, is out of RTLD_NEXT's sight.
 * The handle that finds it stays open, so that what we found stays loaded. */
static void *find_in_any_object(char const *name)
{
    for (int index = 1;; index++) {
        struct nth_object nth = {.to_skip = index};
        if (!dl_iterate_phdr(copy_path, &nth))
            return NULL;
        void *const object = nth.path[0] ? dlopen(nth.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        void *const address = object ? dlsym(object, name) : NULL;
        if (address && strcmp(file_of(address), own_file()) != 0)
            return address;
        if (object)
            dlclose(object);
    }
}

static void *find(void *scope, char const *name)
{
    void *address = dlsym(scope, name);
    if (!address)
        address = find_in_any_object(name);
    dlerror(); /* the model must not see the errors of our tries */
    return address;
}

/* The program comes first, as it may have its own copy of a library's variable. */
void *pak_symbol_find(char const *symbol)
{
    return find(RTLD_DEFAULT, symbol);
}

pak_any_function *pak_symbol_resolve(struct pak_symbol *symbol)
{
    static atomic_flag has_logged = ATOMIC_FLAG_INIT;
    int const saved_errno = errno;
    pak_any_function *const next = as_function(find(RTLD_NEXT, symbol->text));
    if (!next && !atomic_flag_test_and_set(&has_logged))
        pak_log(-1,
                "%s was called, but no loaded library has it; link the program with that library",
                symbol->text);
    PAK_PUBLISH(symbol->next, next);
    errno = saved_errno;
    return next;
}

/* Of thousands of ranks with the same trouble, one for each host is enough to tell it. */
static bool is_first_on_host(void)
{
    static char const *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "SLURM_LOCALID"};
    for (size_t i = 0; i < PAK_COUNT_OF(variables); i++) {
        char const *const rank = getenv(variables[i]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

/* Returns NULL, with the cause in dlerror, if it cannot load the file of that name beside ours.
 * Ours may have been found by a link in another directory. */
static void *open_beside(char const *name)
{
    char const *const own = own_file();
    char resolved[PATH_MAX];
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s%s", (int)(basename(own) - own), own, name);
    if (access(path, F_OK) != 0 && realpath(own, resolved))
        (void)snprintf(path, sizeof path, "%.*s%s", (int)(basename(resolved) - resolved), resolved,
                       name);
    return dlopen(path, RTLD_NOW);
}

/* MPICH, Intel MPI, Cray's and MVAPICH share an ABI, but not a soname. The ABI's number is 12, and
 * its header makes this function part of it. */
static bool has_mpich_abi(char const *file)
{
    void *const library =
        strstr(basename(file), ".so.12") ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library && strcmp(file_of(dlsym(library, "MPIR_Dup_fn")), file) == 0;
}

/* libpak then takes MPI's functions from the program's library. An empty one with the soname that
 * libpak asks for keeps a second MPI out of the process, where it would set signal handlers. */
static bool stand_in_for_our_mpi(char const *file)
{
    return dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) && open_beside(PACKAGE "/no_mpi.so");
}

/* Both MPIs may be loaded, so it goes by who answers a call that no other tool would wrap. */
static bool has_usable_mpi(void)
{
    char const *const function = "PMPI_Get_version";
    void *const theirs = find(RTLD_NEXT, function);
    void *const ours = PAK_MPI_SONAME[0] ? dlopen(PAK_MPI_SONAME, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!PAK_MPI_SONAME[0] || (ours && dlsym(ours, function) == theirs) ||
        (PAK_HAS_MPICH_ABI && has_mpich_abi(file_of(theirs)) &&
         stand_in_for_our_mpi(file_of(theirs))))
        return true;
    if (is_first_on_host())
        pak_log(-1,
                "%s uses the MPI in %s, but this pak was built for " PAK_MPI_SONAME
                ", which has another ABI; it runs untraced. Build pak with that MPI: configure "
                "MPICC=...",
                program_invocation_short_name, file_of(theirs));
    return false;
}

/* This prefers a libpak that the program has loaded, so that both record into one trace. */
static void *open_libpak(void)
{
    void *const library = dlopen(PAK_LIBRARY_SONAME, RTLD_NOW | RTLD_NOLOAD);
    return library ? library : open_beside(PAK_LIBRARY_SONAME);
}

static pak_mpi_handler *mpi_handler_of(void *libpak)
{
    pak_mpi_handler *(*const get_handler)(char const *, int) =
        (pak_mpi_handler * (*)(char const *, int))
            as_function(libpak ? dlsym(libpak, "pak_private_mpi_handler") : NULL);
    char const *const error = get_handler ? NULL : dlerror();
    pak_mpi_handler *const handler =
        get_handler ? get_handler(PACKAGE_VERSION, PAK_MPI_FUNCTION_COUNT) : NULL;
    if (error && strstr(error, "static TLS"))
        pak_log(-1,
                "cannot use " PAK_LIBRARY_SONAME
                ": %s; the program runs untraced. Put that file in "
                "LD_PRELOAD, or set GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384",
                error);
    else if (!handler)
        pak_log(-1,
                "cannot use " PAK_LIBRARY_SONAME ": %s; the program runs untraced. Keep it "
                "beside %s, from the same build",
                error ? error : "it is of another release", own_file());
    return handler;
}

static int pass_through(struct pak_mpi_call *call)
{
    return pak_mpi_call_next(call);
}

static void *pass_coupler_through(struct pak_coupler_entry *entry, pak_coupler_routine *next,
                                  void *const *arguments, void const *site)
{
    (void)entry, (void)site;
    return pak_coupler_pass_on(next, arguments);
}

static void choose_handlers(void)
{
    int const saved_errno = errno;
    bool const is_usable = has_usable_mpi();
    void *const libpak = is_usable ? open_libpak() : NULL;
    pak_mpi_handler *const handler = is_usable ? mpi_handler_of(libpak) : NULL;
    pak_coupler_handler *const coupler_handler = (pak_coupler_handler *)as_function(
        handler ? dlsym(libpak, "pak_private_coupler_handler") : NULL);
    dlerror();
    PAK_PUBLISH(pak_loader_handler, handler ? handler : pass_through);
    PAK_PUBLISH(pak_loader_coupler_handler,
                coupler_handler ? coupler_handler : pass_coupler_through);
    errno = saved_errno;
}

static void choose_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_handlers);
}

static int choose_handler(struct pak_mpi_call *call)
{
    choose_once();
    return PAK_ACQUIRE(pak_loader_handler)(call);
}

static void *choose_coupler_handler(struct pak_coupler_entry *entry, pak_coupler_routine *next,
                                    void *const *arguments, void const *site)
{
    choose_once();
    return PAK_ACQUIRE(pak_loader_coupler_handler)(entry, next, arguments, site);
}

bool pak_loader_has_libpak(void)
{
    pak_mpi_handler *const handler = PAK_ACQUIRE(pak_loader_handler);
    return handler != choose_handler && handler != pass_through;
}
