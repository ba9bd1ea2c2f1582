#include "intercept/mpi/probed_messages.h"

struct probed_message {
    struct pak_handle handle;
    int32_t peer;
    int32_t tag;
    int64_t comm;
};

_Static_assert(offsetof(struct probed_message, handle) == 0, "the pool needs the handle first");
static struct pak_handle_pool pool;

static struct probed_message *message_of(struct pak_handle *handle)
{
    return handle ? PAK_CONTAINER_OF(handle, struct probed_message, handle) : NULL;
}

void pak_probed_message_put(MPI_Message const *message, struct pak_mpi_details const *details)
{
    struct probed_message *const probed =
        message && details->tag >= 0 ? pak_handle_pool_get(&pool, sizeof *probed) : NULL;
    if (!probed)
        return;
    *probed = (struct probed_message){{PAK_KEY_OF(*message), PAK_OBJECT_MESSAGE, NULL},
                                      details->peer,
                                      details->tag,
                                      details->comm};
    pak_tracer_lock();
    pak_handle_put(&probed->handle);
    pak_tracer_unlock();
}

void pak_probed_message_take(MPI_Message const *message, struct pak_mpi_details *details)
{
    if (!message)
        return;
    pak_tracer_lock();
    struct probed_message *const probed =
        message_of(pak_handle_take(PAK_OBJECT_MESSAGE, PAK_KEY_OF(*message)));
    pak_tracer_unlock();
    if (*message == MPI_MESSAGE_NO_PROC)
        details->role = PAK_ROLE_NONE;
    if (!probed)
        return;
    details->peer = probed->peer;
    details->tag = probed->tag;
    details->comm = probed->comm;
    pak_probed_message_dispose(&probed->handle);
}

void pak_probed_message_dispose(struct pak_handle *handle)
{
    pak_handle_pool_put_back(&pool, handle);
}

void pak_probed_messages_stop(void)
{
    pak_handle_pool_free(&pool);
}
