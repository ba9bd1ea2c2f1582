#include "util/terminal.h"

#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

char const *pak_style(FILE *out, enum pak_style style)
{
    static char const *const sequences[] = {[PAK_PLAIN] = "\033[0m",
                                            [PAK_BOLD] = "\033[1m",
                                            [PAK_RED] = "\033[1;31m",
                                            [PAK_GREEN] = "\033[1;32m",
                                            [PAK_YELLOW] = "\033[1;33m"};
    char const *const no_color = getenv("NO_COLOR");
    char const *const terminal = getenv("TERM");
    bool const unwanted = (no_color && *no_color) || (terminal && strcmp(terminal, "dumb") == 0);
    return !unwanted && isatty(fileno(out)) ? sequences[style] : "";
}

static bool is_harmless(unsigned char const *bytes, size_t length)
{
    unsigned code = length == 1 ? bytes[0] : bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (bytes[i] & 0x3FU);
    bool const controls = code < ' ' || (code >= 0x7F && code <= 0x9F);
    bool const reorders = code == 0x061C || code == 0x200E || code == 0x200F ||
                          (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !controls && !reorders;
}

void pak_print_text(FILE *out, char const *text, size_t limit)
{
    for (size_t shown = 0; *text; shown++) {
        if (limit > 0 && shown >= limit) {
            fputs("...", out);
            return;
        }
        size_t const length = pak_character_length(text);
        if (length > 0 && is_harmless((unsigned char const *)text, length)) {
            fwrite(text, 1, length, out);
            text += length;
        } else {
            shown += (size_t)fprintf(out, "\\x%02X", (unsigned char)*text++) - 1;
        }
    }
}

char const *pak_safe_text(char const *text, size_t limit)
{
    struct pak_text_stream stream;
    pak_print_text(pak_text_begin(&stream), text, limit);
    return pak_text_end_as_phrase(&stream);
}
