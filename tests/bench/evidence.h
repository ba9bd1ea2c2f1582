/* Reads back what a case produced, to show that the timed work was done. */
#ifndef PAK_BENCH_EVIDENCE_H
#define PAK_BENCH_EVIDENCE_H

#include "workload.h"

/* The files of a pak from workload_new_pak. */
#define EVIDENCE_RUN "run"
#define EVIDENCE_TRACE EVIDENCE_RUN "/trace_" WORKLOAD_COMPONENT "_000000.csv"
#define EVIDENCE_OPEN EVIDENCE_RUN "/open_" WORKLOAD_COMPONENT "_000000.csv"

/* Text that only the rows of the workload's events, or of its timers, contain. */
#define EVIDENCE_EVENT_ROW "," WORKLOAD_GRID ",0,20"
#define EVIDENCE_TIMER_ROW ",REGION," WORKLOAD_TIMER_PREFIX

struct evidence_rows {
    long count;
    long bytes;
    long dropped; /* as the file's comments say */
};

struct evidence_rows evidence_read_rows(char const *path, char const *row_mark);

/* The calls of the workload's timers, added up from the printed report. */
long evidence_reported_calls(struct pak *pak);

/* The size of the part of an open file that each start and stop rewrites. */
long evidence_open_section_bytes(char const *path);

FILE *evidence_open(char const *path, char const *mode);

#endif
