#include "intercept/mpi/attach.h"

#include "api/object.h"
#include "base/memory.h"

bool pak_call_attach_slowly(struct pak_traced_call *traced)
{
    int status = pak_recorder_attach(pak_tracer.recorder, &traced->thread);
    struct pak_thread *const thread = traced->thread;
    if (status == 0 && !PAK_GET(thread->mpi))
        PAK_PUBLISH(thread->mpi, pak_allocate_zeroed(1, sizeof(struct pak_mpi_totals)));
    if (status == 0 && !(traced->totals = PAK_GET(thread->mpi)))
        status = PAK_ERR_NO_MEMORY;
    if (status == 0 && !thread->open.free)
        status = pak_open_events_grow(&thread->open);
    if (status < 0 && pak_tracer.pak)
        pak_refuse(pak_tracer.pak, status, "tracing", traced->function->name);
    return status == 0;
}
