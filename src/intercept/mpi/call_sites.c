#include "intercept/mpi/call_sites.h"

#include "api/object.h"
#include "base/guard.h"
#include "base/memory.h"
#include "observe/binaries.h"

#include <limits.h>
#include <link.h>

enum { MAX_MODULES = 256 };

struct search {
    uintptr_t site;
    struct pak_module *found;
};

static atomic_int module_count;

static struct pak_module *describe(struct dl_phdr_info const *object, ElfW(Phdr) const *code)
{
    char absolute[PATH_MAX];
    char const *const name = object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe";
    char const *const path = realpath(name, absolute) ? absolute : name;
    size_t const length = strnlen(path, PAK_MAX_NAME_BYTES);
    struct pak_module *const module = pak_allocate_zeroed(1, sizeof *module + length + 1);
    if (!module)
        return NULL;
    memcpy(module->path, path, length);
    module->base = object->dlpi_addr;
    module->begin = object->dlpi_addr + code->p_vaddr;
    module->end = module->begin + code->p_memsz;
    for (ElfW(Phdr) const *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            pak_find_build_id(module->build_id,
                              PAK_AS_HANDLE(char const *, module->base + segment->p_vaddr),
                              segment->p_memsz);
    return module;
}

static int look_in(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *const search = context;
    for (ElfW(Phdr) const *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type == PT_LOAD &&
            search->site - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            search->found = describe(object, segment);
            return 1;
        }
    }
    return 0;
}

static struct pak_module const *find_known(uintptr_t site)
{
    struct pak_module const *module = PAK_ACQUIRE(pak_tracer.record->newest_module);
    while (module && (site < module->begin || site >= module->end))
        module = module->older;
    return module;
}

/* Generated code is in no binary. Its page gets a nameless module, so that it is sought once. */
static PAK_COLD void add_module(uintptr_t site)
{
    int const saved_errno = errno;
    struct search search = {site, NULL};
    if (!dl_iterate_phdr(look_in, &search) &&
        (search.found = pak_allocate_zeroed(1, sizeof *search.found + 1))) {
        search.found->begin = site & ~(uintptr_t)0xFFF;
        search.found->end = search.found->begin + 0x1000;
    }
    pak_tracer_lock();
    bool const is_new = search.found && !find_known(site) && module_count < MAX_MODULES;
    if (is_new) {
        module_count++;
        search.found->older = PAK_GET(pak_tracer.record->newest_module);
        PAK_PUBLISH(pak_tracer.record->newest_module, search.found);
    }
    pak_tracer_unlock();
    if (!is_new)
        pak_free(search.found);
    errno = saved_errno;
}

/* YAC's Python module holds all of YAC. Some Pythons, such as Debian's, link a module so that its
 * calls of its own functions cannot be intercepted. */
void pak_point_out_unseen_coupler(void)
{
    struct pak *const pak = pak_tracer.pak;
    if (!pak || PAK_GET(pak->recorder->coupler))
        return;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    for (struct pak_module const *module = PAK_ACQUIRE(pak_tracer.record->newest_module); module;
         module = module->older)
        if (strstr(module->path, "/yac/_yac."))
            pak_preloaded_log_once(pak, "YAC's Python module calls YAC directly, so only its MPI "
                                        "calls are traced; for its puts and gets, build it with "
                                        "LIBS=\"$(pkg-config --libs pak_yac)\"");
    pak_guard_leave(&guard);
}

struct pak_module const *pak_note_binary(void const *site)
{
    struct pak_module const *const module = find_known((uintptr_t)site);
    if (PAK_LIKELY(module) || module_count >= MAX_MODULES)
        return module;
    add_module((uintptr_t)site);
    return find_known((uintptr_t)site);
}

void pak_note_call_site(struct pak_mpi_totals *totals, void const *site)
{
    int const known = module_count;
    struct pak_module const *const module = pak_note_binary(site);
    if (PAK_UNLIKELY(module_count > known))
        pak_point_out_unseen_coupler();
    if (module) {
        totals->code_begin = module->begin;
        totals->code_bytes = module->end - module->begin;
    }
}

bool pak_call_site_is_known(void const *site)
{
    return find_known((uintptr_t)site) != NULL;
}
