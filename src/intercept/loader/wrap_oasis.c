/* This is all of libpak_oasis.a. */
#define SYMBOLS "intercept/oasis/symbols.def"
#define ANCHOR pak_oasis_wrappers
#include "intercept/loader/wrappers.h"
