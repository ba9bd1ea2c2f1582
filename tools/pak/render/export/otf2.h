#ifndef PAK_RENDER_EXPORT_OTF2_H
#define PAK_RENDER_EXPORT_OTF2_H

#include "render/export/export.h"

extern struct pak_export_format const pak_format_otf2;

#endif
