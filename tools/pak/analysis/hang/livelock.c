#include "analysis/hang/livelock.h"

#include "analysis/hang/phrase.h"
#include "model/mpi_traits.h"
#include "util/numbering.h"
#include "util/text.h"

#include <stdlib.h>

enum {
    MISSED_STEPS = 10,
    ROWS_READ = 256,
    LEAST_REPEATS = 8,
    CALLS_NAMED = 3,
    RANKS_READ = 16 /* where no steps are marked */
};

/* A loop that does nothing but communicate takes less than this from one call to the next. */
#define LONGEST_BARE_GAP (20 * PAK_MICROSECOND)

struct loop {
    char *calls; /* their names; NULL if the rows do not repeat */
    bool is_bare;
};

static struct loop read_loop(struct pak_run *run, struct pak_snapshot const *pak)
{
    struct pak_reader reader;
    struct pak_read_options const options = {.pool = &run->pool, .lists = PAK_READ_NO_LISTS};
    if (!pak->files.trace || !hang_pak_has_last_rows(pak))
        return (struct loop){0};
    bool const is_open = pak_reader_open(&reader, run->directory, pak->files.trace, options);
    if (is_open)
        pak_reader_skip_to_last(&reader, ROWS_READ);
    struct loop loop = {.is_bare = true};
    struct pak_numbering places = {0};
    struct pak_numbering names = {0};
    size_t rows = 0;
    pak_ns_t last_end = PAK_NO_TIME;
    size_t long_gaps = 0;
    for (struct pak_row row; is_open && pak_reader_next(&reader, &row); rows++) {
        pak_row_keep(&row, &run->pool);
        size_t number = 0;
        pak_number(
            &places,
            &(struct pak_key){{row.name.text, row.datetime.text}, {row.site, row.peer, row.tag}},
            &number);
        if (pak_number(&names, &(struct pak_key){{row.name.text}, {0}}, &number) &&
            number <= CALLS_NAMED)
            pak_append(&loop.calls, "%s%s", number ? ", " : "",
                       number < CALLS_NAMED ? hang_event(&row) : "...");
        long_gaps += !pak_row_is_mpi(&row) ||
                     (rows > 0 && pak_bounded(row.tstart) - last_end > LONGEST_BARE_GAP);
        last_end = pak_max(last_end, pak_bounded(row.tend));
    }
    /* A few long gaps come from losing the core, but work would make one in every round. */
    loop.is_bare = rows >= ROWS_READ && 2 * long_gaps * places.count < rows;
    bool const is_stale = pak->recent_are_latest && last_end < pak->recent[0].tend;
    if (is_stale || rows < LEAST_REPEATS * places.count) {
        free(loop.calls);
        loop.calls = NULL;
    }
    pak_numbering_free(&names);
    pak_numbering_free(&places);
    pak_reader_close(&reader);
    return loop;
}

/* For how long it has recorded since its last step, if that is far longer than its steps; else 0.
 */
static pak_ns_t overdue_for(struct hang_rank const *rank)
{
    struct pak_read_steps const *const steps = &rank->main->comments.totals.steps;
    pak_ns_t const last = hang_time(rank->main, steps->last);
    pak_ns_t const since = rank->last_activity - last;
    return since > PAK_SECOND && since / MISSED_STEPS > last / steps->count ? since : 0;
}

static bool marks_steps(struct hang_rank const *rank)
{
    struct pak_read_steps const *const steps = &rank->main->comments.totals.steps;
    return hang_rank_is_under_way(rank) && steps->count > 0 && steps->last != PAK_NO_TIME;
}

static void note_overdue_steps(FILE *out, struct hang_job const *job)
{
    struct hang_set overdue = {0};
    for (size_t i = 0; i < job->rank_count; i++)
        if (marks_steps(&job->ranks[i]) && overdue_for(&job->ranks[i]) > 0)
            hang_set_add(&overdue, i);
    struct hang_rank const *const first = overdue.count ? &job->ranks[overdue.items[0]] : NULL;
    struct loop const loop = first ? read_loop(job->run, first->main) : (struct loop){0};
    if (first && loop.calls)
        fprintf(
            out,
            "This may be a livelock: %s %s the same calls (%s), but no step has ended for %s.\n",
            hang_ranks(job, overdue), hang_by_count(overdue.count, "repeats", "repeat"), loop.calls,
            hang_duration(overdue_for(first)));
    free(loop.calls);
    free(overdue.items);
}

/* Without steps, only a loop that computes nothing differs from a healthy one. */
static void note_bare_loops(FILE *out, struct hang_job const *job)
{
    char *calls = NULL;
    bool are_bare = true;
    for (size_t i = 0; are_bare && i < job->rank_count; i += 1 + job->rank_count / RANKS_READ) {
        struct hang_rank const *const rank = &job->ranks[i];
        if (!hang_rank_is_under_way(rank) || rank->known_until - rank->last_activity > PAK_SECOND)
            continue;
        struct loop const loop =
            rank->preloaded ? read_loop(job->run, rank->preloaded) : (struct loop){0};
        are_bare = loop.calls && loop.is_bare;
        free(calls);
        calls = loop.calls;
    }
    if (are_bare && calls)
        fprintf(out,
                "This may be a livelock: the ranks repeat the same calls (%s), compute nothing "
                "between them and mark no step.\n",
                calls);
    free(calls);
}

void hang_note_livelock(FILE *out, struct hang_job const *job)
{
    if (hang_count_ranks(job, marks_steps) > 0)
        note_overdue_steps(out, job);
    else
        note_bare_loops(out, job);
}
