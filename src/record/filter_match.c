/* Which rules of a filter match a region. A rule is tried on the name as it stands. It is tried on
 * another spelling only if its shape shows that it means one, so that `*_` or `*int*` does not
 * suddenly match every function. */
#include "record/filter.h"

#include "base/guard.h"
#include "base/prefix.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* A Fortran name has at most 63 characters. */
enum { FORTRAN_NAME_BYTES = 192 };

/* How compilers spell a module's procedure. */
static struct spelling {
    char const *prefix, *separator, *suffix;
    bool is_common;  /* the separator also occurs in ordinary names */
    bool is_swapped; /* the procedure comes first */
} const spellings[] = {
    {"__", "_MOD_", "", false, false},  /* GNU */
    {"__", "_NMOD_", "", false, false}, /* IBM */
    {"_QM", "P", "", true, false},      /* Flang */
    {"", "_mp_", "_", true, false},     /* Intel */
    {"", ".", "_", true, false},        /* Intel, in debugging information */
    {"", "$", "_", true, true},         /* Cray */
    {"", "_", "_", true, false},        /* NVIDIA */
};

static bool ends_with(char const *text, char last)
{
    return text[0] && text[strlen(text) - 1] == last;
}

static bool is_literal(char const *pattern)
{
    return !strpbrk(pattern, "*?[");
}

static bool fits(char const *pattern, char const *text, int flags)
{
    return fnmatch(pattern, text, flags) == 0;
}

/* A C function whose name ends in an underscore cannot be told from a Fortran procedure. */
static bool is_fortran(struct pak_region const *region)
{
    return region->symbol && !pak_starts_with(region->symbol, "_Z") &&
           (strstr(region->name, "::") || ends_with(region->symbol, '_'));
}

static bool has_letter_besides(char const *pattern, char const *separator)
{
    size_t letters = 0;
    for (char const *at = pattern; *at; at++)
        letters += isalpha((unsigned char)*at) != 0;
    for (char const *at = separator; *at; at++)
        letters -= isalpha((unsigned char)*at) != 0;
    return letters > 0;
}

static bool means_spelling(char const *pattern, struct spelling const *spelling,
                           bool is_surely_fortran)
{
    if (!strcasestr(pattern, spelling->separator))
        return false;
    if (spelling->prefix[0])
        return pak_starts_with(pattern, spelling->prefix) ||
               (!spelling->is_common && strstr(pattern, spelling->separator));
    if (is_literal(pattern))
        return ends_with(pattern, '_');
    if (strcmp(spelling->separator, "_") == 0 || !has_letter_besides(pattern, spelling->separator))
        return false;
    return ends_with(pattern, '_') || (is_surely_fortran && pattern[0] != '*');
}

static bool fits_module_procedure(char const *pattern, struct pak_region const *region)
{
    char const *const module = region->name;
    char const *const colons = strstr(module, "::");
    if (!colons || strchr(colons + 2, ':') || strlen(module) > FORTRAN_NAME_BYTES - 16)
        return false;
    int const length = (int)(colons - module);
    for (struct spelling const *each = spellings; each < spellings + PAK_COUNT_OF(spellings);
         each++) {
        if (!means_spelling(pattern, each, is_fortran(region)))
            continue;
        char symbol[FORTRAN_NAME_BYTES];
        if (each->is_swapped)
            (void)snprintf(symbol, sizeof symbol, "%s%s%.*s%s", colons + 2, each->separator, length,
                           module, each->suffix);
        else
            (void)snprintf(symbol, sizeof symbol, "%s%.*s%s%s%s", each->prefix, length, module,
                           each->separator, colons + 2, each->suffix);
        if (fits(pattern, symbol, FNM_CASEFOLD))
            return true;
    }
    return false;
}

/* Whether `longer` is `shorter` and an underscore, in any case. */
static bool adds_underscore(char const *longer, char const *shorter)
{
    size_t const length = strlen(shorter);
    return length > 0 && strncasecmp(longer, shorter, length) == 0 &&
           strcmp(longer + length, "_") == 0;
}

static bool matches_as_fortran(struct pak_filter_rule const *rule, struct pak_region const *region)
{
    char const *const pattern = rule->pattern;
    if (region->is_function ? !is_fortran(region) : rule->is_mangled)
        return false;
    if (!is_literal(pattern))
        return fits_module_procedure(pattern, region);
    if (!region->is_function)
        return adds_underscore(pattern, region->name) || fits_module_procedure(pattern, region);
    return strcasecmp(pattern, region->name) == 0 || adds_underscore(region->name, pattern) ||
           fits_module_procedure(pattern, region);
}

/* Where there is a symbol, a MANGLED rule tells overloads apart. */
static bool matches_as_signature(struct pak_filter_rule const *rule,
                                 struct pak_region const *region)
{
    bool const applies = rule->is_mangled ? region->is_function && !region->symbol
                                          : region->is_function || strstr(region->name, "::");
    return applies && ((rule->function && fits(rule->function, region->name, 0)) ||
                       (rule->members && fits(rule->members, region->name, 0)));
}

static bool matches(struct pak_filter_rule const *rule, struct pak_region const *region)
{
    return fits(rule->pattern, rule->is_mangled && region->symbol ? region->symbol : region->name,
                0) ||
           matches_as_signature(rule, region) || matches_as_fortran(rule, region);
}

bool pak_filter_excludes(struct pak_filter *filter, struct pak_region region)
{
    if (!filter || filter->count == 0)
        return false;
    struct pak_guard guard; /* wildcards depend on the locale */
    pak_guard_enter(&guard);
    struct pak_filter_rule const *last = NULL;
    for (size_t i = filter->count; i-- > 0;) {
        struct pak_filter_rule *const rule = &filter->rules[i];
        if ((last && PAK_GET(rule->has_matched)) || !matches(rule, &region))
            continue;
        PAK_SET(rule->has_matched, true);
        last = last ? last : rule;
    }
    pak_guard_leave(&guard);
    return last && last->excludes;
}
