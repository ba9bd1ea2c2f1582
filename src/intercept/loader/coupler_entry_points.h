/* A relinked model's way into libpak_mpi. */
#ifndef PAK_INTERCEPT_LOADER_COUPLER_ENTRY_POINTS_H
#define PAK_INTERCEPT_LOADER_COUPLER_ENTRY_POINTS_H

#include "intercept/coupler/call.h"
#include "intercept/loader/words.h"

EXPORT pak_coupler_handler pak_private_coupler_call;

#endif
