/* Where an export goes. It is written beside the user's path and moved there once it is whole;
 * if the program exits before that, it is removed. There is one at a time. */
#ifndef PAK_RENDER_EXPORT_DESTINATION_H
#define PAK_RENDER_EXPORT_DESTINATION_H

#include "render/export/export.h"

/* Sets export->out or export->directory. Both calls return false after a message. */
bool export_destination_open(struct pak_export *export, char const *path, bool is_directory);
bool export_destination_commit(struct pak_export *export);

#endif
