/* This is all of libpak_yac.a. */
#define SYMBOLS "intercept/yac/symbols.def"
#define ANCHOR pak_yac_wrappers
#include "intercept/loader/wrappers.h"
