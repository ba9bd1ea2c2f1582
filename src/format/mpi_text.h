/* The columns and totals of a preloaded run. */
#ifndef PAK_FORMAT_MPI_TEXT_H
#define PAK_FORMAT_MPI_TEXT_H

#include "record/mpi_record.h"

enum { PAK_MPI_COLUMN_COUNT = 11 };

#define PAK_WILDCARD_CELL "any"
#define PAK_EXCLUSIVE_LOCK "exclusive"

extern char const *const pak_mpi_column_names[PAK_MPI_COLUMN_COUNT];
extern char const *const pak_role_names[PAK_ROLE_COUNT];
extern char const *const pak_comm_kind_names[PAK_COMM_KIND_COUNT];

/* Each cell with the comma before it. They are empty for an event of another type. */
char *pak_put_finished_mpi_cells(char *out, struct pak_event const *event, pak_ns_t origin);
char *pak_put_open_mpi_cells(char *out, struct pak_event const *event, pak_ns_t origin);

char *pak_put_function_totals(char *out, uint64_t number, struct pak_name const *function,
                              uint32_t thread, struct pak_function_totals const *totals,
                              uint64_t slope);
char *pak_put_site_totals(char *out, uint64_t number, struct pak_name const *function,
                          uint32_t thread, struct pak_site_totals *site, uint64_t slope);
char *pak_put_peer_totals(char *out, uint64_t number, struct pak_peer_totals *peer);
char *pak_put_comm(char *out, uint64_t number, struct pak_comm_summary const *comm);
char *pak_put_module(char *out, uint64_t number, struct pak_module const *module);

/* How many ranks from the first on rise by one step. With a step above 1, it takes `fewest` of them
 * to be worth a range. */
int pak_rank_range_length(int const *ranks, int count, int fewest);

/* Such as "0-6/2+9". Empty if it does not fit, or if a rank is unknown. */
void pak_format_members(char text[PAK_MEMBERS_BYTES], int const *ranks, int count);

#endif
