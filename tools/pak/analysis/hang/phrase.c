#include "analysis/hang/phrase.h"

#include "format/row.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NAME_CHARACTERS = 48, LOCATION_CHARACTERS = 120, RANGES = 6 };

void hang_set_add(struct hang_set *set, size_t rank)
{
    if (set->count == 0 || set->items[set->count - 1] != rank)
        *PAK_APPEND(set->items, set->count) = rank;
}

char const *hang_agree(size_t count, char const *one, char const *many)
{
    return count == 1 ? one : many;
}

void hang_say_name(FILE *out, char const *name)
{
    pak_print_text(out, name, NAME_CHARACTERS);
}

void hang_say_duration(FILE *out, pak_ns_t duration)
{
    int64_t const seconds = duration / PAK_SECOND;
    if (duration < PAK_SECOND)
        fprintf(out, "%" PRId64 " ms", duration / PAK_MILLISECOND);
    else if (seconds < 10)
        fprintf(out, "%" PRId64 ".%" PRId64 " s", seconds, duration / (PAK_SECOND / 10) % 10);
    else if (seconds < 120)
        fprintf(out, "%" PRId64 " s", seconds);
    else if (seconds < 7200)
        fprintf(out, "%" PRId64 " min", seconds / 60);
    else
        fprintf(out, "%" PRId64 " h %" PRId64 " min", seconds / 3600, seconds / 60 % 60);
}

void hang_say_world_ranks(FILE *out, int const *ranks, size_t count, bool in_full)
{
    fputs(hang_agree(count, "rank ", "ranks "), out);
    pak_print_ranks(out, ranks, count, in_full ? 0 : RANGES);
}

void hang_say_ranks(FILE *out, struct hang_job const *job, struct hang_set set)
{
    int *const ranks = pak_allocate(set.count, sizeof *ranks);
    char const *component = set.count ? job->ranks[set.items[0]].component : "";
    for (size_t i = 0; i < set.count; i++) {
        ranks[i] = job->ranks[set.items[i]].world_rank;
        if (job->ranks[set.items[i]].component != component)
            component = "";
    }
    if (pak_is_named(component) && !job->is_one_program) {
        hang_say_name(out, component);
        fputc(' ', out);
    }
    hang_say_world_ranks(out, ranks, set.count, false);
    free(ranks);
}

void hang_say_event(FILE *out, struct pak_row const *row)
{
    if (pak_row_is_mpi(row)) {
        hang_say_name(out, row->name.text);
        return;
    }
    fputs(pak_event_type_name((int)row->type), out);
    if (row->name.length > 0) {
        fputs(" `", out);
        hang_say_name(out, row->name.text);
        fputc('`', out);
    }
    if (row->datetime.length > 0) {
        fputs(" for ", out);
        hang_say_name(out, row->datetime.text);
    }
}

void hang_say_comm(FILE *out, int64_t comm)
{
    if (comm == 0)
        fputs("MPI_COMM_WORLD", out);
    else
        fprintf(out, "communicator %" PRId64, comm);
}

void hang_say_location(FILE *out, struct pak_location const *site)
{
    pak_print_text(out, site->text, LOCATION_CHARACTERS);
}

void hang_say_site(FILE *out, struct pak_location const *site)
{
    if (!site)
        return;
    fputs(" at ", out);
    hang_say_location(out, site);
}

char const *hang_preposition(struct pak_row const *row)
{
    if (pak_row_sends(row))
        return "to";
    return pak_row_receives(row) ? "from" : "with";
}

void hang_say_on_comm(FILE *out, struct pak_row const *row)
{
    if (row->comm <= 0 || pak_call_object(row) != PAK_OBJECT_COMM)
        return;
    fputs(" on ", out);
    hang_say_comm(out, row->comm);
}

void hang_say_envelope(FILE *out, struct pak_row const *row)
{
    if (!pak_row_is_mpi(row))
        return;
    if (row->peer == PAK_WILDCARD)
        fputs(" from any rank", out);
    else if (row->peer >= 0)
        fprintf(out, " %s %s %" PRId64, hang_preposition(row),
                pak_row_is_collective(row) ? "root" : "rank", row->peer);
    if (row->tag == PAK_WILDCARD)
        fputs(" with any tag", out);
    else if (row->tag >= 0)
        fprintf(out, " with tag %" PRId64, row->tag);
    hang_say_on_comm(out, row);
}

bool hang_envelopes_equal(struct pak_row const *a, struct pak_row const *b)
{
    return a->peer == b->peer && a->tag == b->tag && a->comm == b->comm;
}
