#include "format/mpi_text.h"

#include "format/comment_parts.h"

char const *const pak_mpi_column_names[PAK_MPI_COLUMN_COUNT] = {
    "peer",       "tag",       "comm",  "seq",       "bytes", "role",
    "awaited_by", "completed", "polls", "last_poll", "site"};

/* clang-format off */
#define ROLES(X) \
    X("") X("send") X("recv") X("collective") X("isend") X("irecv") X("icollective") X("probe") \
    X("wait_all") X("wait_any") X("wait_unknown") X("sync")
/* clang-format on */
#define AS_NAME(word) word,
#define AS_CELL(word) {word, sizeof(word) - 1},

char const *const pak_role_names[PAK_ROLE_COUNT] = {ROLES(AS_NAME)};
static struct pak_short_word const role_cells[PAK_ROLE_COUNT] = {ROLES(AS_CELL)};

char const *const pak_comm_kind_names[PAK_COMM_KIND_COUNT] = {"intra", "inter", "window", "file"};

PAK_INLINE char *next_cell(char *out)
{
    *out = ',';
    return out + 1;
}

PAK_INLINE char *put_pattern(char *out, int value, bool is_open)
{
    return value == PAK_WILDCARD && is_open ? pak_put_string(out, PAK_WILDCARD_CELL)
                                            : pak_put_optional(out, value);
}

PAK_INLINE char *put_time_if(char *out, bool condition, pak_ticks_t ticks, pak_ns_t origin)
{
    return condition && ticks ? pak_put_seconds(out, pak_clock_to_ns(ticks) - origin) : out;
}

/* The cells `completed`, `polls` and `last_poll`. */
static PAK_NOINLINE char *put_later_cells(char *out, struct pak_mpi_details const *mpi,
                                          pak_ns_t origin)
{
    out = put_time_if(next_cell(out), mpi->polls == 0, mpi->later, origin);
    out = pak_put_optional(next_cell(out), mpi->polls ? (int64_t)mpi->polls : PAK_NOT_GIVEN);
    return put_time_if(next_cell(out), mpi->polls > 0, mpi->later, origin);
}

PAK_INLINE char *put_cells(char *out, struct pak_event const *event, pak_ns_t origin, bool is_open)
{
    if (!(event->core.flags & PAK_EVENT_HAS_MPI))
        return (char *)memset(out, ',', PAK_MPI_COLUMN_COUNT) + PAK_MPI_COLUMN_COUNT;

    struct pak_mpi_details const *const mpi = &event->mpi;
    out = put_pattern(next_cell(out), mpi->peer, is_open);
    out = put_pattern(next_cell(out), mpi->tag, is_open);
    out = pak_put_optional(next_cell(out), mpi->comm);
    out = pak_put_optional(next_cell(out), mpi->seq);
    out = pak_put_optional(next_cell(out), is_open ? PAK_NOT_GIVEN : mpi->bytes);
    out = pak_put_short_word(next_cell(out), &role_cells[mpi->role]);
    out = pak_put_optional(next_cell(out), mpi->awaited_by);
    out = mpi->later || mpi->polls ? put_later_cells(out, mpi, origin) : pak_put_string(out, ",,,");
    return mpi->site ? pak_put_address(next_cell(out), mpi->site) : next_cell(out);
}

char *pak_put_finished_mpi_cells(char *out, struct pak_event const *event, pak_ns_t origin)
{
    return put_cells(out, event, origin, false);
}

char *pak_put_open_mpi_cells(char *out, struct pak_event const *event, pak_ns_t origin)
{
    return put_cells(out, event, origin, true);
}

char *pak_put_function_totals(char *out, uint64_t number, struct pak_name const *function,
                              uint32_t thread, struct pak_function_totals const *totals,
                              uint64_t slope)
{
    out = name_part(begin_parts(out, "mpi", number), "name", function);
    out = count_part(out, "thread", thread);
    out = count_part(out, "calls", (int64_t)totals->calls);
    out = time_part(out, "seconds", pak_clock_scale(totals->ticks, slope));
    out = time_part(out, "longest", pak_clock_scale(totals->longest, slope));
    return end_parts(count_part(out, "bytes", (int64_t)totals->bytes));
}

char *pak_put_site_totals(char *out, uint64_t number, struct pak_name const *function,
                          uint32_t thread, struct pak_site_totals *site, uint64_t slope)
{
    out = name_part(begin_parts(out, "site", number), "name", function);
    if (site->address)
        out = address_part(out, "address", site->address);
    out = count_part(out, "thread", thread);
    out = count_part(out, "calls", (int64_t)PAK_GET(site->calls));
    out = time_part(out, "seconds", pak_clock_scale(PAK_GET(site->ticks), slope));
    out =
        count_part(out, "bytes", (int64_t)(PAK_GET(site->bytes) + PAK_GET(site->restarted_bytes)));
    out = time_part(out, "before", pak_clock_scale(PAK_GET(site->before), slope));
    pak_ticks_t const between_polls = PAK_GET(site->between_polls);
    if (between_polls > 0)
        out = time_part(out, "between_polls", pak_clock_scale(between_polls, slope));
    return end_parts(PAK_GET(site->computes) ? count_part(out, "computes", 1) : out);
}

char *pak_put_peer_totals(char *out, uint64_t number, struct pak_peer_totals *peer)
{
    out = count_part(begin_parts(out, "peer", number), "rank", peer->rank);
    out = count_part(out, "sent", (int64_t)PAK_GET(peer->sent));
    out = count_part(out, "sent_bytes", (int64_t)PAK_GET(peer->sent_bytes));
    out = count_part(out, "received", (int64_t)PAK_GET(peer->received));
    out = count_part(out, "received_bytes", (int64_t)PAK_GET(peer->received_bytes));
    out = count_part(out, "sent_sum",
                     (int64_t)(PAK_GET(peer->sent_envelopes) % PAK_ENVELOPE_MODULUS));
    out = count_part(out, "received_sum",
                     (int64_t)(PAK_GET(peer->received_envelopes) % PAK_ENVELOPE_MODULUS));
    out = count_part(out, "last_comm", PAK_GET(peer->last_comm));
    return end_parts(count_part(out, "last_tag", PAK_GET(peer->last_tag)));
}

/* Adds "name/number" or "name" to a list. */
static char *put_item(char *out, bool is_first, char const *name, int64_t number)
{
    out = pak_put_string(is_first ? out : pak_put_string(out, "+"), name);
    return number < 0 ? out : pak_put_optional(pak_put_string(out, "/"), number);
}

static char *recent_part(char *out, struct pak_comm_summary const *comm, char const *part,
                         bool gives_bytes)
{
    uint64_t const end = comm->collectives;
    uint64_t const first = end > PAK_RECENT_COLLECTIVES ? end - PAK_RECENT_COLLECTIVES : 0;
    out = begin_part(out, part);
    for (uint64_t seq = first; seq < end; seq++) {
        struct pak_recent_collective const *const call =
            &comm->recent[seq % PAK_RECENT_COLLECTIVES];
        /* Threads that wrongly make collectives at once may leave a place empty. */
        char const *const name = call->function ? call->function->text : "unknown";
        out = put_item(out, seq == first, name, gives_bytes ? call->bytes : call->root);
    }
    return pak_put_string(out, " ");
}

static char *locks_part(char *out, struct pak_comm_summary const *window)
{
    out = begin_part(out, "locks");
    for (int i = 0; i < window->lock_count && i < PAK_LISTED_LOCKS; i++)
        out = put_item(out, i == 0, window->locks[i].is_exclusive ? PAK_EXCLUSIVE_LOCK : "shared",
                       window->locks[i].target);
    return pak_put_string(out, " ");
}

char *pak_put_comm(char *out, uint64_t number, struct pak_comm_summary const *comm)
{
    out = count_part(begin_parts(out, "comm", number), "id", comm->id);
    out = word_part(out, "kind", pak_comm_kind_names[comm->kind]);
    out = count_part(out, "size", comm->size);
    out = count_part(out, "rank", comm->rank);
    out = count_part(out, "remote_size", comm->remote_size);
    out = word_part(out, "members", comm->members);
    out = word_part(out, "remote_members", comm->remote_members);
    out = count_part(out, "freed", comm->is_freed);
    out = count_part(out, "collectives", (int64_t)comm->collectives);
    out = recent_part(out, comm, "recent", false);
    out = recent_part(out, comm, "recent_bytes", true);
    if (comm->site)
        out = address_part(out, "site", comm->site);
    if (comm->file_name[0])
        out = word_part(out, "name", comm->file_name);
    return end_parts(comm->kind == PAK_COMM_WINDOW ? locks_part(out, comm) : out);
}

char *pak_put_module(char *out, uint64_t number, struct pak_module const *module)
{
    out = word_part(begin_parts(out, "module", number), "path", module->path);
    out = address_part(out, "base", module->base);
    out = address_part(out, "begin", module->begin);
    out = address_part(out, "end", module->end);
    return end_parts(word_part(out, "build_id", module->build_id));
}

int pak_rank_range_length(int const *ranks, int count, int fewest)
{
    int const step = count > 1 ? ranks[1] - ranks[0] : 0;
    int length = 1;
    while (step > 0 && length < count && ranks[length] - ranks[length - 1] == step)
        length++;
    return length < fewest && step > 1 ? 1 : length;
}

void pak_format_members(char text[PAK_MEMBERS_BYTES], int const *ranks, int count)
{
    char buffer[PAK_MEMBERS_BYTES + 2 * PAK_FORMAT_SLACK];
    char *out = buffer;
    text[0] = '\0';
    for (int i = 0, length; i < count; i += length) {
        length = pak_rank_range_length(ranks + i, count - i, 3);
        out = pak_put_optional(i > 0 ? pak_put_string(out, "+") : out, ranks[i]);
        if (length > 1)
            out = pak_put_optional(pak_put_string(out, "-"), ranks[i + length - 1]);
        if (length > 1 && ranks[i + 1] - ranks[i] > 1)
            out = pak_put_optional(pak_put_string(out, "/"), ranks[i + 1] - ranks[i]);
        if (ranks[i] < 0 || out - buffer >= PAK_MEMBERS_BYTES)
            return;
    }
    *pak_put_bytes(text, buffer, (size_t)(out - buffer)) = '\0';
}
