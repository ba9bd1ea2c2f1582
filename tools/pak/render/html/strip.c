#include "render/html/strip.h"

#include "util/memory.h"

#include <stdlib.h>

/* A sample is 0, or a kind's number with one of these bits. */
enum { IN_REGION = HTML_STRIP_KINDS, IN_CALL = 2 * HTML_STRIP_KINDS };

enum { CELL_DIGITS = 6, BASE = 64 };

struct html_strip html_strip_new(pak_ns_t begin, pak_ns_t end, size_t cell_count)
{
    size_t const count = cell_count * HTML_CELL_SAMPLES;
    return (struct html_strip){begin, (double)count / (double)(end - begin), cell_count,
                               pak_allocate(count, sizeof(uint16_t))};
}

/* Where in its interval a sample lies, from 0 to 1: Fibonacci hashing, which spreads evenly. */
static double place_of(size_t sample)
{
    return (double)((uint32_t)sample * UINT32_C(0x9E3779B9)) / 0x1p32;
}

static size_t samples_before(struct html_strip const *strip, pak_ns_t time)
{
    size_t const count = strip->cell_count * HTML_CELL_SAMPLES;
    double const position = (double)(time - strip->begin) * strip->samples_per_ns;
    if (position <= 0)
        return 0;
    if (position >= (double)count)
        return count;
    size_t const sample = (size_t)position;
    return sample + (place_of(sample) < position - (double)sample);
}

void html_strip_paint(struct html_strip *strip, pak_ns_t start, pak_ns_t end, size_t kind,
                      bool is_region)
{
    uint16_t const mark = (uint16_t)(kind | (is_region ? IN_REGION : IN_CALL));
    size_t const last = samples_before(strip, end);
    for (size_t i = samples_before(strip, start); i < last; i++)
        if (!strip->samples[i])
            strip->samples[i] = mark;
}

/* `counts` is all zero before and after. */
static char *put_share(char *out, uint16_t const *samples, unsigned mark, uint8_t *counts)
{
    static char const digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t commonest = 0;
    size_t count = 0;
    for (size_t i = 0; i < HTML_CELL_SAMPLES; i++) {
        if (!(samples[i] & mark))
            continue;
        size_t const kind = samples[i] % HTML_STRIP_KINDS;
        count++;
        counts[kind]++;
        if (counts[kind] > counts[commonest])
            commonest = kind;
    }
    for (size_t i = 0; i < HTML_CELL_SAMPLES; i++)
        counts[samples[i] % HTML_STRIP_KINDS] = 0;
    *out++ = digits[commonest / BASE];
    *out++ = digits[commonest % BASE];
    *out++ = digits[count];
    return out;
}

char *html_strip_encode(struct html_strip const *strip)
{
    uint8_t counts[HTML_STRIP_KINDS] = {0};
    char *const text = pak_allocate(strip->cell_count * CELL_DIGITS + 1, 1);
    char *out = text;
    for (size_t cell = 0; cell < strip->cell_count; cell++) {
        uint16_t const *const samples = &strip->samples[cell * HTML_CELL_SAMPLES];
        out = put_share(out, samples, IN_REGION, counts);
        out = put_share(out, samples, IN_CALL, counts);
    }
    return text;
}

void html_strip_free(struct html_strip *strip)
{
    free(strip->samples);
}
