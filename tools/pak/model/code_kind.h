/* Tells the model's own code from that of the libraries which every model uses. */
#ifndef PAK_MODEL_CODE_KIND_H
#define PAK_MODEL_CODE_KIND_H

enum pak_code_kind {
    PAK_CODE_OWN,
    PAK_CODE_LIBRARY, /* for I/O or mathematics, such as netCDF or BLAS */
    PAK_CODE_MPI,     /* with its transports */
    PAK_CODE_PAK,
    PAK_CODE_OPENMP,
    PAK_CODE_SYSTEM, /* the C library, and the languages' runtimes */
    PAK_CODE_KIND_COUNT
};

extern char const *const pak_code_kind_names[PAK_CODE_KIND_COUNT];

/* Goes by the name of the file. All that is not known is taken for the model's. */
enum pak_code_kind pak_binary_kind(char const *path);

/* For what was inlined or linked statically into one of the model's binaries. Either may be "". */
enum pak_code_kind pak_function_kind(char const *function, char const *source_file);

#endif
