/* A pattern is turned into a signature in which letters stand for its wildcards. That is cut down
 * to a name just as a timer's is, and turned back into a pattern. */
#include "format/signature_rule.h"

#include "base/prefix.h"
#include "format/function_name.h"
#include "pak.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The stand-ins are never part of UTF-8, and count as letters in a function's name. */
#define WILDCARDS "*?[]"
#define STAND_INS "\xFF\xFE\xFD\xFC"
#define ANY '\xFF'
/* This keeps a stand-in from joining the word `operator`. */
#define WORD_BREAK '\x01'

enum { NAME_BYTES = PAK_MAX_NAME_BYTES + 1 };

struct texts {
    char signature[2 * NAME_BYTES];
    char name[NAME_BYTES];
    char pattern[2 * NAME_BYTES];
};

static bool ends_with(char const *start, char const *end, char const *tail)
{
    size_t const length = strlen(tail);
    return (size_t)(end - start) >= length && memcmp(end - length, tail, length) == 0;
}

static bool ends_with_word(char const *start, char const *end, char const *word)
{
    if (!ends_with(start, end, word))
        return false;
    char const *const at = end - strlen(word);
    return at == start || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
}

/* A wildcard after a type stands for a blank or a pointer: scorep-score writes `?` for both. */
static bool ends_with_type(char const *start, char const *end)
{
    static char const *const types[] = {
        "void",     "bool",   "char",    "short",  "int",   "long", "signed", "float",
        "unsigned", "double", "virtual", "static", "const", "auto", "inline", "constexpr"};
    for (size_t i = 0; i < PAK_COUNT_OF(types); i++)
        if (ends_with_word(start, end, types[i]))
            return true;
    return ends_with(start, end, "_t") ||
           (ends_with(start, end, "&") && !ends_with(start, end, "operator&"));
}

/* Whether the wildcard character at `at` is meant as itself. */
static bool is_part_of_signature(char const *at, char const *start, char const *end)
{
    if (*at == '*')
        return ends_with_word(start, end, "operator") && (at[1] == '(' || at[1] == '=');
    return pak_starts_with(at, "[]") || pak_starts_with(at, "[abi:") ||
           (*at == ']' && !memchr(start, STAND_INS[2], (size_t)(end - start)));
}

/* Returns whether the pattern ends in a wildcard in or after template arguments, as `Grid<*` does.
 * That one is left out. */
static bool write_signature(char *const start, char const *pattern)
{
    char *end = start;
    bool is_in_parameters = false;
    int open_angles = 0;
    for (char const *at = pattern; *at; at++) {
        bool const is_escaped = *at == '\\' && at[1];
        at += is_escaped;
        char const *const wildcard = is_escaped ? NULL : strchr(WILDCARDS, *at);
        bool const follows_arguments = end > start && end[-1] == '>';
        if (wildcard && *at == '*' && !at[1] && !is_in_parameters &&
            (open_angles > 0 || follows_arguments) && !strstr(pattern, "operator")) {
            *end = '\0';
            return true;
        }
        if (!wildcard || is_part_of_signature(at, start, end))
            *end = *at;
        else if (!is_in_parameters && (*at == '*' || *at == '?') &&
                 (ends_with_type(start, end) || (*at == '?' && follows_arguments)))
            *end = ' ';
        else if (*at == '?' && end > start && end[-1] == ' ')
            continue;
        else
            *end = STAND_INS[wildcard - WILDCARDS];
        is_in_parameters |= *end == '(';
        open_angles += (*end == '<') - (*end == '>');
        end++;
        if (wildcard && pak_starts_with(at + 1, "operator"))
            *end++ = WORD_BREAK;
    }
    *end = '\0';
    return false;
}

static void write_pattern(char *out, char const *name)
{
    for (; *name; name++) {
        if (*name == WORD_BREAK)
            continue;
        char const *const stand_in = strchr(STAND_INS, *name);
        if (strchr(WILDCARDS "\\", *name))
            *out++ = '\\';
        *out++ = (char)(stand_in ? WILDCARDS[stand_in - STAND_INS] : *name);
    }
    *out = '\0';
}

static bool has_letter(char const *text)
{
    while (*text && !isalpha((unsigned char)*text))
        text++;
    return *text != '\0';
}

/* `*(int)` and `sea::*(int)` choose functions by their parameters, which a name cannot do. */
static bool names_a_function(char const *name, char const *signature)
{
    char const *const parameters = strrchr(signature, '(');
    return has_letter(name) &&
           !(name[strlen(name) - 1] == ANY && parameters && has_letter(parameters));
}

static void read_signature(struct pak_filter_rule *rule, struct texts *texts)
{
    char const *const pattern = rule->pattern;
    bool has_members = false;
    if (strlen(pattern) >= NAME_BYTES)
        return;
    if (rule->is_mangled && pak_starts_with(pattern, "_Z")) {
        if (!pak_cxx_function_name(texts->name, NAME_BYTES, pattern))
            return;
    } else {
        if (!strpbrk(pattern, "(<") && !(strchr(pattern, ' ') && strstr(pattern, "::")))
            return;
        has_members = write_signature(texts->signature, pattern);
        pak_plain_function_name(texts->name, NAME_BYTES, texts->signature);
        if (strcmp(texts->name, texts->signature) == 0 ||
            !names_a_function(texts->name, texts->signature))
            return;
    }
    write_pattern(texts->pattern, texts->name);
    rule->function = strdup(texts->pattern);
    if (has_members && asprintf(&rule->members, "%s::*", texts->pattern) < 0)
        rule->members = NULL;
}

void pak_filter_read_signatures(struct pak_filter *filter)
{
    struct texts *const texts = calloc(1, sizeof *texts);
    for (size_t i = 0; texts && i < filter->count; i++)
        read_signature(&filter->rules[i], texts);
    free(texts);
}
