#include "report/unmatched_rules.h"

#include "format/json.h"
#include "report/labels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The whole text fits a line of the log. */
enum { RULES_NAMED = 5, PATTERN_BYTES_SHOWN = 120 };

size_t pak_unmatched_rule_count(struct pak_filter const *filter)
{
    size_t count = 0;
    for (size_t i = 0; i < filter->count; i++)
        count += !PAK_GET(filter->rules[i].has_matched);
    return count;
}

/* Returns NULL without memory. */
static char *rule_text(struct pak_filter_rule const *rule, size_t most)
{
    size_t const length = strlen(rule->pattern);
    char *text = NULL;
    return asprintf(&text, "%s %s%.*s%s", rule->excludes ? "EXCLUDE" : "INCLUDE",
                    rule->is_mangled ? "MANGLED " : "", (int)(length < most ? length : most),
                    rule->pattern, length > most ? "..." : "") < 0
               ? NULL
               : text;
}

/* Replaces *text, with NULL if there is no memory. */
static void append_rule(char **text, char const *separator, struct pak_filter_rule const *rule)
{
    char *const before = *text;
    char *const raw = rule_text(rule, PATTERN_BYTES_SHOWN);
    char *const printable = raw ? pak_printable_name(raw) : NULL;
    if (!printable ||
        asprintf(text, "%s%sline %d, %s", before, separator, rule->line, printable) < 0)
        *text = NULL;
    free(printable);
    free(raw);
    free(before);
}

char *pak_unmatched_rules_text(struct pak_filter const *filter, char const *where)
{
    size_t const count = pak_unmatched_rule_count(filter);
    char *const path = pak_printable_name(filter->path);
    char *text = NULL;
    if (!path || asprintf(&text, "%zu rule%s of %s matched no timer or traced region%s", count,
                          count == 1 ? "" : "s", path, where) < 0)
        text = NULL;
    free(path);
    size_t named = 0;
    for (size_t i = 0; text && i < filter->count && named < RULES_NAMED; i++)
        if (!PAK_GET(filter->rules[i].has_matched))
            append_rule(&text, named++ ? "; " : ": ", &filter->rules[i]);
    if (!text || named >= count)
        return text;
    char *whole = NULL;
    bool const ok = asprintf(&whole, "%s; and %zu more", text, count - named) >= 0;
    free(text);
    return ok ? whole : NULL;
}

bool pak_unmatched_rules_to_json(struct pak_filter const *filter, cJSON *array)
{
    bool ok = true;
    for (size_t i = 0; ok && i < filter->count; i++) {
        struct pak_filter_rule const *const rule = &filter->rules[i];
        if (PAK_GET(rule->has_matched))
            continue;
        char *const text = rule_text(rule, SIZE_MAX);
        cJSON *const entry = pak_json_add(&ok, array, NULL, cJSON_CreateObject());
        pak_json_add(&ok, entry, "file", pak_json_text(filter->path));
        pak_json_add(&ok, entry, "line", pak_json_optional(rule->line));
        pak_json_add(&ok, entry, "rule", text ? pak_json_text(text) : NULL);
        free(text);
    }
    return ok;
}
