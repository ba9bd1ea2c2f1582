/* One finder for each kind of cause; doc/causes.md gives their rules. */
#ifndef PAK_ANALYSIS_BALANCE_CAUSES_FINDERS_H
#define PAK_ANALYSIS_BALANCE_CAUSES_FINDERS_H

#include "analysis/balance/causes/inquiry.h"

void find_slowdown(struct inquiry *inquiry);
void find_memory_growth(struct inquiry *inquiry, struct workloads const *component);

/* The first two take the time that they explain out of the ranks' work. */
void find_binding(struct inquiry *inquiry, struct workloads *component);
void find_slow_hosts(struct inquiry *inquiry, struct workloads *component);
void find_imbalance(struct inquiry *inquiry, struct workloads *component);

#endif
