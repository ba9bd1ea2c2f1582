/* How frames are read, in the stacks of a hang and in samples alike. */
#ifndef PAK_MODEL_FRAME_RULES_H
#define PAK_MODEL_FRAME_RULES_H

#include "model/binary.h"

/* Gives "MPI_Send" for a frame of PMPI_Send, mpi_send_f08_, PMPI_SEND and the like; else NULL. */
char const *pak_mpi_call_at(struct pak_location const *place);

/* MPI's transports include libraries that pak does not know. So a frame below an MPI call is taken
 * for the model's only if it has a source line, or if its binary has led to the call and is not
 * `mpi_binary`, which was called. */
bool pak_is_callback(struct pak_location const *place, char const *mpi_binary,
                     bool has_led_to_call);

/* The `main` that calls a Fortran program is the compiler's. */
bool pak_is_generated_main(char const *caller, struct pak_location const *callee);

#endif
