/* The rules of a filter that have matched nothing, as text and as JSON. */
#ifndef PAK_REPORT_UNMATCHED_RULES_H
#define PAK_REPORT_UNMATCHED_RULES_H

#include "record/filter.h"

#include <cJSON.h>

size_t pak_unmatched_rule_count(struct pak_filter const *filter);

/* One line without a full stop, which names the file and the first few rules. `where` qualifies
 * the claim, as " so far" does. To be freed; NULL without memory. */
char *pak_unmatched_rules_text(struct pak_filter const *filter, char const *where);

/* Adds an object for each to the array. False without memory. */
bool pak_unmatched_rules_to_json(struct pak_filter const *filter, cJSON *array);

#endif
