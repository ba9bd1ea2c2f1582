/* Whatever the library's writers write, the reader gives back. Each seed makes one file. */
#include "unit.h"

#include "format/escape.h"
#include "format/row.h"
#include "read/file.h"
#include "util/numbers.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SEEDS = 150, MAX_ROWS = 400, NAMES = 12 };

struct sample {
    uint64_t random;
    struct pak_names names;
    struct pak_name const *name[NAMES];
    struct pak_event events[MAX_ROWS];
    long row_end[MAX_ROWS];
    long header_end;
    size_t count;
    bool preloaded;
    char path[64];
    struct pak_pool pool;
    int problems[PAK_REFUSAL + 1];
};

static uint64_t below(struct sample *sample, uint64_t limit)
{
    sample->random = sample->random * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (sample->random >> 11) % limit;
}

static void random_text(struct sample *sample, char *text, size_t limit)
{
    static char const *const pieces[] = {
        "sst",
        "a",
        ",",
        "\"",
        "\n",
        "\r",
        "\r\n",
        "#",
        " ",
        "'",
        "=",
        "-",
        "%41",
        "\xC3\xA9",
        "\xFF",
        "\t",
        "\x1b",
        ";",
        ":",
        "@",
        "\",\"",
        "\n# state=signal\n",
        "\n0,0,0,c,GET,fake,,,,,0,1.000000000,2.000000000,1.000000000\n"};
    size_t const choices = below(sample, 2) ? 2 : PAK_COUNT_OF(pieces);
    size_t const length = below(sample, below(sample, 10) || limit < 30 ? 30 : limit);
    text[0] = '\0';
    for (size_t used = 0; used < length;) {
        char const *const piece = pieces[below(sample, choices)];
        if (used + strlen(piece) > limit)
            break;
        used = (size_t)(stpcpy(text + used, piece) - text);
    }
}

static struct pak_mpi_details random_details(struct sample *sample)
{
    return (struct pak_mpi_details){
        .peer = (int32_t)below(sample, 9) - 2,
        .tag = (int32_t)below(sample, 9) - 2,
        .comm = (int64_t)below(sample, UINT64_C(1) << below(sample, 53)) * 1024 - 1,
        .seq = (int64_t)below(sample, 9) - 1,
        .bytes = (int64_t)below(sample, 9999) - 1,
        .site = below(sample, UINT64_C(1) << below(sample, 53)),
        .later = below(sample, 2) * below(sample, 1000000000),
        .polls = below(sample, 3),
        .awaited_by = (int32_t)below(sample, 3) - 1,
        .role = (uint8_t)below(sample, PAK_ROLE_COUNT)};
}

static struct pak_event random_event(struct sample *sample, uint64_t id)
{
    struct pak_event event = {.core = {.id = id, .flags = PAK_EVENT_IN_NS | PAK_EVENT_HAS_DATE}};
    event.core.start = below(sample, UINT64_C(1) << below(sample, 53));
    event.core.end = event.core.start + below(sample, UINT64_C(1) << below(sample, 53));
    event.core.name = sample->name[below(sample, NAMES)];
    event.core.component = sample->name[below(sample, 2)];
    event.core.grid = sample->name[below(sample, 3)];
    event.core.put_idx = (int32_t)below(sample, 2000) - 1000;
    event.core.action = (int32_t)below(sample, 10) - 1;
    event.core.thread = (uint32_t)below(sample, 100);
    event.core.depth = (uint16_t)below(sample, 4096);
    event.core.type = (uint8_t)below(sample, PAK_EVENT_TYPE_COUNT);
    random_text(sample, event.date.copied.text, PAK_DATE_BYTES - 1);
    event.date.copied.length = (uint8_t)strlen(event.date.copied.text);
    if (sample->preloaded && below(sample, 4)) {
        event.core.type = below(sample, 2) ? PAK_EVENT_TYPE_MPI : PAK_EVENT_TYPE_MESSAGE;
        event.core.flags = PAK_EVENT_IN_NS | PAK_EVENT_HAS_MPI;
        event.mpi = random_details(sample);
    }
    return event;
}

static char line[PAK_LINE_BYTES];
static pak_ns_t const origin = 1000; /* so that some times are negative */

static long put(FILE *file, char const *end)
{
    ck_assert_uint_eq(fwrite(line, (size_t)(end - line), 1, file), 1);
    return ftell(file);
}

static void write_file(struct sample *sample, FILE *file)
{
    struct pak_header const header = {.run_id = sample->name[2]->text,
                                      .place = {7, 8, 9, 10},
                                      .component = {sample->name[3], -1, -1},
                                      .host = "h",
                                      .mode = "live",
                                      .clock = "tsc",
                                      .is_preloaded = sample->preloaded,
                                      .wall_origin = INT64_C(1798202532123456789)};
    struct pak_row_context const context = {7, sample->name[3], origin, sample->preloaded};
    sample->header_end = put(file, pak_put_header(line, &header));
    for (size_t i = 0; i < sample->count; i++) {
        sample->events[i] = random_event(sample, i);
        sample->row_end[i] = put(file, pak_put_finished_row(line, &context, &sample->events[i]));
    }
    put(file, pak_put_status(line, &(struct pak_status){.state = PAK_STATE_EXITED, .dropped = 5}));
    for (uint64_t i = 0; i < NAMES; i++) {
        struct pak_timer_totals const timer = {.figures.calls = i, .name = sample->name[i]};
        put(file, pak_put_timer_totals(line, i, &timer));
    }
}

static struct sample *make_sample(uint64_t seed)
{
    static char text[PAK_MAX_NAME_BYTES + 1];
    struct sample *const sample = calloc(1, sizeof *sample);
    ck_assert_ptr_nonnull(sample);
    sample->random = seed;
    sample->preloaded = seed % 2;
    ck_assert_int_eq(pak_names_init(&sample->names, pak_put_cell), 0);
    for (size_t i = 0; i < NAMES; i++) {
        random_text(sample, text, PAK_MAX_NAME_BYTES);
        ck_assert_int_eq(pak_names_intern(&sample->names, text, &sample->name[i]), 0);
    }
    sample->count = below(sample, MAX_ROWS);
    (void)snprintf(sample->path, sizeof sample->path, "read_back-%d.csv", (int)getpid());
    FILE *const file = fopen(sample->path, "w");
    ck_assert_ptr_nonnull(file);
    write_file(sample, file);
    ck_assert_int_eq(fclose(file), 0);
    return sample;
}

static void free_sample(struct sample *sample)
{
    unlink(sample->path);
    pak_pool_free(&sample->pool);
    pak_names_destroy(&sample->names);
    free(sample);
}

static void count_problem(void *sample, struct pak_read_problem const *problem)
{
    ((struct sample *)sample)->problems[problem->severity]++;
}

static bool is_same(char const *read, char const *written)
{
    *pak_put_utf8(line, written, strlen(written)) = '\0';
    return strcmp(read, line) == 0;
}

static bool is_same_cell(struct pak_text read, char const *written)
{
    return is_same(read.text, written) && read.length == strlen(line);
}

static bool has_details_of(struct pak_row const *row, struct pak_event const *event)
{
    struct pak_mpi_details const mpi =
        event->core.flags & PAK_EVENT_HAS_MPI ? event->mpi : pak_no_mpi_details();
    return row->peer == (mpi.peer < 0 ? PAK_NO_NUMBER : mpi.peer) &&
           row->tag == (mpi.tag < 0 ? PAK_NO_NUMBER : mpi.tag) && row->comm == mpi.comm &&
           row->seq == mpi.seq && row->bytes == mpi.bytes && row->role == mpi.role &&
           row->awaited_by == mpi.awaited_by &&
           row->site == (mpi.site ? (int64_t)mpi.site : PAK_NO_NUMBER) &&
           row->polls == (mpi.polls ? (int64_t)mpi.polls : PAK_NO_NUMBER) &&
           (mpi.polls ? row->completed : row->last_poll) == PAK_NO_TIME &&
           (mpi.polls ? row->last_poll : row->completed) ==
               (mpi.later ? pak_clock_to_ns(mpi.later) - origin : PAK_NO_TIME);
}

static bool is_row_of(struct sample const *sample, struct pak_row const *row,
                      struct pak_event const *event)
{
    struct pak_event_core const *const core = &event->core;
    struct pak_name const *const owner =
        core->component->length ? core->component : sample->name[3];
    return row->rank == 7 && row->thread == core->thread && row->id == (int64_t)core->id &&
           row->type == core->type && row->depth == core->depth && row->action == core->action &&
           row->put_idx == (core->put_idx < 0 ? PAK_NO_NUMBER : core->put_idx) &&
           row->tstart == (pak_ns_t)core->start - origin &&
           row->tend == (pak_ns_t)core->end - origin && row->duration == row->tend - row->tstart &&
           is_same_cell(row->name, core->name->text) && is_same_cell(row->grid, core->grid->text) &&
           is_same_cell(row->component, owner->text) && has_details_of(row, event) &&
           is_same_cell(row->datetime,
                        core->flags & PAK_EVENT_HAS_DATE ? event->date.copied.text : "");
}

/* The rows read must be the last of the first `count`: at least `wanted`, or all with 0. */
static void check_rows(struct sample *sample, struct pak_reader *reader, size_t count,
                       size_t wanted)
{
    struct pak_read_options const options = {&sample->pool, PAK_READ_TIMERS, count_problem,
                                             .context = sample};
    ck_assert(pak_reader_open(reader, AT_FDCWD, sample->path, options));
    if (wanted)
        pak_reader_skip_to_last(reader, wanted);
    size_t read = 0;
    size_t next = 0;
    for (struct pak_row row; pak_reader_next(reader, &row); read++, next++) {
        next = read == 0 ? (size_t)row.id : next;
        if (next >= count || !is_row_of(sample, &row, &sample->events[next]))
            ck_abort_msg("row %zu of %zu differs", next, count);
    }
    ck_assert_uint_eq(next, count);
    ck_assert_uint_ge(read, wanted && wanted < count ? wanted : count);
    ck_assert_int_eq(sample->problems[PAK_DAMAGE] + sample->problems[PAK_REFUSAL], 0);
}

static void check_comments(struct sample const *sample, struct pak_comments const *comments)
{
    ck_assert(is_same(comments->header.run_id, sample->name[2]->text));
    ck_assert(is_same(comments->header.component, sample->name[3]->text));
    ck_assert_int_eq(comments->header.world_rank, 9);
    ck_assert_int_eq(comments->header.component_rank, PAK_NO_NUMBER);
    ck_assert_int_eq(comments->header.origin, INT64_C(1798202532123456789));
    ck_assert_int_eq(comments->status.state, PAK_STATE_EXITED);
    ck_assert_int_eq(comments->header.preloaded > 0, sample->preloaded);
    ck_assert_int_eq(comments->status.dropped, 5);
    ck_assert_uint_eq(comments->totals.timer_count, NAMES);
    for (size_t i = 0; i < NAMES; i++) {
        ck_assert(is_same(comments->totals.timers[i].name, sample->name[i]->text));
        ck_assert_int_eq(comments->totals.timers[i].calls, (int64_t)i);
    }
}

START_TEST(whole_files_and_their_tails_read_back)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sample *const sample = make_sample(seed);
        for (size_t wanted = 0; wanted <= 8; wanted += 4) {
            struct pak_reader reader;
            check_rows(sample, &reader, sample->count, wanted);
            check_comments(sample, &reader.comments);
            ck_assert(!reader.rewritten && sample->problems[PAK_NOTE] == 0);
            pak_reader_close(&reader);
        }
        free_sample(sample);
    }
}
END_TEST

START_TEST(a_cut_anywhere_loses_only_the_row_that_it_hits)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sample *const sample = make_sample(seed);
        for (size_t count = sample->count; count-- > 0; count -= below(sample, count / 2 + 1)) {
            long const begin = count ? sample->row_end[count - 1] : sample->header_end;
            /* A row that lacks only its line end, or zeros before it, may count as whole. */
            long const kept = (long)below(sample, (uint64_t)(sample->row_end[count] - begin - 12));
            ck_assert_int_eq(truncate(sample->path, begin + kept), 0);
            for (size_t wanted = 0; wanted <= 4; wanted += 4) {
                struct pak_reader reader;
                check_rows(sample, &reader, count, wanted);
                ck_assert_int_eq(reader.torn, kept > 0);
                ck_assert_int_eq(reader.comments.status.state, PAK_NO_NUMBER);
                pak_reader_close(&reader);
            }
        }
        free_sample(sample);
    }
}
END_TEST

static void read_line(struct pak_comments *comments, char *end, struct pak_pool *pool)
{
    end[-1] = '\0';
    char *const equals = strchr(line, '=');
    *equals = '\0';
    ck_assert(pak_comments_read(comments, line + 2, equals + 1, 0, pool));
}

static void check_comm(struct sample *sample, struct pak_comments *comments)
{
    enum { MAX_MEMBERS = 20 };
    int ranks[MAX_MEMBERS];
    struct pak_comm_summary comm = {.id = 77,
                                    .kind = PAK_COMM_WINDOW,
                                    .remote_size = -1,
                                    .size = 1 + (int)below(sample, MAX_MEMBERS),
                                    .collectives = below(sample, 20)};
    for (int i = 0, rank = 0, step = 1; i < comm.size; i++, rank += step) {
        step = below(sample, 3) ? step : 1 + (int)below(sample, 4);
        ranks[i] = (rank + 90) % 100; /* so that the list falls once */
    }
    pak_format_members(comm.members, ranks, comm.size);
    for (int i = 0; i < PAK_RECENT_COLLECTIVES; i++) {
        ck_assert_int_eq(pak_names_intern(&sample->names, i % 2 ? "MPI_Bcast" : "MPI_Reduce",
                                          &comm.recent[i].function),
                         0);
        comm.recent[i].root = i - 1;
        comm.recent[i].bytes = (int64_t)i << 32;
    }
    read_line(comments, pak_put_comm(line, 0, &comm), &sample->pool);

    struct pak_read_comm const *const read = pak_totals_comm(&comments->totals, comm.id);
    ck_assert(read && read->kind == PAK_COMM_WINDOW && read->members.count == comm.size);
    for (int i = 0; i < comm.size; i++)
        ck_assert(pak_rank_list_at(&read->members, i) == ranks[i] &&
                  pak_rank_list_find(&read->members, ranks[i]) == i);
    ck_assert_int_eq(pak_rank_list_find(&read->members, 89), PAK_NO_NUMBER);
    int64_t const kept = pak_min(read->collectives, PAK_RECENT_COLLECTIVES);
    ck_assert_int_eq(read->recent.count, kept);
    for (int64_t i = 0; i < kept; i++) {
        struct pak_read_item const *const call = &read->recent.items[i];
        int64_t const slot = (read->collectives - kept + i) % PAK_RECENT_COLLECTIVES;
        ck_assert_int_eq(read->recent_bytes.items[i].number, slot << 32);
        ck_assert(call->number == slot - 1 &&
                  is_same(call->name, comm.recent[slot].function->text));
    }
}

START_TEST(communicators_and_peers_read_back)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct sample *const sample = make_sample(seed);
        struct pak_comments comments;
        pak_comments_init(&comments, &sample->pool);
        check_comm(sample, &comments);
        struct pak_peer_totals peer = {.rank = 1,
                                       .sent = 2,
                                       .sent_bytes = 3,
                                       .received = 4,
                                       .received_bytes = 5,
                                       .sent_envelopes = 8,
                                       .received_envelopes = 9,
                                       .last_comm = 6,
                                       .last_tag = 7};
        read_line(&comments, pak_put_peer_totals(line, 0, &peer), &sample->pool);
        struct pak_read_peer const expected = {0, 1, 2, 3, 4, 5, 8, 9, 6, 7};
        ck_assert(memcmp(comments.totals.peers, &expected, sizeof expected) == 0);
        pak_comments_free(&comments);
        free_sample(sample);
    }
}
END_TEST

UNIT_MAIN("read_back", communicators_and_peers_read_back, whole_files_and_their_tails_read_back,
          a_cut_anywhere_loses_only_the_row_that_it_hits)
