#include "analysis/hang/phrase.h"

#include "format/row.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/terminal.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NAME_CHARACTERS = 48, LOCATION_CHARACTERS = 120, RANGES = 6 };

void hang_set_add(struct hang_set *set, size_t rank)
{
    if (set->count == 0 || set->items[set->count - 1] != rank)
        *PAK_APPEND(set->items, set->count) = rank;
}

char const *hang_by_count(size_t count, char const *one, char const *many)
{
    return count == 1 ? one : many;
}

char const *hang_name(char const *name)
{
    return pak_safe_text(name, NAME_CHARACTERS);
}

char const *hang_duration(pak_ns_t duration)
{
    int64_t const seconds = duration / PAK_SECOND;
    if (duration < PAK_SECOND)
        return pak_phrase("%" PRId64 " ms", duration / PAK_MILLISECOND);
    if (seconds < 10)
        return pak_phrase("%" PRId64 ".%" PRId64 " s", seconds, duration / (PAK_SECOND / 10) % 10);
    if (seconds < 120)
        return pak_phrase("%" PRId64 " s", seconds);
    if (seconds < 7200)
        return pak_phrase("%" PRId64 " min", seconds / 60);
    return pak_phrase("%" PRId64 " h %" PRId64 " min", seconds / 3600, seconds / 60 % 60);
}

char const *hang_world_ranks(char const *component, int const *ranks, size_t count, bool in_full)
{
    char const *const phrase = pak_ranks_phrase(ranks, count, in_full ? 0 : RANGES);
    return pak_is_named(component) ? pak_phrase("%s %s", hang_name(component), phrase) : phrase;
}

char const *hang_ranks(struct hang_job const *job, struct hang_set set)
{
    int *const ranks = pak_allocate(set.count, sizeof *ranks);
    char const *component =
        set.count && !job->is_one_program ? job->ranks[set.items[0]].component : "";
    for (size_t i = 0; i < set.count; i++) {
        ranks[i] = job->ranks[set.items[i]].world_rank;
        if (job->ranks[set.items[i]].component != component)
            component = "";
    }
    char const *const phrase = hang_world_ranks(component, ranks, set.count, false);
    free(ranks);
    return phrase;
}

char const *hang_event(struct pak_row const *row)
{
    if (pak_row_is_mpi(row) || row->id < 0) /* The second is a call of pak's own. */
        return hang_name(row->name.text);
    return pak_phrase("%s%s%s%s", pak_event_type_name((int)row->type),
                      row->name.length > 0 ? pak_phrase(" `%s`", hang_name(row->name.text)) : "",
                      row->datetime.length > 0 ? " for " : "", hang_name(row->datetime.text));
}

char const *hang_comm(struct hang_job const *job, int64_t comm)
{
    return comm == 0 ? "MPI_COMM_WORLD"
                     : pak_phrase("communicator %" PRId64, hang_short_comm_id(job, comm));
}

char const *hang_object(struct hang_job const *job, struct pak_snapshot const *pak, int64_t id)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    struct pak_read_comm const *const entry = pak_totals_comm(totals, id);
    if (!entry || (entry->kind != PAK_COMM_WINDOW && entry->kind != PAK_COMM_FILE))
        return hang_comm(job, id);
    if (entry->name[0])
        return pak_phrase("file `%s`", pak_safe_text(entry->name, LOCATION_CHARACTERS));
    struct pak_location const *const site = pak_symbols_locate(job->symbols, totals, entry->site);
    return site ? pak_phrase("the %s made%s", pak_comm_kind_names[entry->kind], hang_site(site))
                : pak_phrase("%s %" PRId64, pak_comm_kind_names[entry->kind],
                             hang_short_comm_id(job, id));
}

char const *hang_location(struct pak_location const *site)
{
    return pak_safe_text(site->text, LOCATION_CHARACTERS);
}

char const *hang_site(struct pak_location const *site)
{
    return site ? pak_phrase(" at %s", hang_location(site)) : "";
}

char const *hang_preposition(struct pak_row const *row)
{
    if (pak_row_sends(row))
        return "to";
    return pak_row_receives(row) ? "from" : "with";
}

char const *hang_on_comm(struct hang_job const *job, struct pak_row const *row)
{
    bool const is_told =
        job->has_several_comms && row->comm > 0 && pak_call_object(row) == PAK_OBJECT_COMM;
    return is_told ? pak_phrase(" on %s", hang_comm(job, row->comm)) : "";
}

char const *hang_envelope(struct pak_row const *row)
{
    if (!pak_row_is_mpi(row))
        return "";
    char const *peer = row->peer == PAK_WILDCARD ? " from any rank" : "";
    char const *tag = row->tag == PAK_WILDCARD ? " with any tag" : "";
    if (row->peer >= 0)
        peer = pak_phrase(" %s %s %" PRId64, hang_preposition(row),
                          pak_row_is_collective(row) ? "root" : "rank", row->peer);
    if (row->tag >= 0)
        tag = pak_phrase(" with tag %" PRId64, row->tag);
    return pak_phrase("%s%s", peer, tag);
}

bool hang_envelopes_equal(struct pak_row const *a, struct pak_row const *b)
{
    return a->peer == b->peer && a->tag == b->tag && a->comm == b->comm;
}
