/* The functions that a run's samples were taken in, numbered from 0.
 *
 * A function is a name and the file that defines it, so its inlined copies, overloads and template
 * instances count as one. Code without a name is one function for each start address. All of MPI's
 * code but its calls is "[MPI]", all of pak's is "[pak]", and OpenMP's runtime is "[OpenMP]". */
#ifndef PAK_MODEL_SAMPLED_FUNCTIONS_H
#define PAK_MODEL_SAMPLED_FUNCTIONS_H

#include "model/binary.h"
#include "util/numbering.h"

/* No text is NULL; an unknown one is "". All come from files: escape them for output. */
struct pak_sampled_function {
    char const *name; /* "ocean::solve", "MPI_Send" or "liblammps.so.0+0x1a00" */
    char const *source;
    char const *binary;
    enum pak_code_kind kind;

    /* These two are set only for code without a name. */
    char const *why;
    char const *build_id;

    /* These two are set by pak_sampled_functions_label. */
    char const *label; /* the name, or if others have it too, such as "setup (ice/init.c)" */
    int parts;         /* how many parts of the file's path the label has */
};

/* A zeroed struct is empty. */
struct pak_sampled_functions {
    struct pak_sampled_function *all;
    size_t count;

    struct pak_pool pool;
    struct pak_numbering identities; /* numbers `all` */
    struct pak_numbering places;     /* numbers `of_place` */
    size_t *of_place;
};

/* `start` is that of the machine-level function, or PAK_NO_NUMBER. The place must outlive the
 * functions. */
size_t pak_sampled_function_at(struct pak_sampled_functions *functions,
                               struct pak_location const *place, int64_t start);

/* The function that stands for all code of that kind: MPI's, pak's or OpenMP's. */
size_t pak_sampled_function_for(struct pak_sampled_functions *functions, enum pak_code_kind kind);

/* The function that stands for the outer frames of a stack that lacks them. */
size_t pak_sampled_unknown_callers(struct pak_sampled_functions *functions);

/* Call it when all functions are known. */
void pak_sampled_functions_label(struct pak_sampled_functions *functions);

/* The name with so many of the last parts of its file's path; to be freed. */
char *pak_sampled_function_label(struct pak_sampled_function const *function, int parts);

void pak_sampled_functions_free(struct pak_sampled_functions *functions);

#endif
