#include "render/export/export.h"

#include "render/json.h"
#include "util/message.h"

bool export_has_any_rank(struct pak_export const *export)
{
    for (size_t i = 0; i < export->snapshots->count; i++)
        if (pak_export_has_rank(export, &export->snapshots->ranks[i]))
            return true;
    pak_message("%s has no readable files%s", export->run->path,
                export->ranks.range_count > 0 ? " of the ranks in --ranks" : "");
    return false;
}

pak_ns_t export_origin(struct pak_export const *export)
{
    for (size_t i = 0; i < export->snapshots->count; i++) {
        struct pak_snapshot const *const snapshot = &export->snapshots->ranks[i];
        if (snapshot->readable)
            return snapshot->comments.header.origin;
    }
    return PAK_NO_TIME;
}

pak_ns_t export_offset(struct pak_snapshot const *snapshot, pak_ns_t origin)
{
    pak_ns_t const own = snapshot->comments.header.origin;
    return own == PAK_NO_TIME || origin == PAK_NO_TIME ? 0 : own - origin;
}
