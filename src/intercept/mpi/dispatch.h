/* Where an MPI call enters libpak. It is traced if it is the model's, by the handler that
 * functions.def names for it, and else only passed on. */
#ifndef PAK_INTERCEPT_MPI_DISPATCH_H
#define PAK_INTERCEPT_MPI_DISPATCH_H

#include "intercept/mpi/call.h"

/* It is not public: libpak_mpi looks it up by name. It returns NULL unless
 * both libraries are of one build. */
__attribute__((visibility("default"))) pak_mpi_handler *pak_private_mpi_handler(char const *version,
                                                                                int function_count);

#endif
