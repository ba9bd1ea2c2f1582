/* Long lists of whole numbers as one JSON string, at about half the size of an array. A number is
 * doubled, with its sign as the lowest bit, and written five bits to a base-64 digit, the lowest
 * first. A digit's sixth bit says that more follow. page/packed.js reads them. */
#ifndef PAK_RENDER_HTML_PACKED_H
#define PAK_RENDER_HTML_PACKED_H

#include "render/json.h"
#include "util/text.h"

/* The stream comes from pak_text_begin. */
void html_pack(struct pak_text_stream *stream, int64_t const *numbers, size_t count);

#define HTML_PACK(stream, ...)                                                                     \
    html_pack((stream), (int64_t const[]){__VA_ARGS__},                                            \
              sizeof((int64_t const[]){__VA_ARGS__}) / sizeof(int64_t))

/* Ends the stream. */
void html_add_packed(cJSON *parent, char const *key, struct pak_text_stream *stream);

#endif
