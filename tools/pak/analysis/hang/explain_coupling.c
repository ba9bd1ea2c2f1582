#include "analysis/hang/explain_coupling.h"

#include "model/couplings.h"
#include "util/text.h"

#include <stdlib.h>

/* A time before the start is that of a restart file, which the model has not been at. */
static char const *later(char const *date, char const *other)
{
    return other[0] != '-' && strverscmp(other, date) > 0 ? other : date;
}

/* Calls that move no data count too: a model may well step past the times of its coupling. */
static char const *time_reached(struct pak_snapshot const *pak)
{
    char const *date = "";
    for (size_t i = 0; i < pak_use_count(pak); i++)
        date = later(date, pak_use_at(pak, i).date);
    for (size_t i = 0; i < pak->comments.totals.field_count; i++)
        date = later(date, pak->comments.totals.fields[i].reached);
    return date;
}

char const *hang_model_time(struct hang_job const *job, struct hang_set ranks)
{
    char const *earliest = NULL;
    for (size_t i = 0; i < ranks.count; i++) {
        struct pak_snapshot const *const pak = job->ranks[ranks.items[i]].preloaded;
        char const *const date = pak && pak_has_coupler(pak) ? time_reached(pak) : "";
        earliest = !earliest || strverscmp(date, earliest) < 0 ? date : earliest;
    }
    return earliest && earliest[0]
               ? pak_phrase(" and %s reached %s", hang_by_count(ranks.count, "has", "have"),
                            hang_name(earliest))
               : "";
}

static bool read_seconds(char const *text, long *seconds)
{
    char *unit = NULL;
    *seconds = strtol(text, &unit, 10);
    return strcmp(unit, " s") == 0 && *seconds >= INT32_MIN && *seconds <= INT32_MAX;
}

static char const *due_time(struct hang_wait const *wait)
{
    long date = 0;
    long lag = 0;
    bool const is_known = wait->cause.peer_puts && read_seconds(wait->row->datetime.text, &date) &&
                          read_seconds(wait->cause.coupling.source_lag, &lag) && lag != 0 &&
                          date >= lag;
    return is_known ? pak_phrase(", so the put is due at %ld s", date - lag) : "";
}

char const *hang_coupling_terms(struct hang_wait const *wait)
{
    struct pak_read_coupling const *const coupling = &wait->cause.coupling;
    if (!coupling->end)
        return "";
    char const *const period = hang_name(coupling->period);
    char const *const lag = hang_name(coupling->source_lag);
    return coupling->target_lag[0]
               ? pak_phrase(" (period %s, source lag %s, target lag %s)", period, lag,
                            hang_name(coupling->target_lag))
               : pak_phrase(" (period %s, lag %s%s)", period, lag, due_time(wait));
}

/* The site is that of the rank's latest call. That may be another thread's, or lie in the coupler's
 * own interface to another language. */
char const *hang_coupler_site(struct hang_job const *job, struct hang_wait const *wait)
{
    struct pak_read_totals const *const totals = &wait->pak->comments.totals;
    if (!pak_has_coupler(wait->pak) || job->ranks[wait->rank].counts_lag ||
        totals->thread_count > 1 || totals->coupler_site <= 0)
        return "";
    struct pak_location const *const site =
        pak_symbols_locate(job->symbols, totals, totals->coupler_site);
    return site && site->kind == PAK_CODE_OWN ? hang_site(site) : "";
}
