/* A run directory: its paks, their metadata, and which ranks left files. */
#ifndef PAK_MODEL_RUN_H
#define PAK_MODEL_RUN_H

#include "read/file.h"

/* One pak of the launch: RUN itself or a RUN/pak-N. What the metadata does not say is
 * "", PAK_NO_NUMBER or false. */
struct pak_part {
    int number; /* 1 for RUN itself */
    bool has_metadata;
    bool preloaded;
    int64_t size;
    int64_t stride;
    char const *start_time;
    char const *job_id;
};

/* The files of one rank in one pak, relative to the run; either may be NULL. */
struct pak_rank_files {
    size_t part; /* index into `parts` */
    int rank;    /* in that pak's communicator */
    char *trace;
    char *open;
};

enum { PAK_PROBLEMS_KEPT = 10 };

struct pak_run {
    char *path;     /* of RUN; `latest` is resolved, so a newer run cannot slip in */
    char const *id; /* from the metadata, else the directory's name */
    int directory;  /* the only descriptor that stays open between walks */
    struct pak_part *parts;
    size_t part_count;
    struct pak_rank_files *files; /* by part, then rank */
    size_t file_count;
    int unstarted_ranks;  /* of a launch that has yet to make its RUN; `path` is then the DIR */
    struct pak_pool pool; /* of all texts read from the run: equal texts are equal pointers */
    struct pak_opener *opener; /* NULL except during a walk */

    /* What the reading came across, as "FILE:LINE: what". */
    char *problems[PAK_PROBLEMS_KEPT];
    bool is_note[PAK_PROBLEMS_KEPT];
    size_t problem_count; /* also those not kept */
    size_t damage_count;  /* those that are more than a note */
    bool is_muted;        /* set it for a second reading, whose problems are known */
    char *refusal;        /* if set, give up with PAK_EXIT_ERROR */
};

/* A pak_problem_handler whose context is the run. */
void pak_run_add_problem(void *context, struct pak_read_problem const *problem);

/* For a pak_reader of one of the run's `files`, whose problems are added to the run. */
struct pak_read_options pak_run_read_options(struct pak_run *run, unsigned lists);

/* A walk reads many ranks' files in turn. Announce them all first, in that order, so that they can
 * be opened ahead; NULL is ignored. No file is opened before the first is read, or stays open after
 * the walk's end. Walks do not nest. */
void pak_run_expect_open_file(struct pak_run *run, char const *name);
void pak_run_expect_trace(struct pak_run *run, char const *name);
void pak_run_end_walk(struct pak_run *run);

/* Prints the refusal, or else the problems, on stderr. */
void pak_run_print_problems(struct pak_run const *run);

#endif
