#include "intercept/mpi/waits.h"

#include "intercept/mpi/fatal_errors.h"
#include "intercept/mpi/model_handlers.h"
#include "intercept/mpi/polls.h"
#include "intercept/mpi/requests.h"

/* While it waits for all, a thread looks this often which of them are complete. */
enum { SPINS_PER_PEEK_AT_ALL = 256 };
#define TESTALL_PEEK_TICKS (UINT64_C(1) << 20)

enum { FEW_REQUESTS = 8 };

/* The requests of one call, out of the table while it lasts. */
struct batch {
    struct pak_traced_call const *traced;
    int count;
    MPI_Request const *handles;
    MPI_Request only_handle;
    struct pak_request **requests; /* NULL where null or unknown */
    MPI_Status *statuses;
    int pending;
    int shown_pending;
    bool has_unknown;
};

static void set_awaited(struct pak_request *request, int32_t thread)
{
    for (; request; request = request->sending_half)
        if (request->pending && request->pending->event.mpi.awaited_by != thread)
            request->pending->event.mpi.awaited_by = thread;
}

static bool has_status_array(struct pak_mpi_function const *function)
{
    return function->requests && (function->done || !function->index);
}

static void provide_statuses(struct batch *batch, MPI_Status *own)
{
    struct pak_mpi_function const *const function = batch->traced->function;
    void **const argument = &batch->traced->call->arguments[function->status - 1];
    bool const is_array = has_status_array(function);
    /* NOLINTNEXTLINE(bugprone-branch-clone): the two are equal in some MPIs only */
    void const *const ignored = is_array ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE;
    if (*argument == ignored)
        *argument = own;
    batch->statuses = *argument;
}

/* Without memory for the batch, its requests are forgotten, with no completion in their rows. */
static void forget_requests(struct batch *batch)
{
    for (int i = 0; i < batch->count; i++) {
        pak_tracer_lock();
        struct pak_handle *const handle =
            pak_handle_take(PAK_OBJECT_REQUEST, PAK_KEY_OF(batch->handles[i]));
        pak_tracer_unlock();
        if (handle)
            pak_request_dispose(batch->traced, pak_request_of(handle));
    }
    batch->count = 0;
    batch->has_unknown = true;
}

static void open_batch(struct batch *batch, struct pak_traced_call const *traced)
{
    struct pak_mpi_function const *const function = traced->function;
    void *const argument = pak_argument(traced, function->request);
    int const count = function->requests ? pak_int_argument(traced, function->requests) : 1;
    *batch = (struct batch){.traced = traced, .handles = argument};
    if (function->by_value) {
        batch->only_handle = PAK_AS_HANDLE(MPI_Request, argument);
        batch->handles = &batch->only_handle;
    }
    batch->count = batch->handles && count > 0 ? count : 0;

    size_t const slots = (size_t)batch->count + 1;
    batch->requests = pak_scratch(traced, slots * (sizeof(void *) + sizeof(MPI_Status)));
    if (PAK_UNLIKELY(!batch->requests)) {
        forget_requests(batch);
        return;
    }
    provide_statuses(batch, (MPI_Status *)(batch->requests + slots));

    int32_t const thread = (int32_t)PAK_GET(traced->thread->number);
    pak_tracer_lock();
    for (int i = 0; i < batch->count; i++) {
        bool const is_null = batch->handles[i] == MPI_REQUEST_NULL;
        struct pak_request *const request =
            is_null ? NULL
                    : pak_request_of(
                          pak_handle_take(PAK_OBJECT_REQUEST, PAK_KEY_OF(batch->handles[i])));
        batch->requests[i] = request;
        batch->has_unknown |= request ? request->is_untracked : !is_null;
        if (request && request->pending) {
            batch->pending++;
            set_awaited(request, thread);
        }
    }
    pak_tracer_unlock();
    batch->shown_pending = batch->pending;
}

static void close_batch(struct batch const *batch, bool still_awaits)
{
    for (int i = 0; i < batch->count; i++)
        if (batch->requests[i] && batch->handles[i] == MPI_REQUEST_NULL) {
            pak_request_dispose(batch->traced, batch->requests[i]);
            batch->requests[i] = NULL;
        }
    pak_tracer_lock();
    for (int i = batch->count - 1; i >= 0; i--) {
        if (!batch->requests[i])
            continue;
        if (!still_awaits)
            set_awaited(batch->requests[i], PAK_NOT_GIVEN);
        pak_handle_put(&batch->requests[i]->handle);
    }
    pak_tracer_unlock();
}

static bool complete(struct batch *batch, int index, MPI_Status const *status, pak_ticks_t now)
{
    struct pak_request *const request =
        index >= 0 && index < batch->count ? batch->requests[index] : NULL;
    if (!request)
        return true;
    batch->pending -= request->pending != NULL;
    return pak_request_complete(batch->traced, request, status, now);
}

/* Returns how many requests the call has completed, or a negative number for MPI_UNDEFINED. */
static int count_results(struct batch const *batch)
{
    struct pak_mpi_function const *const function = batch->traced->function;
    if (batch->count == 0 || !has_status_array(function))
        return batch->count > 0;
    return function->done ? *(int const *)pak_argument(batch->traced, function->done)
                          : batch->count;
}

/* A request that has failed is over, although a persistent one keeps its handle. */
static void complete_as_failed(struct batch const *batch, int index)
{
    struct pak_request *const request =
        index >= 0 && index < batch->count ? batch->requests[index] : NULL;
    if (request && request->pending) {
        request->is_cancelled = true;
        pak_request_complete(batch->traced, request, NULL, 0);
    }
}

static int class_of(int error)
{
    int error_class = error;
    if (error != MPI_SUCCESS)
        PMPI_Error_class(error, &error_class);
    return error_class;
}

/* Only MPI_ERR_IN_STATUS gives each request an outcome. Any other error of a call that completes
 * one request is that request's. */
static void take_failures(struct batch *batch, int result, pak_ticks_t now)
{
    struct pak_traced_call const *const traced = batch->traced;
    struct pak_mpi_function const *const function = traced->function;
    int const *const indices = function->index ? pak_argument(traced, function->index) : NULL;
    if (has_status_array(function) && class_of(result) == MPI_ERR_IN_STATUS) {
        for (int i = 0, done = count_results(batch); i < done; i++) {
            int const outcome = batch->statuses[i].MPI_ERROR;
            if (outcome == MPI_SUCCESS && done > 1) /* MPICH 5 may not mark the only one. */
                complete(batch, indices ? indices[i] : i, &batch->statuses[i], now);
            else if (outcome != MPI_ERR_PENDING)
                complete_as_failed(batch, indices ? indices[i] : i);
        }
    } else if (!has_status_array(function) && !pak_error_is_refusal(result)) {
        complete_as_failed(batch, indices ? *indices : 0);
    }
    for (int i = 0; i < batch->count; i++)
        if (batch->handles[i] == MPI_REQUEST_NULL)
            complete_as_failed(batch, i);
}

/* Returns whether the call has completed anything, as it sees it. */
static bool take_results(struct batch *batch, int result, pak_ticks_t now)
{
    struct pak_traced_call const *const traced = batch->traced;
    struct pak_mpi_function const *const function = traced->function;
    if (PAK_UNLIKELY(result != MPI_SUCCESS)) {
        take_failures(batch, result, now);
        return true;
    }
    if (function->flag && !*(int const *)pak_argument(traced, function->flag))
        return false;

    int const *const indices = function->index ? pak_argument(traced, function->index) : NULL;
    for (int i = 0, done = count_results(batch); i < done; i++)
        complete(batch, indices ? indices[i] : i, &batch->statuses[i], now);
    return !function->done || *(int const *)pak_argument(traced, function->done) != 0;
}

/* Asks without completing, so the real call still does all that it would have done.
 * Returns false after an error, which that call is left to raise. */
static bool peek(struct batch *batch, int index)
{
    struct pak_request const *const request = batch->requests[index];
    if (!request || !request->pending)
        return true;
    int is_complete = 0;
    MPI_Status status = {.MPI_ERROR = MPI_SUCCESS};
    if (PMPI_Request_get_status(batch->handles[index], &is_complete, &status) != MPI_SUCCESS ||
        (is_complete && status.MPI_ERROR != MPI_SUCCESS))
        return false;
    return !is_complete || complete(batch, index, &status, pak_clock_now());
}

/* Peeks at the requests from `first` on, and has the files show any that are newly complete. */
static bool peek_at_rest(struct batch *batch, int first)
{
    bool is_ok = true;
    for (int i = first; i < batch->count && is_ok; i++)
        is_ok = peek(batch, i);
    if (batch->pending != batch->shown_pending)
        pak_thread_notify(batch->traced->thread);
    batch->shown_pending = batch->pending;
    return is_ok;
}

/* MPI_Waitall does not say which requests it still waits for. So we do the waiting, by
 * polling as MPI itself does, until at most one is left. */
static void await_all_but_one(struct batch *batch)
{
    unsigned spins = 0;
    for (int first = 0; batch->pending > 1;) {
        struct pak_request const *const request = batch->requests[first];
        if (!request || !request->pending)
            first++;
        else if (!(++spins % SPINS_PER_PEEK_AT_ALL == 0 ? peek_at_rest(batch, first)
                                                        : peek(batch, first)))
            break;
    }
    peek_at_rest(batch, batch->count);
}

static struct pak_mpi_details details_of(struct batch const *batch)
{
    struct pak_mpi_details details = pak_details_of(batch->traced);
    details.role = batch->traced->function->role;
    if (batch->has_unknown ||
        (details.role == PAK_ROLE_WAIT_ALL && batch->pending > 1 && PAK_GET(pak_must_not_peek)))
        details.role = PAK_ROLE_WAIT_UNKNOWN;
    return details;
}

/* Only the first unknown request is examined, as there may be thousands. */
static enum pak_misuse misuse_in(struct batch const *batch)
{
    for (int i = 0; i < batch->count; i++)
        if (!batch->requests[i] && batch->handles[i] != MPI_REQUEST_NULL)
            return pak_request_misuse(batch->handles[i]);
    return PAK_MISUSE_NONE;
}

int pak_handle_wait(struct pak_traced_call *traced)
{
    struct batch batch;
    open_batch(&batch, traced);
    struct pak_mpi_details const details = details_of(&batch);
    PAK_SET(traced->totals->misuse,
            PAK_UNLIKELY(batch.has_unknown) ? misuse_in(&batch) : PAK_MISUSE_NONE);
    struct pak_open_event *const slot = pak_call_begin(traced, &details);
    if (details.role == PAK_ROLE_WAIT_ALL)
        await_all_but_one(&batch);

    int const result = pak_call_next(traced);
    pak_ticks_t const end = pak_time_after(slot->event.core.start);
    PAK_SET(traced->totals->misuse, PAK_MISUSE_NONE);
    take_results(&batch, result, end);
    close_batch(&batch, false);
    pak_call_end(traced, slot, &details, end);
    return result;
}

int pak_handle_test(struct pak_traced_call *traced)
{
    pak_ticks_t const start = pak_clock_now();
    struct batch batch;
    open_batch(&batch, traced);
    struct pak_mpi_details details = details_of(&batch);
    bool const has_work = batch.pending > 0 || batch.has_unknown;

    int const result = pak_call_next(traced);
    pak_ticks_t end = pak_time_after(start);

    /* A loop over an array also tests the requests that it has finished. That is no success. */
    bool const is_success = take_results(&batch, result, end) && (has_work || !pak_poll_loop.event);
    if (!is_success && details.role == PAK_ROLE_WAIT_ALL && end >= pak_poll_loop.next_peek) {
        peek_at_rest(&batch, 0);
        pak_poll_loop.next_peek = end + TESTALL_PEEK_TICKS;
    }
    close_batch(&batch, !is_success);
    /* Our work on many requests must not pass for the model's between two polls. */
    if (!is_success && batch.count > FEW_REQUESTS)
        end = pak_time_after(start);
    (is_success ? pak_poll_succeeded : pak_poll_failed)(traced, &details, start, end);
    return result;
}
