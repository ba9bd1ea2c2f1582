#ifndef PAK_EXPORT_PERFETTO_H
#define PAK_EXPORT_PERFETTO_H

#include "export/export.h"

extern struct pak_export_format const pak_format_perfetto;

#endif
