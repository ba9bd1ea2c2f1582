#include "record/filter.h"

#include "base/hash.h"
#include "base/prefix.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum block { NO_BLOCK, REGIONS, FILES };

struct parser {
    struct pak_filter *filter;
    size_t capacity;
    char *at;
    int line;
    int word_line;
    enum block block;
    bool has_rule;
    struct pak_filter_rule rule;
};

static void skip_comment(struct parser *parser)
{
    parser->at += strcspn(parser->at, "\r\n");
}

/* A line ends in LF, CRLF or CR. */
static void skip_blank(struct parser *parser)
{
    char const blank = *parser->at++;
    parser->line += blank == '\n' || (blank == '\r' && *parser->at != '\n');
}

/* Ends the word in place. A backslash keeps a blank or # in it, and stays for fnmatch. */
static char const *next_word(struct parser *parser)
{
    while (*parser->at == '#' || isspace((unsigned char)*parser->at)) {
        if (*parser->at == '#')
            skip_comment(parser);
        else
            skip_blank(parser);
    }
    char *const word = parser->at;
    char *end = word;
    while (*end && *end != '#' && !isspace((unsigned char)*end))
        end += *end == '\\' && end[1] && end[1] != '\n' && end[1] != '\r' ? 2 : 1;

    parser->word_line = parser->line;
    parser->at = end;
    if (*end == '#')
        skip_comment(parser);
    if (*parser->at)
        skip_blank(parser);
    *end = '\0';
    return *word ? word : NULL;
}

static char const *add_pattern(struct parser *parser, char const *pattern)
{
    struct pak_filter *const filter = parser->filter;
    if (!parser->has_rule)
        return "INCLUDE or EXCLUDE must come before it";
    if (parser->block == FILES) {
        filter->has_file_rules = true;
        return NULL;
    }
    if (filter->count == parser->capacity) {
        parser->capacity = 2 * parser->capacity + 16;
        void *const rules = realloc(filter->rules, parser->capacity * sizeof *filter->rules);
        if (!rules)
            return "out of memory";
        filter->rules = rules;
    }
    parser->rule.pattern = pattern;
    parser->rule.line = parser->word_line;
    filter->rules[filter->count++] = parser->rule;
    return NULL;
}

static char const *change_block(struct parser *parser, enum block from, enum block to)
{
    if (parser->block != from)
        return from == NO_BLOCK ? "the block before it has not ended" : "no such block has begun";
    parser->block = to;
    parser->has_rule = false;
    return NULL;
}

/* Returns what is wrong with the word, or NULL. */
static char const *take_word(struct parser *parser, char const *word)
{
    static struct {
        char const *word;
        enum block from, to;
    } const boundaries[] = {{"SCOREP_REGION_NAMES_BEGIN", NO_BLOCK, REGIONS},
                            {"SCOREP_REGION_NAMES_END", REGIONS, NO_BLOCK},
                            {"SCOREP_FILE_NAMES_BEGIN", NO_BLOCK, FILES},
                            {"SCOREP_FILE_NAMES_END", FILES, NO_BLOCK}};
    for (size_t i = 0; i < PAK_COUNT_OF(boundaries); i++)
        if (strcmp(word, boundaries[i].word) == 0)
            return change_block(parser, boundaries[i].from, boundaries[i].to);
    if (parser->block == NO_BLOCK)
        return "SCOREP_REGION_NAMES_BEGIN must come before it";
    if (pak_starts_with(word, "SCOREP_REGION_NAME"))
        return "it is a misspelt keyword";

    if (strcmp(word, "INCLUDE") == 0 || strcmp(word, "EXCLUDE") == 0) {
        parser->has_rule = true;
        parser->rule = (struct pak_filter_rule){.excludes = word[0] == 'E'};
    } else if (parser->has_rule &&
               (strcmp(word, "MANGLED") == 0 || strcmp(word, "DEMANGLED") == 0)) {
        parser->rule.is_mangled = word[0] == 'M';
    } else {
        return add_pattern(parser, word);
    }
    return NULL;
}

int64_t pak_filter_id(char const *text, size_t length)
{
    return (int64_t)(pak_hash_bytes(0, text, length) >> 16);
}

bool pak_filter_parse(struct pak_filter *filter, char *text, size_t length,
                      struct pak_filter_error *error)
{
    *filter = (struct pak_filter){.id = pak_filter_id(text, length), .text = text};
    struct parser parser = {.filter = filter, .at = text, .line = 1, .word_line = 1};
    if (pak_starts_with(text, BYTE_ORDER_MARK))
        parser.at += strlen(BYTE_ORDER_MARK);

    char const *word = "NUL";
    char const *fault = strlen(text) == length ? NULL : "the file must be UTF-8 or ASCII text";
    while (!fault && (word = next_word(&parser)))
        fault = take_word(&parser, word);
    if (!fault)
        return true;
    error->line = parser.word_line;
    (void)snprintf(error->message, sizeof error->message, "unexpected \"%.100s\": %s", word, fault);
    pak_filter_destroy(filter);
    return false;
}

void pak_filter_destroy(struct pak_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++) {
        free(filter->rules[i].function);
        free(filter->rules[i].members);
    }
    free(filter->text);
    free(filter->rules);
    *filter = (struct pak_filter){0};
}
