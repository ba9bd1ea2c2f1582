/* Region filters, in the syntax of Score-P's filter files. */
#ifndef PAK_RECORD_FILTER_H
#define PAK_RECORD_FILTER_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAK_MAX_FILTER_BYTES = 16 << 20 };

struct pak_filter_rule {
    char const *pattern;
    /* If that is a C++ signature, patterns for the timers that it means; else NULL. */
    char *function;
    char *members; /* of a class template */
    int line;
    bool excludes;
    bool is_mangled;
    atomic_bool has_matched; /* even if a later rule overruled it */
};

/* All zero excludes nothing. */
struct pak_filter {
    char const *path; /* for messages; set and kept by whoever has read the file */
    int64_t id;
    char *text; /* holds the patterns */
    struct pak_filter_rule *rules;
    size_t count;
    bool has_file_rules; /* which are not applied */
};

struct pak_filter_error {
    int line;
    char message[256];
};

/* Tells filter files apart. It is part of the file format, and never negative. */
int64_t pak_filter_id(char const *text, size_t length);

/* Takes over `text`, which is from malloc and has a NUL after its `length` bytes. After an
 * error the filter is empty. */
bool pak_filter_parse(struct pak_filter *filter, char *text, size_t length,
                      struct pak_filter_error *error);
void pak_filter_destroy(struct pak_filter *filter);

/* What a filter is asked about. */
struct pak_region {
    char const *name;
    char const *symbol; /* the name as the linker has it, or NULL */
    bool is_function;   /* true if it has a symbol, or its name was cut from a signature */
};

/* The last rule that matches decides. A NULL filter excludes nothing. */
bool pak_filter_excludes(struct pak_filter *filter, struct pak_region region);

#endif
