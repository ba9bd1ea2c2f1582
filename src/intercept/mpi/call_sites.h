/* The binaries from which MPI is called, and where each is loaded, so that the tool can resolve
 * the call sites. */
#ifndef PAK_INTERCEPT_MPI_CALL_SITES_H
#define PAK_INTERCEPT_MPI_CALL_SITES_H

#include "intercept/mpi/tracer.h"

/* Makes sure that the binary which holds this address is among the record's modules. */
void pak_note_call_site(struct pak_mpi_totals *totals, void const *site);

/* Returns whether a traced call has come from that binary, which is then the model's, not MPI's. */
bool pak_call_site_is_known(void const *site);

/* Lists the site's binary, and returns it; NULL if there is no room. */
struct pak_module const *pak_note_binary(void const *site);

/* Says once in a run if a binary that has called MPI holds a coupler whose calls pass us by. */
PAK_COLD void pak_point_out_unseen_coupler(void);

#endif
