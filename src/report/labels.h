/* Names as a table shows them: on one line, perhaps shortened, and never two alike. */
#ifndef PAK_REPORT_LABELS_H
#define PAK_REPORT_LABELS_H

#include "report/profile.h"

/* A wider label gets a line of its own, and deeper levels are numbered, not indented. */
enum { PAK_LABEL_COLUMN = 48, PAK_MAX_INDENT_LEVELS = 16 };

struct pak_labels {
    char **by_node;   /* with the indentation */
    bool *is_altered; /* shortened or numbered, so in need of a legend */
    int count;
};

/* `width` 0 shortens nothing. False without memory. */
bool pak_labels_make(struct pak_labels *labels, struct pak_profile const *profile, int width);
void pak_labels_destroy(struct pak_labels *labels);

/* The name on one line and as valid UTF-8, to be freed by the caller; or NULL. */
char *pak_printable_name(char const *name);

/* In characters. */
int pak_text_width(char const *text);

#endif
