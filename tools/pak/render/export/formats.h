/* The formats of `pak export`, each from the file of its name. */
#ifndef PAK_RENDER_EXPORT_FORMATS_H
#define PAK_RENDER_EXPORT_FORMATS_H

#include "render/export/export.h"

extern struct pak_export_format const pak_format_events, pak_format_folded, pak_format_hatchet,
    pak_format_history, pak_format_otf2, pak_format_perfetto, pak_format_steps, pak_format_timers;

#endif
