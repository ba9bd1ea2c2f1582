/* How a process ended, by its own files. */
#ifndef PAK_ANALYSIS_HANG_FATE_H
#define PAK_ANALYSIS_HANG_FATE_H

#include "model/snapshot.h"

/* How a process ended, if it did. Where its paks disagree, the one listed later holds. */
enum hang_fate {
    HANG_FINISHED,
    HANG_EXITED,   /* with status 0, but without pak_delete */
    HANG_LEFT,     /* with status 0, but without MPI_Finalize */
    HANG_ACTIVE,   /* no end is recorded: it runs, or was killed with the rest */
    HANG_VANISHED, /* no end is recorded, but the job outlived it */
    HANG_KILLED,   /* by a signal that was not its fault */
    HANG_UNKNOWN,  /* its files are out of date or damaged */
    HANG_CUT_OFF,  /* by MPI, as for an error that the loss of a peer may cause */
    HANG_FAILED,   /* a non-zero exit */
    HANG_ABORTED,  /* by MPI_Abort or a fatal MPI error */
    HANG_FAULTED   /* its own fault signal or abort */
};

enum hang_fate hang_fate_of(struct pak_snapshot const *pak);

/* Whether a preloaded pak shows that MPI_Finalize has returned. */
bool hang_has_finalized(struct pak_snapshot const *pak);

#endif
