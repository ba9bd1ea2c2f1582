/* Tells the user, on stderr, what an export lacks. */
#ifndef PAK_RENDER_EXPORT_GAPS_H
#define PAK_RENDER_EXPORT_GAPS_H

#include "render/export/export.h"

void export_mention_gaps(struct pak_export const *export, bool from_totals);

#endif
