/* How a report is to be shown. */
#ifndef PAK_REPORT_OPTIONS_H
#define PAK_REPORT_OPTIONS_H

#include <stdbool.h>

enum pak_report_format { PAK_REPORT_TEXT, PAK_REPORT_CSV, PAK_REPORT_JSON };

/* All zero is the default. */
struct pak_report_options {
    enum pak_report_format format;
    bool is_flat;
    bool is_local;
    bool has_threads; /* each thread's own tree is wanted too */
    int width;        /* of the names' column; 0: names are never shortened */
};

#define PAK_REPORT_WORDS                                                                           \
    "a list of tree or flat, text, csv or json, local, threads, and width=N with N from 12"

/* Changes only what the words name, and is false if one of them is bad. The rest still hold,
 * so that a typo cannot make a local report collective. */
bool pak_report_options_parse(struct pak_report_options *options, char const *words);

#endif
