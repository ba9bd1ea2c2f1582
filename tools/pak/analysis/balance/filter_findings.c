/* States which filter rules matched on no rank. */
#include "analysis/balance/stages.h"
#include "report/unmatched_rules.h"
#include "util/memory.h"
#include "util/text.h"

#include <inttypes.h>

/* To be freed. */
static char *limits_of(struct summary_coverage const *coverage)
{
    char *text = pak_format("%s", coverage->unfinished > 0 ? " before the files end" : "");
    if (coverage->measured < coverage->ranks)
        pak_append(&text, " on the %" PRId64 " of %" PRId64 " ranks that are covered",
                   coverage->measured, coverage->ranks);
    return text;
}

static char *describe(struct pak_run_filter const *used, size_t count, char const *limits)
{
    char *text = NULL;
    if (used->has_text)
        text = pak_checked(pak_unmatched_rules_text(&used->filter, limits));
    else
        text = pak_format("%zu rule%s of %s matched no timer or traced region%s. That file has "
                          "changed or is not here, so the lines are unknown",
                          count, pak_plural((int64_t)count), used->filter.path, limits);
    if (used->rule_count > (int64_t)used->filter.count)
        pak_append(&text, ". The files tell only of the first %zu of its %" PRId64 " rules",
                   used->filter.count, used->rule_count);
    pak_append(&text, ".");
    return text;
}

void summary_state_unmatched_rules(struct pak_summary *summary)
{
    char *const limits = limits_of(&summary->coverage);
    for (size_t i = 0; i < summary->filters.count; i++) {
        struct pak_run_filter const *const used = &summary->filters.all[i];
        size_t const count = pak_unmatched_rule_count(&used->filter);
        if (count > 0)
            *PAK_APPEND(summary->findings, summary->finding_count) =
                (struct summary_finding){.kind = "filter", .text = describe(used, count, limits)};
    }
    free(limits);
}
