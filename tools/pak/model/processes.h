/* A run's snapshots, grouped by process. A process has one snapshot for each of its paks. */
#ifndef PAK_MODEL_PROCESSES_H
#define PAK_MODEL_PROCESSES_H

#include "model/snapshot.h"

/* The readable snapshots of one world rank, in the order of their paks; at least one. */
struct pak_process {
    int rank;
    char const *component; /* the first name that its paks give */
    struct pak_snapshot **paks;
    size_t pak_count;
    struct pak_snapshot const *preloaded; /* the one with its MPI calls, or NULL */
};

/* The pak whose history and pace stand for the process. */
static inline struct pak_snapshot const *pak_main_pak(struct pak_process const *process)
{
    return process->preloaded ? process->preloaded : process->paks[0];
}

struct pak_snapshots {
    struct pak_snapshot *ranks; /* one for each of the run's `files`, in that order */
    size_t count;
    struct pak_process *processes; /* by world rank */
    size_t process_count;
    struct pak_snapshot **paks; /* of all processes */
    pak_ns_t origin; /* of the run's time axis, since 1970: its paks' earliest; 0 if unknown */
};

typedef void pak_process_visitor(void *context, struct pak_process const *process);

/* Takes the snapshots one process at a time, so that a visitor can add up the timers and fields of
 * any number of ranks. After its visit a snapshot loses its `recent` rows, and what
 * pak_totals_drop_details frees. Returns false, with no snapshots, on run->refusal. */
bool pak_processes_visit(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted,
                         pak_process_visitor *visit, void *context);

/* Takes all snapshots as pak_processes_visit does, but with no visitor, and keeps their details. */
bool pak_snapshots_take(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted);
void pak_snapshots_free(struct pak_snapshots *snapshots);

/* NULL if that world rank left no readable files. */
struct pak_process const *pak_process_of(struct pak_snapshots const *snapshots, int64_t rank);

bool pak_is_named(char const *component);

/* The component that an event or total belongs to, given its own, which may be "". */
char const *pak_component_of(struct pak_snapshot const *snapshot, char const *own);

#endif
