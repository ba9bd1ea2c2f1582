/* Attaches a call to the calling thread's state, before any handler records it. */
#ifndef PAK_INTERCEPT_MPI_ATTACH_H
#define PAK_INTERCEPT_MPI_ATTACH_H

#include "intercept/mpi/call_sites.h"

PAK_COLD bool pak_call_attach_slowly(struct pak_traced_call *traced);

/* Sets the call's thread and totals, sees to a free slot for its event, and notes its binary.
 * Returns false if nothing can be recorded. */
PAK_INLINE bool pak_call_attach(struct pak_traced_call *traced)
{
    traced->thread = pak_recorder_cached_thread(pak_tracer.recorder->serial);
    traced->totals = traced->thread ? PAK_GET(traced->thread->mpi) : NULL;
    if (PAK_UNLIKELY(!traced->totals || !traced->thread->open.free) &&
        !pak_call_attach_slowly(traced))
        return false;
    struct pak_mpi_totals *const totals = traced->totals;
    if (PAK_UNLIKELY((uintptr_t)traced->call->site - totals->code_begin >= totals->code_bytes))
        pak_note_call_site(totals, traced->call->site);
    return true;
}

#endif
