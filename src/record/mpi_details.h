/* What an event of an MPI call holds in place of a date; doc/formats.md has the meanings. */
#ifndef PAK_RECORD_MPI_DETAILS_H
#define PAK_RECORD_MPI_DETAILS_H

#include "record/clock.h"

enum pak_role {
    PAK_ROLE_NONE,
    PAK_ROLE_SEND,
    PAK_ROLE_RECV,
    PAK_ROLE_COLLECTIVE,
    PAK_ROLE_ISEND,
    PAK_ROLE_IRECV,
    PAK_ROLE_ICOLLECTIVE,
    PAK_ROLE_PROBE,
    PAK_ROLE_WAIT_ALL,
    PAK_ROLE_WAIT_ANY,
    PAK_ROLE_WAIT_UNKNOWN,
    PAK_ROLE_SYNC,
    PAK_ROLE_COUNT
};

enum { PAK_NOT_GIVEN = -1, PAK_WILDCARD = -2 };

/* The ways in which a wait may be given a request that it must not have. */
enum pak_misuse { PAK_MISUSE_NONE, PAK_FREED_REQUEST, PAK_SHARED_REQUEST, PAK_MISUSE_COUNT };

/* Each side adds this up over a pair's messages, so the difference shows which one is missing. */
static inline uint64_t pak_envelope_number(int64_t comm, int64_t tag)
{
    return (uint64_t)(comm + tag);
}

/* The files have the sums modulo this, which a spreadsheet keeps exactly. */
#define PAK_ENVELOPE_MODULUS (UINT64_C(1) << 48)

struct pak_mpi_details {
    int32_t peer;
    int32_t tag;
    int64_t comm;
    int64_t seq;
    int64_t bytes;
    uint64_t site;
    pak_ticks_t later; /* the last poll if there are polls, else the completion; 0: none */
    uint64_t polls;
    int32_t awaited_by;
    uint8_t role;
};

static inline struct pak_mpi_details pak_no_mpi_details(void)
{
    return (struct pak_mpi_details){.peer = PAK_NOT_GIVEN,
                                    .tag = PAK_NOT_GIVEN,
                                    .comm = PAK_NOT_GIVEN,
                                    .seq = PAK_NOT_GIVEN,
                                    .bytes = PAK_NOT_GIVEN,
                                    .awaited_by = PAK_NOT_GIVEN};
}

#endif
