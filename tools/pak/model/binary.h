/* An executable or shared library and its debug information, read with elfutils' libdw. */
#ifndef PAK_MODEL_BINARY_H
#define PAK_MODEL_BINARY_H

#include "model/code_kind.h"
#include "util/pool.h"

#include <stdbool.h>
#include <stdint.h>

/* No text is NULL; an unknown one is "". All come from files: escape them for output. */
struct pak_location {
    /* "solve (ocean.f90:12)"; else "solve (ocean+0x1a2b)", "ocean+0x1a2b" or "0x7f001a2b". */
    char const *text;
    char const *function; /* demangled; in Fortran "module::procedure" */
    char const *name;     /* the same without C++'s parameters and template arguments */
    char const *where;    /* "ocean.f90:12", or else "ocean+0x1a2b" */
    char const *file;     /* the whole path */
    int64_t line;         /* or PAK_NO_NUMBER */
    char const *source;   /* the file that defines `function`, which tells namesakes apart */
    char const *binary;   /* the whole path */
    char const *build_id; /* of the binary that ran */
    int64_t offset;       /* the return address in the binary; the site if there is no binary;
                           * PAK_NO_NUMBER in a script */
    enum pak_code_kind kind;
    /* Why there is no line, such as "/bin/ocean has been rebuilt since the run". */
    char const *why;
    /* The call of `function`, if the compiler inlined it there; else NULL. */
    struct pak_location const *inlined_into;
};

static inline bool pak_is_in_script(struct pak_location const *place)
{
    return place->offset < 0 && place->line > 0;
}

/* A zeroed struct is closed. An open binary holds one descriptor, plus one per debug file. */
struct pak_binary {
    struct Dwfl *session;
    struct Dwfl_Module *module;
    struct pak_symbol_table *symbols; /* these two are read when they are first needed */
    struct pak_scope_index *scopes;
};

/* Opens the file and returns NULL if it has that build id ("" for none). On failure it returns the
 * reason, as a sentence to be freed. */
char *pak_binary_open(struct pak_binary *binary, char const *path, char const *build_id);
void pak_binary_close(struct pak_binary *binary);

/* Adds the function at `place.offset`, and if wanted its line, if the binary is open. Returns a
 * pooled copy. */
struct pak_location const *pak_binary_locate(struct pak_binary *binary, struct pak_location place,
                                             bool wants_line, struct pak_pool *pool);

/* Whether it is a program that needs no dynamic loader. */
bool pak_binary_is_static(char const *path);

/* Goes through the symbols that a binary defines or needs. A stripped one has none. */
typedef void pak_symbol_visitor(void *context, char const *name, bool is_defined);
void pak_binary_visit_symbols(char const *path, pak_symbol_visitor *visit, void *context);

#endif
