/* What the model of a synthetic run and the writer of its files share. */
#ifndef PAK_BENCH_SYNTHETIC_RANK_H
#define PAK_BENCH_SYNTHETIC_RANK_H

#include "synthetic_run.h"

#include "output/files/plan.h"
#include "output/files/stream.h"
#include "record/mpi_record.h"

#define STEP_TIME PAK_SECOND
#define HANG_TIME (3600 * PAK_SECOND)

enum { MAX_OPEN = 4, NEIGHBOURS = 4, DATE_BYTES = 32, SYNTHETIC_CODE_BYTES = 0x10000 };

enum function { INIT, IRECV, ISEND, WAITALL, ALLREDUCE, FINALIZE, FUNCTION_COUNT };

struct generator {
    struct synthetic_run const *run;
    struct pak_output_plan plan;
    struct pak_names names;
    struct pak_name const *timers[SYNTHETIC_MAX_TIMERS];
    struct pak_name const *functions[FUNCTION_COUNT];
    char buffer[PAK_STREAM_BYTES];
};

struct rank {
    struct generator *generator;
    struct pak_header header;
    struct pak_row_context context;
    char host[32];
    struct pak_field put, get;
    char path[PATH_MAX];
    struct pak_file file;
    struct pak_stream stream;

    pak_ns_t now;
    int step;
    uint64_t started, finished;
    struct pak_event open[MAX_OPEN];
    int depth;
    pak_ns_t timer_time; /* of one call */

    struct pak_function_totals functions[FUNCTION_COUNT];
    struct pak_site_totals sites[FUNCTION_COUNT]; /* each function is called in one place */
    pak_ns_t last_call_end;
    struct pak_peer_totals peers[NEIGHBOURS];
    struct pak_comm_summary world;
    struct pak_event requests[NEIGHBOURS];
    int request_count;
};

static inline bool is_atmo(struct synthetic_run const *run, int rank)
{
    return rank < run->ranks / 2;
}

/* Each rank has the program at another address. */
static inline uintptr_t synthetic_base(struct rank const *rank)
{
    return UINT64_C(0x550000000000) + (uintptr_t)rank->context.rank * SYNTHETIC_CODE_BYTES;
}

struct pak_name const *synthetic_name(struct generator *generator, char const *text);
struct pak_name const *synthetic_numbered_name(struct generator *generator, char const *prefix,
                                               int number);

/* A step is an hour of model time. Returns the date's length. */
size_t synthetic_date(char text[DATE_BYTES], int step);

/* Writes the finished rows to the rank's stream, and leaves the rest open. */
void synthetic_run_model(struct rank *rank);

#endif
