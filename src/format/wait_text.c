#include "format/wait_text.h"

#include "format/escape.h"
#include "format/number.h"
#include "format/row.h"

char const *const pak_awaited_names[PAK_AWAITED_KIND_COUNT] = {
    [PAK_AWAITED_NOTHING] = "other",    [PAK_AWAITED_FIELD] = "",
    [PAK_AWAITED_RANKS] = "ranks",      [PAK_AWAITED_COMM] = "comm",
    [PAK_AWAITED_ANY_OF_RANKS] = "any", [PAK_AWAITED_ANY_OF_COMM] = "any_in",
    [PAK_AWAITED_ANSWERER] = "answerer"};

/* A plus sign would end the wait. */
static char *put_name(char *out, struct pak_name const *name)
{
    char const *text = name->text;
    for (char const *plus; (plus = strchr(text, '+')); text = plus + 1)
        out = pak_put_string(pak_put_value(out, text, (size_t)(plus - text)), "%2B");
    return pak_put_value(out, text, strlen(text));
}

char *pak_put_wait(char *out, struct pak_wait const *wait)
{
    enum { DIGITS_BELOW_MICROSECONDS = 3 };
    struct pak_awaited const *const on = &wait->on;
    out = pak_put_seconds(out, wait->time + PAK_MICROSECOND / 2) - DIGITS_BELOW_MICROSECONDS;
    out = pak_put_string(pak_put_string(out, "/"), pak_awaited_names[on->kind]);
    if (on->kind == PAK_AWAITED_FIELD) {
        out = pak_put_string(out, pak_event_type_name(on->type));
        if (on->put_idx >= 0)
            out = pak_put_optional(pak_put_string(out, "."), on->put_idx);
        return put_name(pak_put_string(out, "/"), on->name);
    }
    if (pak_awaited_has_comm(on->kind))
        return pak_put_optional(pak_put_string(out, "/"), on->comm);
    if (!pak_awaited_has_ranks(on->kind))
        return out;
    out = pak_put_optional(pak_put_string(out, "/"), on->lowest);
    return on->highest > on->lowest ? pak_put_optional(pak_put_string(out, "-"), on->highest) : out;
}
