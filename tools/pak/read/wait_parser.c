#include "read/wait_parser.h"

#include "read/value.h"
#include "util/numbers.h"

static bool parse_number(char const *text, int64_t highest, int64_t *number)
{
    return text && pak_parse_value(PAK_VALUE_NUMBER, text, number) && *number >= 0 &&
           *number <= highest;
}

static bool parse_ranks(char *text, struct pak_read_wait *wait)
{
    char const *const first = strsep(&text, "-");
    int64_t lowest = 0;
    int64_t highest = 0;
    if (!parse_number(first, INT32_MAX, &lowest) ||
        !parse_number(text ? text : first, INT32_MAX, &highest))
        return false;
    wait->lowest = (int32_t)lowest;
    wait->highest = (int32_t)highest;
    return lowest <= highest;
}

/* Leaves the wait without a kind if the word is no event type. */
static bool parse_field(char *word, char *name, struct pak_read_wait *wait, struct pak_pool *pool)
{
    int64_t type = 0;
    int64_t put_idx = PAK_NO_NUMBER;
    if (!pak_parse_value(PAK_VALUE_TYPE, strsep(&word, "."), &type) || type < 0)
        return true;
    if (!name || (word && !parse_number(word, INT16_MAX, &put_idx)))
        return false;
    wait->kind = PAK_AWAITED_FIELD;
    wait->type = (uint8_t)type;
    wait->put_idx = (int16_t)put_idx;
    wait->field = pak_pool_keep(pool, name, pak_decode_value(name));
    return true;
}

static bool parse_wait(char *text, struct pak_read_wait *wait, struct pak_pool *pool)
{
    if (!pak_parse_value(PAK_VALUE_TIME, strsep(&text, "/"), &wait->time) || wait->time < 0)
        return false;
    char *const word = strsep(&text, "/");
    if (!word || !word[0])
        return false;
    for (int kind = 0; kind < PAK_AWAITED_KIND_COUNT; kind++) {
        if (strcmp(word, pak_awaited_names[kind]) != 0)
            continue;
        wait->kind = (uint8_t)kind;
        if (pak_awaited_has_ranks(kind))
            return parse_ranks(text, wait);
        return !pak_awaited_has_comm(kind) || parse_number(text, INT64_MAX, &wait->comm);
    }
    return parse_field(word, text, wait, pool);
}

bool pak_parse_waits(char *text, struct pak_read_waits *waits, struct pak_pool *pool)
{
    *waits = (struct pak_read_waits){0};
    for (char *rest = text[0] ? text : NULL; rest;) {
        struct pak_read_wait wait = {0};
        if (!parse_wait(strsep(&rest, "+"), &wait, pool))
            return false;
        if (wait.kind != PAK_AWAITED_NOTHING && waits->count < PAK_WAITS_WRITTEN)
            waits->items[waits->count++] = wait;
        else if (wait.kind != PAK_AWAITED_ANSWERER)
            pak_add_figure(&waits->rest, wait.time);
    }
    return true;
}
