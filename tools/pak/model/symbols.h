/* Turns a row's `site`, or a frame of a stack, into a place in the source. */
#ifndef PAK_MODEL_SYMBOLS_H
#define PAK_MODEL_SYMBOLS_H

#include "model/binary.h"
#include "read/comments.h"

struct pak_symbols;

struct pak_symbols *pak_symbols_new(void);
void pak_symbols_free(struct pak_symbols *symbols);

/* `totals` are those of the rank whose row has the `site`; its pool need not last. The result
 * lasts until `symbols` is freed, and the same call in the same binary gives the same pointer
 * on every rank. NULL only if `site` is PAK_NO_NUMBER. */
struct pak_location const *pak_symbols_locate(struct pak_symbols *symbols,
                                              struct pak_read_totals const *totals, int64_t site);

/* Does the same given the module that holds the site, or NULL if none does. */
struct pak_location const *pak_symbols_locate_in(struct pak_symbols *symbols,
                                                 struct pak_read_module const *module,
                                                 int64_t site);

/* Does the same for a frame, which must have an offset. A call in the model's own code has one
 * pointer as site and as frame.
 */
struct pak_location const *pak_symbols_locate_frame(struct pak_symbols *symbols,
                                                    struct pak_read_totals const *totals,
                                                    struct pak_read_frame frame);

#endif
