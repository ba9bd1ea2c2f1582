/* The waits of a bin of the history, as "0.25/ranks/3-5+0.1/GET/sst+0.002/other". */
#ifndef PAK_FORMAT_WAIT_TEXT_H
#define PAK_FORMAT_WAIT_TEXT_H

#include "record/waits.h"

/* A line has at most so many, besides the rest. */
enum { PAK_WAITS_WRITTEN = 8 };
_Static_assert((int)PAK_WAITS_WRITTEN < PAK_WAITS_KEPT, "a trimmed list has room for the rest");

/* A field goes by its type instead, and PAK_AWAITED_NOTHING stands for the rest. */
extern char const *const pak_awaited_names[PAK_AWAITED_KIND_COUNT];

/* Writes one wait of the list. It needs the room of one name. */
char *pak_put_wait(char *out, struct pak_wait const *wait);

#endif
