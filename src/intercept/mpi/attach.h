/* Attaches a call to the calling thread's state, before any handler records it. */
#ifndef PAK_INTERCEPT_MPI_ATTACH_H
#define PAK_INTERCEPT_MPI_ATTACH_H

#include "intercept/mpi/call_sites.h"

PAK_COLD bool pak_call_attach_slowly(struct pak_traced_call *traced);

/* Adds the site to the thread's if it is new, and notes its binary. */
PAK_COLD bool pak_call_attach_site(struct pak_traced_call *traced);

/* Sets the call's thread, totals and site, and sees to a free slot for its event.
 * Returns false if nothing can be recorded. */
PAK_INLINE bool pak_call_attach(struct pak_traced_call *traced)
{
    traced->thread = pak_recorder_cached_thread(pak_tracer.recorder->serial);
    traced->totals = traced->thread ? PAK_GET(traced->thread->mpi) : NULL;
    if (PAK_UNLIKELY(!traced->totals || !traced->thread->open.free))
        return pak_call_attach_slowly(traced);
    traced->site = pak_site_table_find(&traced->totals->sites, (uintptr_t)traced->call->site,
                                       traced->call->id);
    return PAK_LIKELY(traced->site) || pak_call_attach_site(traced);
}

#endif
