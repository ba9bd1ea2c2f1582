/* Parses a checkpoint's list, such as "3/50/1200+0/1/87". */
#ifndef PAK_READ_CHECKPOINT_PARSER_H
#define PAK_READ_CHECKPOINT_PARSER_H

#include "record/checkpoint.h"

#include <stdbool.h>

/* False if the text is no such list. Totals that find no room are left out. */
bool pak_parse_leading_totals(char *text, struct pak_leading_totals *list);

#endif
