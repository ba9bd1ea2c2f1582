/* The flight mode: the helper thread keeps files of a fixed size, and no event ever waits. */
#include "output/modes/mode.h"

struct pak_mode const pak_mode_flight = {
    .helper_duty = PAK_HELPER_WRITES,
    .is_sparing = true,
    .writes_behind = true,
};
