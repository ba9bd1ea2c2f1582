#include "intercept/mpi/requests.h"

#include "intercept/mpi/blocking.h"
#include "intercept/mpi/fatal_errors.h"
#include "intercept/mpi/pending.h"

_Static_assert(offsetof(struct pak_request, handle) == 0, "the pool needs the handle first");
static struct pak_handle_pool pool;

/* A request that another thread waits for is out of the table, so MPI_Cancel cannot mark it.
 * After any MPI_Cancel, each status is therefore asked whether its request was cancelled. */
static atomic_bool has_cancelled;

/* The last handles that were freed while they were active. The tracer's lock covers them. */
static uintptr_t freed[64];
static size_t freed_count;

/* MPI may let the second waiter return at once, and leave the first waiting for ever. */
static void tell_waiter(int32_t number)
{
    PAK_FOR_EACH_THREAD (thread, pak_tracer.recorder) {
        struct pak_mpi_totals *const totals = PAK_ACQUIRE(thread->mpi);
        if (totals && (int32_t)PAK_GET(thread->number) == number)
            PAK_SET(totals->misuse, PAK_SHARED_REQUEST);
    }
}

enum pak_misuse pak_request_misuse(MPI_Request handle)
{
    struct pak_open_events *const pending = &pak_tracer.record->requests;
    enum pak_misuse misuse = PAK_MISUSE_NONE;
    pak_tracer_lock();
    for (size_t i = 0; i < freed_count && i < PAK_COUNT_OF(freed); i++)
        if (freed[i] == PAK_KEY_OF(handle))
            misuse = PAK_FREED_REQUEST;
    for (uint32_t i = 0; pak_tracer.is_threaded && i < PAK_GET(pending->slot_count); i++) {
        struct pak_open_event *const slot = pak_open_events_slot(pending, i);
        if (PAK_GET(slot->stamp) != 0 && slot->request == PAK_KEY_OF(handle)) {
            misuse = PAK_SHARED_REQUEST;
            tell_waiter(slot->event.mpi.awaited_by);
        }
    }
    pak_tracer_unlock();
    return misuse;
}

static void note_freed(struct pak_request const *request)
{
    pak_tracer_lock();
    freed[freed_count++ % PAK_COUNT_OF(freed)] = request->handle.key;
    pak_tracer_unlock();
}

static struct pak_request *new_request(MPI_Request handle)
{
    struct pak_request *const request = pak_handle_pool_get(&pool, sizeof *request);
    if (request)
        *request = (struct pak_request){.handle = {PAK_KEY_OF(handle), PAK_OBJECT_REQUEST, NULL}};
    return request;
}

void pak_requests_stop(void)
{
    pak_handle_pool_free(&pool);
}

static void put(struct pak_request *request)
{
    pak_tracer_lock();
    pak_handle_put(&request->handle);
    pak_tracer_unlock();
}

static struct pak_request *take(MPI_Request handle)
{
    pak_tracer_lock();
    struct pak_request *const request =
        pak_request_of(pak_handle_take(PAK_OBJECT_REQUEST, PAK_KEY_OF(handle)));
    pak_tracer_unlock();
    return request;
}

static bool was_cancelled(struct pak_request const *request, MPI_Status const *status)
{
    int is_cancelled = request->is_cancelled;
    if (PAK_UNLIKELY(PAK_GET(has_cancelled)) && status &&
        request->operation.details.role != PAK_ROLE_ICOLLECTIVE)
        PMPI_Test_cancelled(status, &is_cancelled);
    return is_cancelled;
}

/* The bytes belong to the site that started the request, which this thread may not have yet. */
static void push_row(struct pak_traced_call const *traced, struct pak_request const *request,
                     struct pak_event_core const *core, struct pak_mpi_details const *details)
{
    struct pak_site_table *const sites = &traced->totals->sites;
    struct pak_site_totals *site = pak_site_table_find(sites, details->site, request->started_by);
    if (PAK_UNLIKELY(!site))
        site = pak_site_table_add(sites, details->site, request->started_by);
    if (PAK_LIKELY(site && request->started_by == request->function)) {
        pak_tracer_push(traced, &site->bytes, core, details);
        return;
    }
    if (site)
        PAK_ADD(site->restarted_bytes, pak_bytes_moved(details));
    pak_tracer_push(traced, &sites->functions[request->function].restarted_bytes, core, details);
}

static bool complete_half(struct pak_traced_call const *traced, struct pak_request *request,
                          MPI_Status const *status, pak_ticks_t now)
{
    request->is_untracked = false;
    if (!request->pending)
        return true;
    struct pak_event const *const event = &request->pending->event;
    struct pak_operation outcome = {.comm = request->operation.comm, .details = event->mpi};
    bool const is_cancelled = was_cancelled(request, status);
    if (status && !is_cancelled && outcome.details.role == PAK_ROLE_IRECV && !request->lacks_status)
        pak_operation_resolve(&outcome, status);
    bool const is_truncated =
        request->buffer_bytes >= 0 && outcome.details.bytes > request->buffer_bytes;
    if (PAK_UNLIKELY(is_cancelled || is_truncated)) {
        outcome.details.role = PAK_ROLE_NONE;
        outcome.details.bytes = PAK_NOT_GIVEN;
    }
    outcome.details.later = !status ? 0 : now > event->core.end ? now : event->core.end;
    outcome.details.awaited_by = status ? (int32_t)PAK_GET(traced->thread->number) : PAK_NOT_GIVEN;
    push_row(traced, request, &event->core, &outcome.details);
    pak_pending_close(request->pending);
    request->pending = NULL;
    request->is_cancelled = false;
    return !is_truncated;
}

bool pak_request_complete(struct pak_traced_call const *traced, struct pak_request *request,
                          MPI_Status const *status, pak_ticks_t now)
{
    if (PAK_UNLIKELY(request->sending_half))
        complete_half(traced, request->sending_half, status, now);
    return complete_half(traced, request, status, now);
}

void pak_request_dispose(struct pak_traced_call const *traced, struct pak_request *request)
{
    pak_request_complete(traced, request, NULL, 0);
    for (struct pak_request *next = NULL; request; request = next) {
        next = request->sending_half;
        (request->owns_comm ? pak_comm_mark_freed : pak_comm_release)(request->operation.comm);
        pak_handle_pool_put_back(&pool, &request->handle);
    }
}

static void make_nonblocking(struct pak_mpi_details *details)
{
    if (details->role != PAK_ROLE_NONE)
        details->role += PAK_ROLE_ISEND - PAK_ROLE_SEND;
}

static struct pak_request *request_made_by(struct pak_traced_call const *traced, int result,
                                           struct pak_operation const *operation)
{
    MPI_Request const *const handle = pak_argument(traced, traced->function->request);
    struct pak_request *const request = result == MPI_SUCCESS ? new_request(*handle) : NULL;
    if (request) {
        request->operation = *operation;
        pak_comm_hold(operation->comm);
        request->function = traced->call->id;
        request->made_at = handle;
        request->buffer_bytes =
            traced->function->role == PAK_ROLE_RECV && operation->details.role == PAK_ROLE_IRECV
                ? pak_operation_bytes(traced, operation)
                : PAK_NOT_GIVEN;
    }
    return request;
}

/* With nothing to wait for, or no room to do so, the row is written at once. */
static void activate(struct pak_traced_call const *traced, struct pak_request *request,
                     struct pak_event const *event)
{
    if (!request) {
        pak_tracer_push(traced, &traced->site->bytes, &event->core, &event->mpi);
        return;
    }
    bool const has_work = event->mpi.role != PAK_ROLE_NONE;
    request->started_by = traced->call->id;
    request->pending = has_work ? pak_pending_open(event, request->handle.key) : NULL;
    request->is_untracked = has_work && !request->pending;
    if (!request->pending)
        push_row(traced, request, &event->core, &event->mpi);
}

/* The call's row is the sending half, and a MESSAGE row the receiving one. Returns the half that
 * stands for the request. */
static PAK_COLD struct pak_request *add_receiving_half(struct pak_traced_call const *traced,
                                                       struct pak_request *send,
                                                       struct pak_event_core const *call)
{
    struct pak_operation const operation = pak_operation_receiving_half(traced, &send->operation);
    struct pak_request *const receive = operation.details.role != PAK_ROLE_NONE
                                            ? request_made_by(traced, MPI_SUCCESS, &operation)
                                            : NULL;
    if (!receive)
        return send;
    struct pak_event message;
    pak_describe_message(traced, &message, traced->call->id, &operation.details, call->start);
    message.core.end = call->end;
    activate(traced, receive, &message);
    receive->sending_half = send;
#ifndef OPEN_MPI
    receive->lacks_status = true; /* MPICH's holds what an earlier request left there. */
#endif
    return receive;
}

int pak_handle_nonblocking(struct pak_traced_call *traced)
{
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);
    /* Should the call itself hang, it blocks on the operation. */
    struct pak_open_event *const slot = pak_call_begin(traced, &operation.details);
    int const result = pak_call_next(traced);
    struct pak_event event = {.core = slot->event.core};
    event.core.end = pak_time_after(event.core.start);

    pak_operation_conclude(traced, &operation, result, NULL);
    make_nonblocking(&operation.details);
    event.mpi = operation.details;
    struct pak_request *request = request_made_by(traced, result, &operation);
    activate(traced, request, &event);
    if (PAK_UNLIKELY(traced->function->source) && request)
        request = add_receiving_half(traced, request, &event.core);
    if (request)
        put(request);
    pak_operation_release(&operation);
    pak_call_count(traced, event.core.start, event.core.end);
    pak_open_events_release(&traced->thread->open, slot);
    pak_thread_notify(traced->thread);
    return result;
}

static void give_series(struct pak_traced_call const *traced, struct pak_request *request)
{
    struct pak_operation *const operation = &request->operation;
    struct pak_comm *const series =
        pak_comm_new_series(traced, operation->comm, operation->details.seq);
    pak_comm_release(operation->comm);
    operation->comm = series;
    operation->details.comm = series ? series->id : PAK_NOT_GIVEN;
    request->owns_comm = true;
}

/* Making a request moves no data. For a collective, all members must do so in the same order. */
int pak_handle_persistent(struct pak_traced_call *traced)
{
    struct pak_operation operation;
    pak_operation_describe(traced, &operation);
    struct pak_mpi_details no_transfer = operation.details;
    if (!traced->function->makes_series)
        no_transfer.role = PAK_ROLE_NONE;
    struct pak_open_event *const slot = pak_call_begin(traced, &no_transfer);
    int const result = pak_call_next(traced);
    pak_ticks_t const end = pak_time_after(slot->event.core.start);
    pak_operation_conclude(traced, &operation, result, NULL);
    no_transfer.seq = operation.details.seq;
    if (result != MPI_SUCCESS)
        no_transfer.role = PAK_ROLE_NONE;
    pak_call_end(traced, slot, &no_transfer, end);

    make_nonblocking(&operation.details);
    struct pak_request *const request = request_made_by(traced, result, &operation);
    if (request && traced->function->makes_series)
        give_series(traced, request);
    if (request)
        put(request);
    pak_operation_release(&operation);
    return result;
}

static void restart(struct pak_traced_call const *traced, MPI_Request before, MPI_Request after,
                    pak_ticks_t start)
{
    struct pak_request *const request = take(before);
    if (!request)
        return;
    pak_request_complete(traced, request, NULL, 0);
    struct pak_event event;
    struct pak_mpi_details *const details = &request->operation.details;
    details->site = (uintptr_t)traced->call->site;
    if (details->role == PAK_ROLE_ICOLLECTIVE)
        details->seq = pak_comm_begin_collective(
            request->operation.comm,
            (struct pak_recent_collective){pak_tracer.record->functions[request->function],
                                           details->peer, PAK_NOT_GIVEN});
    pak_describe_message(traced, &event, request->function, details, start);
    request->handle.key = PAK_KEY_OF(after);
    activate(traced, request, &event);
    put(request);
}

int pak_handle_start(struct pak_traced_call *traced)
{
    struct pak_mpi_function const *const function = traced->function;
    struct pak_mpi_details const details = pak_details_of(traced);
    MPI_Request const *const handles = pak_argument(traced, function->request);
    int const given = function->requests ? pak_int_argument(traced, function->requests) : 1;
    size_t const count = handles && given > 0 ? (size_t)given : 0;

    /* Open MPI replaces a request whose last buffered send is still under way. */
    MPI_Request *const before = pak_scratch(traced, count * sizeof(MPI_Request));
    if (before && count > 0)
        memcpy(before, handles, count * sizeof(MPI_Request));

    struct pak_open_event *const slot = pak_call_begin(traced, &details);
    int const result = pak_call_next(traced);
    pak_ticks_t const end = pak_time_after(slot->event.core.start);
    for (size_t i = 0; result == MPI_SUCCESS && i < count; i++)
        restart(traced, before ? before[i] : handles[i], handles[i], slot->event.core.start);
    pak_call_end(traced, slot, &details, end);
    return result;
}

int pak_handle_cancel(struct pak_traced_call *traced)
{
    atomic_store(&has_cancelled, true);
    MPI_Request const *const handle = pak_argument(traced, traced->function->request);
    pak_tracer_lock();
    struct pak_request *const request =
        handle ? pak_request_of(pak_handle_find(PAK_OBJECT_REQUEST, PAK_KEY_OF(*handle))) : NULL;
    if (request && request->pending)
        request->is_cancelled = true;
    pak_tracer_unlock();
    return pak_handle_blocking(traced);
}

/* Of requests that share a handle, this prefers the one that was made at this address. */
static struct pak_request *take_by_address(MPI_Request const *address)
{
    pak_tracer_lock();
    struct pak_handle **link = pak_handle_link(PAK_OBJECT_REQUEST, PAK_KEY_OF(*address));
    for (struct pak_handle **other = link; *other; other = &(*other)->next)
        if ((*other)->kind == PAK_OBJECT_REQUEST && (*other)->key == PAK_KEY_OF(*address) &&
            pak_request_of(*other)->made_at == address)
            link = other;
    struct pak_request *const request = pak_request_of(*link);
    if (request)
        *link = request->handle.next;
    pak_tracer_unlock();
    return request;
}

int pak_handle_request_free(struct pak_traced_call *traced)
{
    MPI_Request const *const handle = pak_argument(traced, traced->function->request);
    struct pak_request *const request = handle ? take_by_address(handle) : NULL;
    int const result = pak_handle_blocking(traced);
    if (request && request->pending && result == MPI_SUCCESS)
        note_freed(request);
    if (request && result == MPI_SUCCESS)
        pak_request_dispose(traced, request);
    else if (request)
        put(request);
    pak_thread_notify(traced->thread);
    return result;
}
