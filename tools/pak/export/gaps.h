/* Tells the user, on stderr, what an export lacks. */
#ifndef PAK_EXPORT_GAPS_H
#define PAK_EXPORT_GAPS_H

#include "export/export.h"

void export_mention_gaps(struct pak_export const *export, bool from_totals);

#endif
