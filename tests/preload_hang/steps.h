/* Small steps that the scenarios share. Each is a macro, so that a call site is its scenario. */
#ifndef PAK_TESTS_PRELOAD_HANG_STEPS_H
#define PAK_TESTS_PRELOAD_HANG_STEPS_H

#include "../preload/program.h"

enum { TAG = 17, OTHER_TAG = 42, BEYOND_EAGER = 4 << 20 };

#define SEND(to, tag, comm) MPI_Send(&(int){0}, 1, MPI_INT, to, tag, comm)
#define SSEND(to, tag, comm) MPI_Ssend(&(int){0}, 1, MPI_INT, to, tag, comm)
#define RECV(from, tag, comm) MPI_Recv(&(int){0}, 1, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE)
#define ALLREDUCE(comm) MPI_Allreduce(&(int){0}, &(int){0}, 1, MPI_INT, MPI_SUM, comm)
#define BCAST(root, comm) MPI_Bcast(&(int){0}, 1, MPI_INT, root, comm)

/* Neighbours in a ring of all ranks, and in the pairs 0-1, 2-3... */
int left(void);
int right(void);
int partner(void);

MPI_Comm duplicate_world(void);
MPI_Comm split_world(int color);

/* Between rank 0 and all others. */
MPI_Comm bridge_from_first(void);

/* Work outside MPI. It sleeps, which the files cannot tell from computing. */
void compute(int milliseconds);

/* Prints "computing" first. */
_Noreturn void compute_for_ever(void);

/* Collective. True until the test creates the file "resume". */
bool goes_on(MPI_Comm comm);

#endif
