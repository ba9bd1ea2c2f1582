/* The helper thread's schedule: which jobs are due, going by how the rank advances. */
#ifndef PAK_OUTPUT_MODES_SCHEDULE_H
#define PAK_OUTPUT_MODES_SCHEDULE_H

#include "output/files/rank_files.h"

/* A count of progress that stands still is due for a look after 1, 2, 4... intervals. */
struct pak_standstill {
    uint64_t progress;
    pak_ns_t since;
    pak_ns_t due_after;
    pak_ns_t lasted;   /* without the time in which the process was suspended */
    pak_ns_t survived; /* the longest that an earlier one lasted */
};

struct pak_schedule {
    struct pak_writer *writer;
    pak_ns_t interval;
    pak_ns_t last_check;
    pak_ns_t next_check;
    struct pak_standstill of_rank;
    struct pak_standstill of_main_thread;
    pak_ns_t newest_written;
    uint64_t sample_count;

    pak_ns_t last_ring_check;
    pak_ns_t ring_pause;
};

struct pak_schedule pak_schedule_start(struct pak_writer *writer);

/* Returns the jobs that are due at `next_check`, and nothing before. */
unsigned pak_schedule_periodic_jobs(struct pak_schedule *schedule, pak_ns_t now);

/* Returns the job that empties the rings, if it is due, and sets `ring_pause`. */
unsigned pak_schedule_ring_jobs(struct pak_schedule *schedule, pak_ns_t now);

/* Returns when to ask for the ring jobs again, at most `ring_pause` after the last time. */
pak_ns_t pak_schedule_next_ring_check(struct pak_schedule const *schedule);

#endif
