/* Call trees per rank in Caliper's json-split layout, for Hatchet's GraphFrame.from_caliper. */
#ifndef PAK_RENDER_EXPORT_HATCHET_H
#define PAK_RENDER_EXPORT_HATCHET_H

#include "render/export/export.h"

extern struct pak_export_format const pak_format_hatchet;

#endif
