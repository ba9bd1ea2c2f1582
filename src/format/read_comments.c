#include "format/read_comments.h"

#include "format/read_memory.h"
#include "format/read_value.h"

#include <stdlib.h>

/* clang-format off */
#define MEMBER(type, name, path, kind) {name, PAK_VALUE_##kind, offsetof(type, path), false}
/* clang-format on */
#define HEADER(name, kind) MEMBER(struct pak_comments, #name, header.name, kind)
#define STATUS(name, kind) MEMBER(struct pak_comments, #name, status.name, kind)
#define TOTAL(name, kind) MEMBER(struct pak_comments, #name, totals.name, kind)
#define PART(list, name, kind) MEMBER(struct pak_read_##list, #name, name, kind)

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
    HEADER(mode, WORD),
    HEADER(stride, NUMBER),
    HEADER(interval, TIME),
    HEADER(origin, TIME),
    HEADER(clock, WORD),
    HEADER(clock_offset, TIME),
    HEADER(clock_uncertainty, TIME),
    STATUS(state, STATE),
    STATUS(signal, WORD),
    STATUS(signal_source, SOURCE),
    STATUS(exit_status, NUMBER),
    STATUS(write_error, NUMBER),
    STATUS(updated, TIME),
    STATUS(progress, NUMBER),
    STATUS(unchanged_for, TIME),
    STATUS(dropped, NUMBER),
    MEMBER(struct pak_comments, "totals_updated", totals.updated, TIME),
    TOTAL(rows, NUMBER),
    TOTAL(filtered, NUMBER),
    TOTAL(refused, NUMBER),
    TOTAL(untotalled, NUMBER),
    TOTAL(flush_time, TIME),
    MEMBER(struct pak_comments, "truncated", truncated, WORD),
};

static struct pak_member const timer_parts[] = {
    PART(timer, name, WORD),      PART(timer, parent, NUMBER),  PART(timer, thread, NUMBER),
    PART(timer, calls, NUMBER),   PART(timer, inclusive, TIME), PART(timer, exclusive, TIME),
    PART(timer, running, NUMBER),
};

static struct pak_member const field_parts[] = {
    PART(field, type, TYPE),        PART(field, name, WORD),      PART(field, component, WORD),
    PART(field, grid, WORD),        PART(field, put_idx, NUMBER), PART(field, calls, NUMBER),
    PART(field, transfers, NUMBER), PART(field, seconds, TIME),   PART(field, longest, TIME),
    PART(field, date, WORD),
};

static struct pak_member const coupling_parts[] = {
    PART(coupling, source_component, WORD), PART(coupling, source_field, WORD),
    PART(coupling, put_idx, NUMBER),        PART(coupling, target_component, WORD),
    PART(coupling, target_field, WORD),
};

static struct pak_member const clock_check_parts[] = {
    PART(clock_check, time, TIME),
    PART(clock_check, ahead, TIME),
    PART(clock_check, uncertainty, TIME),
};

static struct pak_member const wall_clock_parts[] = {
    PART(wall_clock, time, TIME),
    MEMBER(struct pak_read_wall_clock, "unix", unix_time, TIME),
};

/* Each entry starts with its number. */
union entry {
    int64_t number;
    struct pak_read_timer timer;
    struct pak_read_field field;
    struct pak_read_coupling coupling;
    struct pak_read_clock_check clock_check;
    struct pak_read_wall_clock wall_clock;
};

static int64_t number_at(void const *entries, size_t index, size_t size)
{
    return *(int64_t const *)((char const *)entries + index * size);
}

/* Keeps the entries in order; one with the same number is replaced. */
static void *insert(void *entries, size_t *count, size_t size, union entry const *entry)
{
    size_t at = *count;
    while (at > 0 && number_at(entries, at - 1, size) >= entry->number)
        at--;
    if (at == *count || number_at(entries, at, size) != entry->number) {
        entries = pak_grow(entries, *count, size);
        char *const gap = (char *)entries + at * size;
        memmove(gap + size, gap, ((*count)++ - at) * size);
    }
    memcpy((char *)entries + at * size, entry, size);
    return entries;
}

#define DEFINE_ADD(list)                                                                           \
    static void add_##list(struct pak_read_totals *totals, union entry const *entry)               \
    {                                                                                              \
        totals->list##s =                                                                          \
            insert(totals->list##s, &totals->list##_count, sizeof entry->list, entry);             \
    }
DEFINE_ADD(timer)
DEFINE_ADD(field)
DEFINE_ADD(coupling)
DEFINE_ADD(clock_check)
DEFINE_ADD(wall_clock)

/* clang-format off */
#define LIST(list, only_with) {#list, list##_parts, PAK_COUNT_OF(list##_parts), add_##list, only_with}
/* clang-format on */

static struct list {
    char const *name;
    struct pak_member const *parts;
    size_t part_count;
    void (*add)(struct pak_read_totals *totals, union entry const *entry);
    unsigned only_with;
} const all_lists[] = {
    LIST(timer, PAK_READ_TIMERS),
    LIST(field, 0),
    LIST(coupling, 0),
    LIST(clock_check, PAK_READ_CLOCKS),
    LIST(wall_clock, PAK_READ_CLOCKS),
};

static bool is_named(char const *name, char const *key)
{
    return name[0] == key[0] && name[1] == key[1] && strcmp(name, key) == 0;
}

static int hex_digit(char c)
{
    int const letter = c | ' ';
    return c >= '0' && c <= '9' ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static char const *keep_decoded(struct pak_pool *pool, char *value)
{
    char *out = value;
    for (char const *in = value; *in; out++) {
        int const high = in[0] == '%' ? hex_digit(in[1]) : -1;
        int const low = high >= 0 ? hex_digit(in[2]) : -1;
        bool const encoded = low >= 0 && high + low > 0;
        *out = (char)(encoded ? 16 * high + low : *in);
        in += encoded ? 3 : 1;
    }
    return pak_pool_keep(pool, value, (size_t)(out - value));
}

static bool assign(void *object, struct pak_member const *members, size_t count, char const *key,
                   char *value, struct pak_pool *pool)
{
    for (struct pak_member const *member = members; member < members + count; member++) {
        if (!is_named(member->name, key))
            continue;
        if (member->kind != PAK_VALUE_WORD)
            return pak_parse_value(member->kind, value, pak_member_of(object, member));
        *(char const **)pak_member_of(object, member) = keep_decoded(pool, value);
        break;
    }
    return true;
}

static void clear(void *object, struct pak_member const *members, size_t count,
                  struct pak_pool *pool)
{
    char const *const empty = pak_pool_keep(pool, "", 0);
    for (size_t i = 0; i < count; i++)
        pak_member_clear(object, &members[i], empty);
}

static bool read_entry(struct pak_read_totals *totals, struct list const *list, char const *number,
                       char *parts, struct pak_pool *pool)
{
    union entry entry = {0};
    if (!pak_parse_value(PAK_VALUE_NUMBER, number, &entry.number) || entry.number < 0)
        return false;
    clear(&entry, list->parts, list->part_count, pool);
    while (*parts) {
        char *const part = parts;
        char *const end = strchrnul(part, ' ');
        parts = end + (*end != '\0');
        *end = '\0';
        char *const colon = strchr(part, ':');
        if (!colon)
            continue;
        *colon = '\0';
        if (!assign(&entry, list->parts, list->part_count, part, colon + 1, pool))
            return false;
    }
    if (list->add == add_field && entry.field.type < 0)
        return false;
    list->add(totals, &entry);
    return true;
}

bool pak_comments_read(struct pak_comments *comments, char *key, char *value, unsigned lists,
                       struct pak_pool *pool)
{
    char *const dot = strchr(key, '.');
    if (!dot)
        return assign(comments, keys, PAK_COUNT_OF(keys), key, value, pool);
    *dot = '\0';
    for (struct list const *list = all_lists; list < all_lists + PAK_COUNT_OF(all_lists); list++)
        if ((list->only_with & ~lists) == 0 && is_named(list->name, key))
            return read_entry(&comments->totals, list, dot + 1, value, pool);
    return true;
}

void pak_comments_init(struct pak_comments *comments, struct pak_pool *pool)
{
    *comments = (struct pak_comments){0};
    clear(comments, keys, PAK_COUNT_OF(keys), pool);
}

void pak_comments_free(struct pak_comments *comments)
{
    free(comments->totals.timers);
    free(comments->totals.fields);
    free(comments->totals.couplings);
    free(comments->totals.clock_checks);
    free(comments->totals.wall_clocks);
    comments->totals = (struct pak_read_totals){.updated = PAK_NO_TIME};
}
