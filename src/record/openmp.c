/* LLVM's runtime, which is also Intel's, adopts any thread that asks for its level: it allocates
 * for it, and may bind it to a core. So only threads that are known to be its own may ask. */
#include "record/openmp.h"

#include "base/compiler.h"

#include <link.h>
#include <unwind.h>

/* The references are weak, so that the program alone decides whether there is a runtime. */
int omp_get_level(void) __attribute__((weak));
int omp_get_thread_num(void) __attribute__((weak));
int omp_get_ancestor_thread_num(int level) __attribute__((weak));
int llvm_thread_count(void *location) __asm__("__kmpc_global_num_threads") __attribute__((weak));

enum { MOST_FRAMES = 128 };

static PAK_THREAD_LOCAL bool is_known_to_runtime;
static PAK_THREAD_LOCAL bool has_searched;

bool pak_openmp_is_linked(void)
{
    return omp_get_level && omp_get_thread_num && omp_get_ancestor_thread_num;
}

struct search {
    uintptr_t code;
    uintptr_t code_size;
    int frames;
    bool is_found;
};

static int find_code(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *const search = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        ElfW(Phdr) const *const header = &object->dlpi_phdr[i];
        uintptr_t const begin = object->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_LOAD && (uintptr_t)llvm_thread_count - begin < header->p_memsz) {
            search->code = begin;
            search->code_size = header->p_memsz;
            return 1;
        }
    }
    return 0;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    struct search *const search = context;
    search->is_found = _Unwind_GetIP(frame) - search->code < search->code_size;
    return search->is_found || ++search->frames == MOST_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool is_called_by_runtime(void)
{
    struct search search = {0};
    dl_iterate_phdr(find_code, &search);
    _Unwind_Backtrace(visit_frame, &search);
    return search.is_found;
}

/* The first thread of a team has the number 0 as strangers do, so only its stack shows it. */
static PAK_NOINLINE bool belongs_to_runtime(bool is_main, bool may_search)
{
    if (!llvm_thread_count)
        return true;
    if (is_main)
        return llvm_thread_count(NULL) > 1;
    if (omp_get_thread_num() != 0)
        return true;
    if (has_searched && !may_search)
        return false;
    has_searched = true;
    return is_called_by_runtime();
}

int pak_openmp_level(bool is_main, bool may_search)
{
    if (PAK_UNLIKELY(!is_known_to_runtime))
        is_known_to_runtime = belongs_to_runtime(is_main, may_search);
    return is_known_to_runtime ? omp_get_level() : 0;
}

/* The commonest case has a cheaper call. */
int pak_openmp_number_at(int level, int own_level)
{
    return level == own_level ? omp_get_thread_num() : omp_get_ancestor_thread_num(level);
}
