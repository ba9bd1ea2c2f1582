#include "render/html/packed.h"

#include <stdlib.h>

enum { BITS = 5, MORE = 1 << BITS };

void html_pack(struct pak_text_stream *stream, int64_t const *numbers, size_t count)
{
    static char const digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i++) {
        uint64_t rest = numbers[i] < 0 ? 2 * -(uint64_t)numbers[i] + 1 : 2 * (uint64_t)numbers[i];
        for (; rest >= MORE; rest >>= BITS)
            fputc(digits[MORE + rest % MORE], stream->out);
        fputc(digits[rest], stream->out);
    }
}

void html_add_packed(cJSON *parent, char const *key, struct pak_text_stream *stream)
{
    char *const text = pak_text_end(stream);
    json_add(parent, key, cJSON_CreateString(text));
    free(text);
}
