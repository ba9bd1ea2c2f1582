/* The adapter for YAC 3. Its unit of time is the millisecond. */
#ifndef PAK_INTERCEPT_YAC_YAC_H
#define PAK_INTERCEPT_YAC_YAC_H

#include "intercept/coupler/adapter.h"

extern PAK_HIDDEN struct pak_adapter pak_yac_adapter;

#endif
