/* The at_finalize mode: events stay in the rings until somebody asks for a flush. */
#include "output/modes/mode.h"

struct pak_mode const pak_mode_at_finalize = {
    .helper_duty = PAK_HELPER_MEASURES,
};
