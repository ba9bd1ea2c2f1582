#ifndef PAK_RENDER_EXPORT_PERFETTO_H
#define PAK_RENDER_EXPORT_PERFETTO_H

#include "render/export/export.h"

extern struct pak_export_format const pak_format_perfetto;

#endif
