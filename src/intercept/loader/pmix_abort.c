/* After a fatal error, such as a truncated message, Open MPI has the launcher end the job and
 * leaves by _exit. That request is the one sign of the cause that the rank gives. */
#include "intercept/loader/loader.h"

enum { PMIX_ERROR = -1 };

__attribute__((visibility("default"))) int PMIx_Abort(void *status, void *message, void *processes,
                                                      void *count);

int PMIx_Abort(void *status, void *message, void *processes, void *count)
{
    static struct pak_symbol symbol = {.text = "PMIx_Abort"};
    struct pak_mpi_call call = {.arguments = {status, message, processes, count},
                                .next = (pak_mpi_entry *)pak_symbol_next(&symbol),
                                .id = PAK_PMIX_ABORT};
    if (!call.next)
        return PMIX_ERROR;
    return pak_loader_has_chosen() ? PAK_ACQUIRE(pak_loader_handler)(&call)
                                   : pak_mpi_call_next(&call);
}
