#include "report/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS ", \t\r\n"

enum { MIN_WIDTH = 12 };

static bool is_word(char const *text, size_t length, char const *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static bool take_word(struct pak_report_options *options, char const *text, size_t length)
{
    static char const *const formats[] = {"text", "csv", "json"};
    for (enum pak_report_format format = PAK_REPORT_TEXT; format <= PAK_REPORT_JSON; format++) {
        if (is_word(text, length, formats[format])) {
            options->format = format;
            return true;
        }
    }
    if (is_word(text, length, "tree") || is_word(text, length, "flat")) {
        options->is_flat = is_word(text, length, "flat");
        return true;
    }
    if (is_word(text, length, "local"))
        return options->is_local = true;
    if (is_word(text, length, "threads"))
        return options->has_threads = true;

    size_t const prefix = strlen("width=");
    if (length <= prefix || !is_word(text, prefix, "width="))
        return false;
    char *end = NULL;
    long const width = strtol(text + prefix, &end, 10);
    options->width = width > SHRT_MAX ? SHRT_MAX : (int)width;
    return end == text + length && (width == 0 || width >= MIN_WIDTH);
}

bool pak_report_options_parse(struct pak_report_options *options, char const *words)
{
    bool all_valid = true;
    while (words && *(words += strspn(words, SEPARATORS))) {
        size_t const length = strcspn(words, SEPARATORS);
        struct pak_report_options parsed = *options;
        if (take_word(&parsed, words, length))
            *options = parsed;
        else
            all_valid = false;
        words += length;
    }
    return all_valid;
}
