/* Passes a pak's timers and events on to the handler that YAC_PAK_FORWARD names. Such a pak has no
 * fast paths, so these need not ask whether it has one. */
#include "api/object.h"

#include "base/log.h"
#include "format/row.h"
#include "handlers/ranges.h"

void pak_choose_handler(struct pak *pak, bool may_log)
{
    static struct pak_handler const *const handlers[] = {[PAK_FORWARD_NVTX] = &pak_nvtx_handler};
    struct pak_handler const *const handler = handlers[pak->settings.forward];
    char const *const obstacle = handler ? handler->prepare() : NULL;
    if (obstacle && may_log)
        pak_log(-1, "YAC_PAK_FORWARD is ignored: %s", obstacle);
    if (!handler || obstacle)
        return;
    pak->handler = handler;
    pak->takes_events = true;
    pak->recorder->options.avoids_fast_path = true;
}

void pak_forward_timer_start(struct pak const *pak, int idx, struct pak_name const *name)
{
    if (pak->settings.level >= PAK_TRACE_LEVEL_COARSE && !PAK_GET(name->is_filtered))
        pak_range_begin(pak->handler, (struct pak_range_key){pak->serial, true, idx}, "",
                        name->text);
}

void pak_forward_timer_stop(struct pak const *pak, int idx)
{
    pak_range_end((struct pak_range_key){pak->serial, true, idx});
}

int pak_forward_event_start(struct pak const *pak, int handle, int type, char const *name)
{
    char const *const type_name = type == PAK_EVENT_TYPE_REGION ? "" : pak_event_type_name(type);
    return pak_range_begin(pak->handler, (struct pak_range_key){pak->serial, false, handle},
                           type_name, name);
}

bool pak_forward_event_stop(struct pak const *pak, int handle)
{
    return pak_range_end((struct pak_range_key){pak->serial, false, handle});
}
