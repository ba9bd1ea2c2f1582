/* Filter rules that give a C++ signature, where a timer has only the function's name. */
#ifndef PAK_FORMAT_SIGNATURE_RULE_H
#define PAK_FORMAT_SIGNATURE_RULE_H

#include "record/filter.h"

/* Sets `function` and `members` of each rule that is a signature or a C++ symbol. Without memory
 * they stay NULL. Call it under a guard. */
void pak_filter_read_signatures(struct pak_filter *filter);

#endif
