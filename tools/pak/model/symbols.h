/* Turns a row's `site` into a place in the source. */
#ifndef PAK_MODEL_SYMBOLS_H
#define PAK_MODEL_SYMBOLS_H

#include "read/comments.h"

/* No text is NULL; an unknown one is "". All come from files: escape them for output. */
struct pak_location {
    /* "solve (ocean.f90:12)"; else "solve (ocean+0x1a2b)", "ocean+0x1a2b" or "0x7f001a2b". */
    char const *text;
    char const *function; /* demangled; in Fortran "module::procedure" */
    char const *file;     /* the whole path */
    int64_t line;         /* or PAK_NO_NUMBER */
    char const *binary;   /* the whole path */
    int64_t offset;       /* the return address in the binary; the site if there is no binary */
    /* Why there is no line, such as "/bin/ocean has been rebuilt since the run". */
    char const *why;
    /* The call of `function`, if the compiler inlined it there; else NULL. */
    struct pak_location const *inlined_into;
};

struct pak_symbols;

struct pak_symbols *pak_symbols_new(void);
void pak_symbols_free(struct pak_symbols *symbols);

/* `totals` are those of the rank whose row has the `site`; its pool need not last. The result
 * lasts until `symbols` is freed, and the same call in the same binary gives the same pointer
 * on every rank. NULL only if `site` is PAK_NO_NUMBER. */
struct pak_location const *pak_symbols_locate(struct pak_symbols *symbols,
                                              struct pak_read_totals const *totals, int64_t site);

#endif
