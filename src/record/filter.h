/* Region filters, in the syntax of Score-P's filter files. */
#ifndef PAK_RECORD_FILTER_H
#define PAK_RECORD_FILTER_H

#include <stdbool.h>
#include <stddef.h>

struct pak_filter_rule {
    char const *pattern;
    bool excludes;
    bool is_mangled;
};

/* All zero excludes nothing. */
struct pak_filter {
    char *text; /* holds the patterns */
    struct pak_filter_rule *rules;
    size_t count;
    bool has_file_rules; /* which are not applied */
};

struct pak_filter_error {
    int line;
    char message[256];
};

/* Takes over `text`, which is from malloc and has a NUL after its `length` bytes. After an
 * error the filter is empty. */
bool pak_filter_parse(struct pak_filter *filter, char *text, size_t length,
                      struct pak_filter_error *error);
void pak_filter_destroy(struct pak_filter *filter);

/* The last rule that matches decides. `symbol` is the name as the linker has it, or NULL. */
bool pak_filter_excludes(struct pak_filter const *filter, char const *name, char const *symbol);

#endif
