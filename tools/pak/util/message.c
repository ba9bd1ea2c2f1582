#include "util/message.h"

#include "util/memory.h"
#include "util/terminal.h"

#include <stdlib.h>

void pak_message(char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = pak_vformat(format, arguments);
    va_end(arguments);
    fputs("pak: ", stderr);
    pak_print_text(stderr, text, 0);
    fputc('\n', stderr);
    free(text);
}
