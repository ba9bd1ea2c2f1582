/* The table of `pak steps`. Both calls return false if a file lost steps meanwhile. */
#ifndef PAK_RENDER_STEPS_H
#define PAK_RENDER_STEPS_H

#include "analysis/steps/table.h"

#define PAK_STEPS_WERE_LOST "a file lost steps while it was read"

bool pak_step_table_print_csv(struct pak_step_table const *table, FILE *out);
bool pak_step_table_print_json(struct pak_step_table const *table, FILE *out);

#endif
