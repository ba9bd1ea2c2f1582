/* The adapter for OASIS3-MCT. Its unit of time is the second. */
#ifndef PAK_INTERCEPT_OASIS_OASIS_H
#define PAK_INTERCEPT_OASIS_OASIS_H

#include "intercept/coupler/adapter.h"

extern PAK_HIDDEN struct pak_adapter pak_oasis_adapter;

#endif
