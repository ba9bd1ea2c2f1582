/* Prints the result of `pak diff`, as text or JSON. */
#ifndef PAK_RENDER_DIFF_H
#define PAK_RENDER_DIFF_H

#include "analysis/diff/comparison.h"

/* Without `lists_all` it shows only the sampled functions that changed most. */
void pak_comparison_print(struct pak_comparison const *comparison, bool lists_all, FILE *out);
cJSON *pak_comparison_to_json(struct pak_comparison const *comparison);

#endif
