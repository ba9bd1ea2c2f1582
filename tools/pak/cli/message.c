#include "cli/cli.h"

#include "cli/print.h"
#include "format/read_memory.h"

#include <stdarg.h>
#include <stdlib.h>

static PAK_PRINTF(1, 0) void print_message(char const *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        pak_out_of_memory();
    fputs("pak: ", stderr);
    pak_print_text(stderr, text, 0);
    fputc('\n', stderr);
    free(text);
}

void pak_message(char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

int pak_usage_error(char const *command, char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'pak %s%s--help'.\n", command ? command : "", command ? " " : "");
    return PAK_EXIT_ERROR;
}
