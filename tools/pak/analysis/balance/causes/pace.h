/* Whether a rank got slower at the same work, from its checkpoints. The measure is a beat: its time
 * steps, or else the calls of a timer or site. A lasting slowdown bends their count over time:
 *
 *     beats |          . - '
 *           |      . '
 *           |    /                 A pause, as for output, makes a stair instead.
 *           |  /
 *           +-------------- time
 */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_PACE_H
#define PAK_ANALYSIS_BALANCE_CAUSES_PACE_H

#include "model/snapshot.h"

/* Where a rank now spends more time for each beat. */
struct pace_growth {
    int64_t number; /* of a timer or site in the rank's totals; PAK_NO_NUMBER if there is none */
    double seconds;
};

/* Times are seconds since the bend, beyond those that the earlier pace would have needed. */
struct pace {
    bool is_known;
    double lost;  /* 0 unless it has slowed down, as is all below */
    double since; /* on the run's axis */
    double factor;
    double work; /* the part of `lost` that is not waiting; more if it used to wait */
    struct pace_growth timer, before, site;
};

/* Take the snapshot with these flags. */
enum { PAK_READ_PACE = PAK_READ_TRENDS | PAK_READ_TIMERS | PAK_READ_SITES };

struct pace pace_of(struct pak_snapshot const *snapshot);

/* The pace between two checkpoints, against that of the run's first tenth. */
struct pace_stretch {
    pak_ns_t start, end; /* on the run's axis */
    double factor;       /* of a beat's time */
    double extra_work;   /* for each beat, as a share of an early beat's time */
};

/* Takes the beat that pace_of does. The result is to be freed. */
struct pace_stretch *pace_stretches(struct pak_snapshot const *snapshot, size_t *count);

#endif
