#ifndef PAK_EXPORT_OTF2_H
#define PAK_EXPORT_OTF2_H

#include "export/export.h"

extern struct pak_export_format const pak_format_otf2;

#endif
