/* Where a run's time went: computed once, then rendered as text, JSON or a page.
 * doc/analysis.md defines each figure. Times are seconds, and NAN means unknown. Texts lie in
 * the run's pool unless they are `char *`. */
#ifndef PAK_ANALYSIS_BALANCE_SUMMARY_H
#define PAK_ANALYSIS_BALANCE_SUMMARY_H

#include "model/events.h"
#include "model/filters.h"
#include "model/lost_rows.h"
#include "model/partners.h"
#include "model/profile.h"
#include "model/samples.h"
#include "model/sites.h"

/* The nth transfer of a field, over the `ranks` that have its row. */
struct summary_exchange {
    pak_ns_t earliest_start, latest_start, latest_end;
    int32_t ranks; /* negative if their dates differ */
    uint32_t date_hash;
};

double summary_exchange_waiting(struct summary_exchange const *exchange);
double summary_exchange_jitter(struct summary_exchange const *exchange);

struct summary_field {
    char const *component, *name, *grid;
    int64_t type, put_idx;
    struct pak_partners const *partners;
    int64_t calls, transfers; /* over all its ranks */
    struct pak_spread seconds;
    double longest;
    int64_t open; /* so many ranks were in such a call, whose time is counted too */

    int64_t exchange_count; /* the most transfers of one rank */
    int64_t matched;        /* how many of those all its ranks have a row for */
    double waiting, jitter; /* summed over the matched */
    double longest_waiting, longest_jitter;

    /* Those from number `first_exchange` on, counting from 0; see summary_is_matched. */
    struct summary_exchange *exchanges;
    int64_t first_exchange;
    size_t exchanges_kept;
};

static inline bool summary_is_matched(struct summary_field const *field, size_t i)
{
    return field->exchanges[i].ranks == field->seconds.count;
}

/* Waiting in the calls of one field or, without a field, in MPI. */
struct summary_wait_part {
    struct summary_field const *field;
    double seconds;
};

/* Times are the mean rank's. */
struct summary_wait {
    struct pak_partners const *partners;
    double seconds;
    struct summary_wait_part *parts; /* longest first; they add up to `seconds` */
    size_t part_count;
};

/* Over the ranks whose MPI calls were traced; none if `outside.count` is 0. */
struct summary_efficiency {
    struct pak_spread outside;
    double load_balance, communication, parallel;
    bool is_exact;
};

/* The calls of one function on one line of the source. */
struct summary_site {
    struct pak_call_site const *site;
    int64_t calls, bytes;      /* over all its ranks */
    int64_t open;              /* so many ranks were in such a call, which is counted too */
    struct pak_spread seconds; /* over the ranks that made any */
};

struct summary_sites {
    struct summary_site *rows; /* most time first */
    size_t count;
    int64_t ranks;  /* those whose files have sites */
    double elapsed; /* summed over them, up to when their sites were taken */
    double age;     /* the most by which a rank's sites are older than its other totals */
    bool is_exact;
};

static inline double summary_site_share(struct summary_sites const *sites, size_t row)
{
    return sites->elapsed > 0 ? sites->rows[row].seconds.sum / sites->elapsed : NAN;
}

struct summary_component {
    char const *name;
    int64_t size; /* the figures cover `elapsed.count` of these ranks */
    int64_t unfinished;
    struct pak_spread elapsed, computing, waiting;
    double unattributed; /* over all measured ranks: computing that may have been waiting */
    bool is_coupled;     /* it gets or puts, or calls MPI with another component */
    bool is_exact;
    struct summary_wait *waits; /* longest first */
    size_t wait_count;
    struct summary_efficiency mpi;
    struct summary_sites sites;
    int64_t advised_size;
};

/* Point-to-point messages: between world ranks, or between indices into `components`, where -1
 * stands for ranks without files. */
struct summary_flow {
    int from, to;
    int64_t messages, bytes;
};

struct summary_traffic {
    struct summary_flow *ranks, *components; /* most bytes first */
    size_t rank_count, component_count;
    int64_t messages, bytes;
    bool is_exact;
};

/* The advised division of the ranks. Its sizes are the components' `advised_size`. */
struct summary_split {
    bool is_known;
    bool takes_turns; /* else the components run side by side */
    double run_time;  /* expected */
    double gain;      /* the share of the run time saved; 0 if the split is to stay */
};

struct summary_region {
    char const *name;
    int64_t calls;
    double mean;
    bool is_exact; /* else there were more calls */
    bool has_rows; /* else it may have been filtered already */
};

struct summary_coverage {
    int64_t ranks;      /* in the run */
    int64_t measured;   /* those that the figures cover */
    int64_t left_out;   /* by the stride */
    int64_t missing;    /* all the others */
    int64_t unfinished; /* measured, but killed or still running */
    int64_t rows, dropped, filtered, untotalled;
    struct pak_stretch only_totals; /* on some rank */
    int64_t damaged;                /* lines or files */
    bool is_complete;               /* every rank finished, and every row is there */
};

/* Why the run is slow. A text that does not apply is NULL, and all last as long as the summary. */
struct summary_cause {
    char const *component;
    int *ranks; /* sorted; at least one */
    size_t rank_count;
    double gain; /* off the run time */
    char const *advice;

    /* The evidence. */
    double seconds, factor, since, bytes_per_second, threads, cores, free_cores;
    char const *host, *region, *function, *before_site, *waiting_region, *waiting_site;
};

/* Where in the run a finding can be seen, if it has no cause that says so. All zero is nowhere. */
struct summary_place {
    char const *component;
    struct summary_field const *field;
    char const *region;
    struct pak_spread times; /* leads to the rank with the most, if it has ranks */
    struct pak_stretch stretch;
};

struct summary_finding {
    char const *kind;            /* doc/analysis.md lists them */
    char *text;                  /* whole sentences, with users' names in them unescaped */
    struct summary_cause *cause; /* NULL unless it names one */
    struct summary_place place;
};

/* It is passed by value, so nothing may point at its own members. */
struct pak_summary {
    char const *run_id;
    double run_time;
    struct summary_coverage coverage;
    struct pak_timer_report report;
    struct pak_samples samples;
    struct pak_sites *sites;
    struct pak_run_filters filters;
    struct summary_component *components; /* by first rank */
    size_t component_count;
    struct summary_field *fields; /* by component, name and type */
    size_t field_count;
    double coupling_cost;
    bool is_stuck; /* a wait that never ended took over a tenth of the run */
    bool is_exact; /* every component is exact, and every rank measured */
    struct summary_efficiency mpi;
    struct summary_traffic traffic;
    struct summary_split split;
    struct summary_region *short_regions; /* most calls first */
    size_t short_region_count;
    struct summary_finding *findings; /* caveats first, then causes */
    size_t finding_count;
};

/* The mean rank's. */
static inline double summary_unattributed(struct summary_component const *component)
{
    return component->unattributed / (double)component->elapsed.count;
}

/* Whether that is so much that the component's computing time is not known. */
bool summary_is_in_doubt(struct pak_summary const *summary,
                         struct summary_component const *component);

void pak_summary_free(struct pak_summary *summary);

/* The lists that grow with the run, and so are given in full only on request. */
enum {
    SUMMARY_EACH_EXCHANGE = 1,
    SUMMARY_EACH_PAIR = 2,
    SUMMARY_EACH_FUNCTION = 4,
    SUMMARY_EACH_SITE = 8
};

char const *summary_split_assumption(struct summary_split const *split);

/* Such as "ocean and ice", to be freed. */
char *summary_partner_names(struct pak_partners const *partners);

/* How many pairs of ranks are to be shown. */
size_t summary_pairs_shown(struct summary_traffic const *traffic, unsigned details);

/* How many of a component's call sites are to be shown. */
size_t summary_sites_shown(struct summary_sites const *sites, unsigned details);

/* How many of a component's functions the text is to show. */
size_t summary_functions_shown(struct pak_sampled_component const *component, unsigned details);

#endif
