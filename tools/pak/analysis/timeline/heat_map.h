/* All ranks' histories on one grid. A row is a block of one component's ranks, and a column an
 * equal share of the run. A cell keeps the spread of its ranks, so that one odd rank stays in
 * sight. */
#ifndef PAK_ANALYSIS_TIMELINE_HEAT_MAP_H
#define PAK_ANALYSIS_TIMELINE_HEAT_MAP_H

#include "model/processes.h"
#include "util/spread.h"

enum { HEAT_COLUMNS = 256 };

/* The last three compare with the rank's own first tenth. */
enum heat_measure {
    HEAT_IN_MPI, /* these three are shares of the time */
    HEAT_OUTSIDE_MPI,
    HEAT_WAITING,
    HEAT_CPU,    /* cores */
    HEAT_MEMORY, /* bytes */
    HEAT_GROWTH,
    HEAT_PACE, /* see struct pace_stretch */
    HEAT_EXTRA_WORK,
    HEAT_MEASURE_COUNT
};

struct heat_row {
    char const *component; /* NULL if there are too many to keep apart */
    int first, last;       /* world ranks */
    size_t count;
};

struct heat_map {
    pak_ns_t end; /* it starts at the axis's 0 */
    struct heat_row *rows;
    size_t row_count;
    struct pak_spread *cells[HEAT_MEASURE_COUNT]; /* row by row; NULL if no rank has the measure */
    size_t without_history;                       /* of the ranks in the rows */
    bool has_course; /* false if the run was too short to show a change */
};

/* Reads the totals again, and twice if the run is coupled. `known` are from an earlier reading. */
struct heat_map heat_map_of(struct pak_run *run, struct pak_snapshots const *known,
                            bool is_coupled);
void heat_map_free(struct heat_map *map);

#endif
