#include "output/files/site_lines.h"

#include "base/hash.h"
#include "format/mpi_text.h"

enum { USUAL_LINE_BYTES = 120 };

/* The figures only grow, so their sum changes if any does. The number changes when an earlier
 * thread gains a site. */
static uint64_t fingerprint_of(struct pak_site_totals *site, uint64_t number)
{
    uint64_t const sum = PAK_GET(site->calls) + PAK_GET(site->ticks) + PAK_GET(site->bytes) +
                         PAK_GET(site->restarted_bytes) + PAK_GET(site->before) +
                         PAK_GET(site->between_polls) + PAK_GET(site->computes);
    return pak_hash_word(pak_hash_word(0, number + 1), sum);
}

/* A site without a finished call has a line too, so that the first thread's N is its index. */
struct pak_site_survey pak_site_lines_write(struct pak_recorder *recorder,
                                            enum pak_site_selection selection,
                                            struct pak_stream *stream)
{
    struct pak_site_survey survey = {0};
    uint64_t const slope = pak_clock_mean_slope();
    uint64_t number = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        struct pak_mpi_totals *const totals = PAK_ACQUIRE(thread->mpi);
        if (!totals)
            continue;
        PAK_FOR_EACH_SITE (site, &totals->sites) {
            /* It is taken before the line, so a call that ends in between counts as a change. */
            uint64_t const fingerprint = fingerprint_of(site, number);
            bool const has_changed = fingerprint != site->base_fingerprint;
            survey.bytes += USUAL_LINE_BYTES;
            survey.changed_bytes += has_changed ? USUAL_LINE_BYTES : 0;
            survey.active_bytes += fingerprint != site->written_fingerprint ? USUAL_LINE_BYTES : 0;
            if (selection == PAK_SITES_AS_BASE || selection == PAK_SITES_CHANGED)
                site->written_fingerprint = fingerprint;
            if (selection == PAK_SITES_AS_BASE)
                site->base_fingerprint = fingerprint;
            if (selection == PAK_SITES_CHANGED ? has_changed : selection != PAK_SITES_NONE)
                pak_stream_advance(stream,
                                   pak_put_site_totals(stream->at, number,
                                                       recorder->mpi->functions[site->function],
                                                       PAK_GET(thread->number), site, slope));
            number++;
        }
    }
    return survey;
}
