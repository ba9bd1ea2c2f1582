/* A rank's output as the public calls see it. It joins the files, the write mode with its helper
 * thread, and the signal handler. Any thread may call these functions. */
#ifndef PAK_OUTPUT_OUTPUT_H
#define PAK_OUTPUT_OUTPUT_H

#include "format/step_text.h"
#include "output/files/plan.h"

struct pak_output;

/* Creates the files, and sets the recorder's listener. Returns NULL without memory. */
struct pak_output *pak_output_new(struct pak_output_plan *plan);

/* Has the files saved on a signal, if the plan says so. */
void pak_output_catch_signals(struct pak_output *output);

/* Makes pak_output_delete remove the rank's files, as another output is to take their place. */
void pak_output_withdraw(struct pak_output *output);

/* Flushes and frees. Returns false if the plan and recorder are still in use and must stay. */
bool pak_output_delete(struct pak_output *output);

/* These bring the files up to date after the component or the metadata has changed. */
void pak_output_follow_component(struct pak_output *output);
void pak_output_follow_metadata(struct pak_output *output);

bool pak_output_wants_steps(struct pak_output *output);

/* `step` names no timer. Its start is when the pak was created, which only the first step keeps.
 * Returns 0 or an error. */
int pak_output_add_step(struct pak_output *output, struct pak_step_row step);

/* Takes over the document, and writes it into the run's directory. Returns 0 or an error. */
int pak_output_write_report(struct pak_output *output, char const *name, cJSON *json);

int pak_output_flush(struct pak_output *output);

/* Brings the totals up to date soon, though no event has been recorded. */
void pak_output_follow_totals(struct pak_output *output);

/* Flushes, and marks the run as complete. The files stay open, for how the process will end. */
void pak_output_complete(struct pak_output *output);

struct pak_end {
    enum pak_state state; /* PAK_STATE_FINISHED closes the files */
    int status;           /* negative if unknown */
    bool skipped_finalize;
    char const *mpi_error; /* the class of a fatal one, or NULL */
    bool may_be_in_handler;
};

/* The process is exiting or aborting. Nothing later replaces an abort. */
void pak_output_end(struct pak_output *output, struct pak_end end);

/* MPI has refused the abort, and the process goes on. */
void pak_output_resume(struct pak_output *output);

/* Adds a bad end to the last trace that this process has closed, if there is one. */
void pak_output_end_after_delete(struct pak_end end);

/* `measured` is how far this rank's times are ahead of rank 0's. */
void pak_output_add_clock_check(struct pak_output *output, struct pak_clock_offset measured);

struct pak_output_losses {
    uint64_t dropped;
    bool has_failed;
    bool is_left_out; /* by the stride */
};

struct pak_output_losses pak_output_losses(struct pak_output *output);

#endif
