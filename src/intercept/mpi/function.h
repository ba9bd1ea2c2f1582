/* A row of the table functions.def. It needs no MPI header, since the tool reads the table too. */
#ifndef PAK_INTERCEPT_MPI_FUNCTION_H
#define PAK_INTERCEPT_MPI_FUNCTION_H

#include "record/mpi_details.h"

enum pak_object_kind {
    PAK_OBJECT_COMM,
    PAK_OBJECT_WINDOW,
    PAK_OBJECT_FILE,
    PAK_OBJECT_REQUEST,
    PAK_OBJECT_MESSAGE
};

enum pak_epoch { PAK_EPOCH_NONE, PAK_EPOCH_EXPOSURE, PAK_EPOCH_ACCESS, PAK_EPOCH_COUNT };

/* What a function does, where its role and its arguments do not tell. A nonblocking form does
 * the same as its blocking one. */
enum pak_mpi_kind {
    PAK_KIND_OTHER,
    PAK_KIND_INIT,
    PAK_KIND_FINALIZE,
    PAK_KIND_BUFFER_DETACH,
    PAK_KIND_START,
    PAK_KIND_ABORT,
    PAK_KIND_CONNECT, /* to processes of another world */
    PAK_KIND_LOCK,
    PAK_KIND_UNLOCK,
    PAK_KIND_FLUSH,
    PAK_KIND_END_EXPOSURE,
    PAK_KIND_END_ACCESS,
    PAK_KIND_BARRIER,
    PAK_KIND_BCAST,
    PAK_KIND_SCATTER,
    PAK_KIND_SCATTERV,
    PAK_KIND_REDUCE,
    PAK_KIND_GATHER,
    PAK_KIND_GATHERV,
    PAK_KIND_ALLREDUCE,
    PAK_KIND_ALLGATHER,
    PAK_KIND_ALLGATHERV,
    PAK_KIND_ALLTOALL,
    PAK_KIND_ALLTOALLV,
    PAK_KIND_ALLTOALLW,
    PAK_KIND_REDUCE_SCATTER,
    PAK_KIND_REDUCE_SCATTER_BLOCK,
    PAK_KIND_SCAN,
    PAK_KIND_EXSCAN,
    PAK_KIND_NEIGHBOR,
    PAK_KIND_COUNT
};

struct pak_traced_call;

/* Numbers are positions of arguments, from 1; 0 if the function has no such argument. */
struct pak_mpi_function {
    char const *name;
    int (*handle)(struct pak_traced_call *traced);
    uint8_t role;   /* an enum pak_role, of the blocking form */
    uint8_t kind;   /* an enum pak_mpi_kind */
    uint8_t comm;   /* or window or file, as `object` says */
    uint8_t object; /* an enum pak_object_kind */
    uint8_t peer;   /* or root */
    uint8_t tag;
    uint8_t source; /* of the receiving half, whose tag follows it */

    uint8_t count;  /* on a window, 0 means one item of `type` */
    uint8_t counts; /* one for each peer, to be added up, instead of `count` */
    uint8_t blocks; /* one for each rank, of which ours stands in for a count that is absent */
    uint8_t type;
    uint8_t buffer; /* if it is MPI_IN_PLACE, the other count and type apply */
    uint8_t other_count;
    uint8_t other_type;

    uint8_t request;
    uint8_t requests; /* their number; else there is one */
    uint8_t status;
    uint8_t flag;
    uint8_t index;
    uint8_t done; /* the number of indices; else there is one */
    uint8_t message;

    uint8_t created;
    uint8_t created_object;
    uint8_t creation_tag;
    uint8_t group;
    uint8_t epoch;         /* an enum pak_epoch */
    bool has_equal_blocks; /* all members of an intracommunicator must give as many bytes */
    bool keeps_group;      /* what is created has the members of `comm` */
    bool named_by_members; /* not all members of what is created share a parent */
    bool makes_series;     /* a persistent collective, whose starts have an order of their own */
    bool frees;            /* `comm` is a pointer to the handle */
    bool by_value;         /* `request` is the handle itself */
    bool runs_callbacks;   /* those of attributes */
    bool has_no_row;       /* its handler gets no thread, and runs even if nothing is traced */
};

#endif
