#include "intercept/mpi/attach.h"

#include "api/object.h"
#include "base/memory.h"

static bool refuse(struct pak_traced_call const *traced, int status)
{
    if (pak_tracer.pak)
        pak_refuse(pak_tracer.pak, status, "tracing", traced->function->name);
    return false;
}

bool pak_call_attach_site(struct pak_traced_call *traced)
{
    struct pak_mpi_totals *const totals = traced->totals;
    uintptr_t const address = (uintptr_t)traced->call->site;
    if (address - totals->code_begin >= totals->code_bytes)
        pak_note_call_site(totals, traced->call->site);
    traced->site = pak_site_table_find(&totals->sites, address, traced->call->id);
    if (!traced->site)
        traced->site = pak_site_table_add(&totals->sites, address, traced->call->id);
    return traced->site || refuse(traced, PAK_ERR_NO_MEMORY);
}

static struct pak_mpi_totals *new_totals(void)
{
    struct pak_mpi_totals *const totals = pak_allocate_zeroed(1, sizeof *totals);
    if (totals)
        totals->last_end = PAK_NO_PREVIOUS_CALL;
    return totals;
}

bool pak_call_attach_slowly(struct pak_traced_call *traced)
{
    int status = pak_recorder_attach(pak_tracer.recorder, &traced->thread);
    struct pak_thread *const thread = traced->thread;
    if (status == 0 && !PAK_GET(thread->mpi))
        PAK_PUBLISH(thread->mpi, new_totals());
    if (status == 0 && !(traced->totals = PAK_GET(thread->mpi)))
        status = PAK_ERR_NO_MEMORY;
    if (status == 0 && !thread->open.free)
        status = pak_open_events_grow(&thread->open);
    return status == 0 ? pak_call_attach_site(traced) : refuse(traced, status);
}
