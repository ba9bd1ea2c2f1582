/* Where a coupler's call enters libpak. It goes to the handler that its adapter has for it, if it
 * is the model's own call to a version that the adapter knows, and is else only passed on. */
#ifndef PAK_INTERCEPT_COUPLERS_H
#define PAK_INTERCEPT_COUPLERS_H

#include "intercept/coupler/call.h"

/* It is not public: libpak_mpi looks it up by name. */
__attribute__((visibility("default"))) pak_coupler_handler pak_private_coupler_handler;

#endif
