#include "read/comments.h"

#include "read/checkpoint_parser.h"
#include "read/quick.h"
#include "read/wait_parser.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

#define HEADER(name, kind) PAK_MEMBER(struct pak_comments, #name, header.name, kind, false)
#define STATUS(name, kind) PAK_MEMBER(struct pak_comments, #name, status.name, kind, false)
#define TOTAL(name, kind) PAK_MEMBER(struct pak_comments, #name, totals.name, kind, false)
#define PART(list, name, kind) PAK_MEMBER(struct pak_read_##list, #name, name, kind, false)

/* All tables are in the order of writing, which makes the search short. */
static struct pak_member const keys[] = {
    HEADER(format_version, NUMBER),
    HEADER(run_id, WORD),
    HEADER(rank, NUMBER),
    HEADER(size, NUMBER),
    HEADER(world_rank, NUMBER),
    HEADER(world_size, NUMBER),
    HEADER(component, WORD),
    HEADER(component_rank, NUMBER),
    HEADER(component_size, NUMBER),
    HEADER(host, WORD),
    HEADER(pid, NUMBER),
    HEADER(pid_namespace, NUMBER),
    HEADER(mode, WORD),
    HEADER(stride, NUMBER),
    HEADER(interval, TIME),
    HEADER(standstill, TIME),
    HEADER(origin, TIME),
    HEADER(clock, WORD),
    HEADER(clock_offset, TIME),
    HEADER(clock_uncertainty, TIME),
    HEADER(clock_origin, TIME),
    HEADER(preloaded, NUMBER),
    STATUS(last_rows, WORD),
    STATUS(state, STATE),
    STATUS(signal, WORD),
    STATUS(signal_source, SOURCE),
    STATUS(exit_status, NUMBER),
    STATUS(finalized, NUMBER),
    STATUS(mpi_error, WORD),
    STATUS(ended, TIME),
    STATUS(write_error, NUMBER),
    STATUS(updated, TIME),
    STATUS(progress, NUMBER),
    STATUS(unchanged_for, TIME),
    STATUS(dropped, NUMBER),
    TOTAL(sites_updated, TIME),
    PAK_MEMBER(struct pak_comments, "totals_updated", totals.updated, TIME, false),
    TOTAL(rows, NUMBER),
    TOTAL(filtered, NUMBER),
    TOTAL(refused, NUMBER),
    TOTAL(untotalled, NUMBER),
    TOTAL(ring_memory, NUMBER),
    TOTAL(furthest_setup, WORD),
    TOTAL(catches_sigterm, NUMBER),
    TOTAL(coupler, WORD),
    TOTAL(coupler_site, ADDRESS),
    TOTAL(flush_time, TIME),
    TOTAL(paused, TIME),
    TOTAL(init_ended, TIME),
    TOTAL(finalize_began, TIME),
    PAK_MEMBER(struct pak_comments, "truncated", truncated, WORD, false),
    PAK_MEMBER(struct pak_comments, "newest_rows", newest_rows, NUMBER, false),
};

static struct pak_member const timer_parts[] = {
    PART(timer, name, WORD),      PART(timer, parent, NUMBER),  PART(timer, thread, NUMBER),
    PART(timer, calls, NUMBER),   PART(timer, inclusive, TIME), PART(timer, exclusive, TIME),
    PART(timer, running, NUMBER), PART(timer, mpi, TIME),       PART(timer, exchanges, TIME),
    PART(timer, shortest, TIME),  PART(timer, longest, TIME),
};

static struct pak_member const costs_parts[] = {PART(costs, timer, TIME), PART(costs, event, TIME),
                                                PART(costs, writing, TIME)};

/* The waits come last, so that a caller who does not want them can be spared their parsing. */
static struct pak_member const bin_parts[] = {PART(bin, end, TIME),      PART(bin, mpi, TIME),
                                              PART(bin, cpu, TIME),      PART(bin, queued, TIME),
                                              PART(bin, mapped, NUMBER), PART(bin, memory, NUMBER),
                                              PART(bin, waits, WAITS)};

#define CHECKPOINT(name, kind) PAK_MEMBER(struct pak_checkpoint, #name, name, kind, false)

static struct pak_member const checkpoint_parts[] = {
    CHECKPOINT(time, TIME),     CHECKPOINT(steps, NUMBER),  CHECKPOINT(waited, TIME),
    CHECKPOINT(timers, TOTALS), CHECKPOINT(before, TOTALS), CHECKPOINT(sites, TOTALS),
};

static struct pak_member const cores_parts[] = {PART(cores, busy_threads, NUMBER),
                                                PART(cores, idle_percent, NUMBER),
                                                PART(cores, allowed, RANKS)};

static struct pak_member const fact_parts[] = {PART(fact, key, WORD), PART(fact, value, WORD)};

static struct pak_member const steps_parts[] = {
    PART(steps, count, NUMBER),      PART(steps, cores, NUMBER),
    PART(steps, last, TIME),         PART(steps, wall_seconds, TIME),
    PART(steps, model_days, NUMBER), PART(steps, model_seconds, TIME),
    PART(steps, calendar, WORD),     PART(steps, calendar_assumed, NUMBER),
};

static struct pak_member const group_parts[] = {
    PART(group, id, NUMBER), PART(group, size, NUMBER), PART(group, reports, NUMBER),
    PART(group, time, TIME), PART(group, call, WORD),   PART(group, tid, NUMBER),
};

static struct pak_member const filter_parts[] = {
    PART(filter, file, WORD),
    PART(filter, id, NUMBER),
    PART(filter, rules, NUMBER),
    PART(filter, matched, WORD),
};

static struct pak_member const thread_parts[] = {
    PART(thread, thread, NUMBER), PART(thread, tid, NUMBER),       PART(thread, last_event, TIME),
    PART(thread, seconds, TIME),  PART(thread, asleep, TIME),      PART(thread, mpi_cpu, TIME),
    PART(thread, cpu, TIME),      PART(thread, mpi_calls, NUMBER), PART(thread, misuse, WORD),
};

static struct pak_member const field_parts[] = {
    PART(field, type, TYPE),        PART(field, name, WORD),          PART(field, component, WORD),
    PART(field, grid, WORD),        PART(field, put_idx, NUMBER),     PART(field, calls, NUMBER),
    PART(field, transfers, NUMBER), PART(field, seconds, TIME),       PART(field, longest, TIME),
    PART(field, date, WORD),        PART(field, local_seconds, TIME), PART(field, reached, WORD),
};

static struct pak_member const coupling_parts[] = {
    PART(coupling, source_component, WORD), PART(coupling, source_field, WORD),
    PART(coupling, put_idx, NUMBER),        PART(coupling, target_component, WORD),
    PART(coupling, target_field, WORD),     PART(coupling, end, WORD),
    PART(coupling, entry, NUMBER),          PART(coupling, period, WORD),
    PART(coupling, source_lag, WORD),       PART(coupling, target_lag, WORD),
};

static struct pak_member const clock_check_parts[] = {
    PART(clock_check, time, TIME),
    PART(clock_check, ahead, TIME),
    PART(clock_check, uncertainty, TIME),
};

static struct pak_member const wall_clock_parts[] = {
    PART(wall_clock, time, TIME),
    PAK_MEMBER(struct pak_read_wall_clock, "unix", unix_time, TIME, false),
};

static struct pak_member const function_parts[] = {
    PART(function, name, WORD),    PART(function, thread, NUMBER), PART(function, calls, NUMBER),
    PART(function, seconds, TIME), PART(function, longest, TIME),  PART(function, bytes, NUMBER),
};

static struct pak_member const site_parts[] = {
    PART(site, name, WORD),    PART(site, address, ADDRESS),    PART(site, thread, NUMBER),
    PART(site, calls, NUMBER), PART(site, seconds, TIME),       PART(site, bytes, NUMBER),
    PART(site, before, TIME),  PART(site, between_polls, TIME), PART(site, computes, NUMBER),
};

static struct pak_member const peer_parts[] = {
    PART(peer, rank, NUMBER),           PART(peer, sent, NUMBER),
    PART(peer, sent_bytes, NUMBER),     PART(peer, received, NUMBER),
    PART(peer, received_bytes, NUMBER), PART(peer, sent_sum, NUMBER),
    PART(peer, received_sum, NUMBER),   PART(peer, last_comm, NUMBER),
    PART(peer, last_tag, NUMBER),
};

static struct pak_member const comm_parts[] = {
    PART(comm, id, NUMBER),
    PART(comm, kind, COMM_KIND),
    PART(comm, size, NUMBER),
    PART(comm, rank, NUMBER),
    PART(comm, remote_size, NUMBER),
    PART(comm, members, RANKS),
    PART(comm, remote_members, RANKS),
    PART(comm, freed, NUMBER),
    PART(comm, collectives, NUMBER),
    PART(comm, recent, ITEMS),
    PART(comm, recent_bytes, ITEMS),
    PART(comm, site, ADDRESS),
    PART(comm, name, WORD),
    PART(comm, locks, ITEMS),
};

static struct pak_member const module_parts[] = {
    PART(module, path, WORD),   PART(module, base, ADDRESS),  PART(module, begin, ADDRESS),
    PART(module, end, ADDRESS), PART(module, build_id, WORD),
};

static struct pak_member const look_parts[] = {
    PART(look, first, TIME),     PART(look, time, TIME),  PART(look, progress, NUMBER),
    PART(look, omitted, NUMBER), PART(look, lacks, WORD),
};

static struct pak_member const stack_parts[] = {
    PART(stack, tid, NUMBER),   PART(stack, thread, NUMBER), PART(stack, state, THREAD_STATE),
    PART(stack, time, TIME),    PART(stack, name, WORD),     PART(stack, call, WORD),
    PART(stack, wchan, WORD),   PART(stack, file, WORD),     PART(stack, cpu, TIME),
    PART(stack, looks, NUMBER), PART(stack, steady, NUMBER), PART(stack, fault, WORD),
    PART(stack, address, WORD), PART(stack, whole, NUMBER),  PART(stack, frames, FRAMES),
};

static struct pak_member const sampling_parts[] = {
    PART(sampling, hertz, NUMBER), PART(sampling, count, NUMBER), PART(sampling, cpu, TIME),
    PART(sampling, lost, TIME),    PART(sampling, lacks, WORD),
};

static struct pak_member const sample_parts[] = {
    PART(sample, parent, NUMBER),
    PART(sample, frame, FRAME),
    PART(sample, start, ADDRESS),
    PART(sample, self, TIME),
};

static struct pak_member const binary_parts[] = {
    PART(binary, path, WORD), PART(binary, build_id, WORD), PART(binary, function, WORD)};

/* The keys that have parts, but no number. */
#define RECORD(name)                                                                               \
    {                                                                                              \
#name, name##_parts, PAK_COUNT_OF(name##_parts), offsetof(struct pak_read_totals, name)    \
    }

static struct record {
    char const *key;
    struct pak_member const *parts;
    size_t part_count;
    size_t offset;
} const records[] = {RECORD(costs),  RECORD(cores), RECORD(steps),   RECORD(group),
                     RECORD(filter), RECORD(look),  RECORD(sampling)};

/* Each entry starts with its number. */
union entry {
    int64_t number;
    struct pak_read_bin bin;
    struct pak_checkpoint checkpoint;
    struct pak_read_timer timer;
    struct pak_read_fact fact;
    struct pak_read_thread thread;
    struct pak_read_field field;
    struct pak_read_coupling coupling;
    struct pak_read_clock_check clock_check;
    struct pak_read_wall_clock wall_clock;
    struct pak_read_function function;
    struct pak_read_site site;
    struct pak_read_peer peer;
    struct pak_read_comm comm;
    struct pak_read_module module;
    struct pak_read_stack stack;
    struct pak_read_sample sample;
    struct pak_read_binary binary;
};

static int64_t number_at(void const *entries, size_t index, size_t size)
{
    return *(int64_t const *)((char const *)entries + index * size);
}

enum { FIRST_ENTRIES = 32 }; /* a power of two, as pak_grow expects */

/* Keeps the entries in order; one with the same number is replaced. */
static void *insert(void *entries, size_t *count, size_t size, union entry const *entry)
{
    size_t at = *count;
    while (at > 0 && number_at(entries, at - 1, size) >= entry->number)
        at--;
    if (at == *count || number_at(entries, at, size) != entry->number) {
        /* Growing from one entry would cost more than reading them, and pak_totals_trim follows. */
        if (*count == 0)
            entries = pak_reallocate(entries, FIRST_ENTRIES, size);
        else if (*count >= FIRST_ENTRIES)
            entries = pak_grow(entries, *count, size);
        char *const gap = (char *)entries + at * size;
        memmove(gap + size, gap, ((*count)++ - at) * size);
    }
    memcpy((char *)entries + at * size, entry, size);
    return entries;
}

/* X(entry, its list, its key, the flags of which a caller must give one to get it) */
#define DETAILS(X)                                                                                 \
    X(bin, bins, "history", PAK_READ_HISTORY | PAK_READ_TRENDS)                                    \
    X(checkpoint, checkpoints, "checkpoint", PAK_READ_TRENDS)                                      \
    X(timer, timers, "timer", PAK_READ_TIMERS)                                                     \
    X(fact, facts, "metadata", PAK_READ_TIMERS)                                                    \
    X(thread, threads, "thread", PAK_READ_STACKS)                                                  \
    X(field, fields, "field", 0)                                                                   \
    X(coupling, couplings, "coupling", 0)                                                          \
    X(function, functions, "mpi", PAK_READ_FUNCTIONS)                                              \
    X(site, sites, "site", PAK_READ_SITES)                                                         \
    X(comm, comms, "comm", 0)                                                                      \
    X(module, modules, "module", 0)                                                                \
    X(stack, stacks, "stack", PAK_READ_STACKS)                                                     \
    X(sample, samples, "sample", PAK_READ_SAMPLES)                                                 \
    X(binary, binaries, "binary", PAK_READ_STACKS | PAK_READ_SAMPLES)
/* A key is looked for in this order, and a long run has clock readings above all. */
#define ALL_LISTS(X)                                                                               \
    X(wall_clock, wall_clocks, "wall_clock", PAK_READ_CLOCKS)                                      \
    X(clock_check, clock_checks, "clock_check", PAK_READ_CLOCKS)                                   \
    DETAILS(X)                                                                                     \
    X(peer, peers, "peer", 0)

#define DEFINE_ADD(list, items, ...)                                                               \
    static void add_##list(struct pak_read_totals *totals, union entry const *entry)               \
    {                                                                                              \
        totals->items = insert(totals->items, &totals->list##_count, sizeof entry->list, entry);   \
    }
ALL_LISTS(DEFINE_ADD)

#define LIST(list, items, key, only_with)                                                          \
    {key, list##_parts, PAK_COUNT_OF(list##_parts), add_##list, only_with},

static struct list {
    char const *name;
    struct pak_member const *parts;
    size_t part_count;
    void (*add)(struct pak_read_totals *totals, union entry const *entry);
    unsigned only_with;
} const all_lists[] = {ALL_LISTS(LIST)};

/* What follows `name` and `separator` at the start of the text, or NULL. */
PAK_INLINE char *after_name(char *text, char const *name, char separator)
{
    for (; *name; name++, text++)
        if (*name != *text)
            return NULL;
    return *text == separator ? text + 1 : NULL;
}

static bool parse(enum pak_value_kind kind, char *text, void *value, struct pak_pool *pool)
{
    if (kind == PAK_VALUE_RANKS)
        return pak_parse_rank_list(text, value, pool);
    if (kind == PAK_VALUE_ITEMS)
        return pak_parse_item_list(text, value, pool);
    if (kind == PAK_VALUE_WAITS)
        return pak_parse_waits(text, value, pool);
    if (kind == PAK_VALUE_TOTALS)
        return pak_parse_leading_totals(text, value);
    if (kind == PAK_VALUE_FRAME)
        return pak_parse_frame(text, value);
    if (kind == PAK_VALUE_FRAMES)
        return pak_parse_frame_list(text, value, pool);
    if (kind != PAK_VALUE_WORD)
        return pak_parse_value(kind, text, value);
    *(char const **)value = pak_pool_keep(pool, text, pak_decode_value(text));
    return true;
}

/* The value ends at `separator` or a NUL. Returns what follows it, or NULL if it is bad. */
PAK_INLINE char *assign(void *object, struct pak_member const *member, char *text, char separator,
                        struct pak_pool *pool)
{
    void *const value = pak_member_of(object, member);
    int64_t number = 0;
    char *end = member->kind == PAK_VALUE_NUMBER ? pak_quick_number(text, &number)
                : member->kind == PAK_VALUE_TIME ? pak_quick_time(text, &number)
                                                 : NULL;
    if (end && (*end == separator || *end == '\0')) {
        *(int64_t *)value = number;
        return end + (*end != '\0');
    }
    end = strchrnul(text, separator);
    char *const next = end + (*end != '\0');
    *end = '\0';
    return parse(member->kind, text, value, pool) ? next : NULL;
}

/* Searches from `*next` on, and sets it just past the member found. Moves `*text` to the value. */
PAK_INLINE struct pak_member const *find_member(struct pak_member const *members, size_t count,
                                                size_t *next, char **text, char separator)
{
    for (size_t tries = 0, i = *next; tries < count; tries++, i++) {
        i = i < count ? i : 0;
        char *const value = after_name(*text, members[i].name, separator);
        if (value) {
            *text = value;
            *next = i + 1;
            return &members[i];
        }
    }
    return NULL;
}

static void clear(void *object, struct pak_member const *members, size_t count,
                  struct pak_pool *pool)
{
    char const *const empty = pak_pool_keep(pool, "", 0);
    for (size_t i = 0; i < count; i++)
        pak_member_clear(object, &members[i], empty);
}

/* An entry without its identifying members is rejected here, so that no caller has to check. */
static bool has_its_key(struct list const *list, union entry const *entry)
{
    if (list->add == add_field)
        return entry->field.type >= 0 && entry->field.type < PAK_EVENT_TYPE_COUNT;
    if (list->add == add_bin)
        return entry->bin.end != PAK_NO_TIME;
    if (list->add == add_checkpoint)
        return entry->checkpoint.time >= 0;
    if (list->add == add_site)
        return entry->site.name[0] != '\0';
    if (list->add == add_peer)
        return entry->peer.rank >= 0;
    if (list->add == add_stack)
        return entry->stack.state >= 0;
    if (list->add == add_comm)
        return entry->comm.kind >= 0;
    return list->add != add_module || (entry->module.base >= 0 && entry->module.begin >= 0);
}

static bool read_parts(void *object, struct pak_member const *members, size_t count, char *parts,
                       struct pak_pool *pool)
{
    clear(object, members, count, pool);
    for (size_t next = 0; parts && *parts;) {
        struct pak_member const *const part = find_member(members, count, &next, &parts, ':');
        if (part)
            parts = assign(object, part, parts, ' ', pool);
        else if (*(parts = strchrnul(parts, ' ')))
            parts++;
    }
    return parts != NULL;
}

static bool read_entry(struct pak_read_totals *totals, struct list const *list, char const *number,
                       char *parts, unsigned lists, struct pak_pool *pool)
{
    union entry entry;
    bool const skips_waits = list->add == add_bin && !(lists & PAK_READ_HISTORY);
    if (skips_waits)
        entry.bin.waits = (struct pak_read_waits){0};
    if (!pak_parse_value(PAK_VALUE_NUMBER, number, &entry.number) || entry.number < 0)
        return false;
    if (!read_parts(&entry, list->parts, list->part_count - skips_waits, parts, pool) ||
        !has_its_key(list, &entry))
        return false;
    list->add(totals, &entry);
    return true;
}

static bool is_wanted(struct list const *list, char const *parts, unsigned lists)
{
    if (lists & PAK_READ_NO_LISTS)
        return false;
    return list->only_with == 0 || (list->only_with & lists) ||
           (list->add == add_timer && (lists & PAK_READ_RUNNING_TIMERS) &&
            strstr(parts, "running:1"));
}

bool pak_comments_read(struct pak_comments *comments, char *key, char *value, unsigned lists,
                       struct pak_pool *pool)
{
    if (!strchr(key, '.')) {
        struct pak_member const *const member =
            find_member(keys, PAK_COUNT_OF(keys), &comments->next_key, &key, '\0');
        for (size_t i = 0; !member && i < PAK_COUNT_OF(records); i++)
            if (strcmp(key, records[i].key) == 0)
                return read_parts((char *)&comments->totals + records[i].offset, records[i].parts,
                                  records[i].part_count, value, pool);
        return !member || assign(comments, member, value, '\0', pool);
    }
    for (struct list const *list = all_lists; list < all_lists + PAK_COUNT_OF(all_lists); list++) {
        char *const number = after_name(key, list->name, '.');
        if (!number)
            continue;
        number[-1] = '\0';
        return !is_wanted(list, value, lists) ||
               read_entry(&comments->totals, list, number, value, lists, pool);
    }
    return true;
}

struct pak_read_comm const *pak_totals_comm(struct pak_read_totals const *totals, int64_t id)
{
    for (size_t i = 0; id >= 0 && i < totals->comm_count; i++)
        if (totals->comms[i].id == id)
            return &totals->comms[i];
    return NULL;
}

struct pak_read_module const *pak_totals_module(struct pak_read_totals const *totals, int64_t site)
{
    for (size_t i = 0; i < totals->module_count; i++)
        if (site >= totals->modules[i].begin && site < totals->modules[i].end)
            return &totals->modules[i];
    return NULL;
}

struct pak_read_site const *pak_totals_site(struct pak_read_totals const *totals, int64_t number)
{
    return PAK_FIND(totals->sites, totals->site_count, &number, pak_order_int64s);
}

struct pak_read_timer const *pak_totals_parent(struct pak_read_totals const *totals, size_t index)
{
    return PAK_FIND(totals->timers, index, &totals->timers[index].parent, pak_order_int64s);
}

void pak_comments_init(struct pak_comments *comments, struct pak_pool *pool)
{
    *comments = (struct pak_comments){0};
    clear(comments, keys, PAK_COUNT_OF(keys), pool);
    for (size_t i = 0; i < PAK_COUNT_OF(records); i++)
        clear((char *)&comments->totals + records[i].offset, records[i].parts,
              records[i].part_count, pool);
}

#define TRIM(list, items, ...)                                                                     \
    totals->items = trimmed(totals->items, totals->list##_count, sizeof *totals->items);
#define DROP(list, items, ...) free(totals->items), totals->items = NULL, totals->list##_count = 0;

static void *trimmed(void *entries, size_t count, size_t size)
{
    return entries ? pak_reallocate(entries, count, size) : NULL;
}

void pak_totals_trim(struct pak_read_totals *totals)
{
    ALL_LISTS(TRIM)
}

void pak_totals_drop_details(struct pak_read_totals *totals)
{
    DETAILS(DROP)
}

void pak_comments_free(struct pak_comments *comments)
{
    struct pak_read_totals *const totals = &comments->totals;
    ALL_LISTS(DROP)
    *totals = (struct pak_read_totals){.updated = PAK_NO_TIME,
                                       .sites_updated = PAK_NO_TIME,
                                       .furthest_setup = "",
                                       .init_ended = PAK_NO_TIME,
                                       .finalize_began = PAK_NO_TIME,
                                       .steps.calendar = "",
                                       .group.call = "",
                                       .look.lacks = "",
                                       .sampling.lacks = ""};
}
