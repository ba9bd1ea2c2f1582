#include "render/csv.h"

#include "format/number.h"
#include "read/row.h"
#include "util/memory.h"

#include <stdlib.h>

void csv_print_cell(FILE *out, char const *text, char *(*put)(char *, char const *, size_t))
{
    char *const cell = pak_allocate(PAK_CELL_BYTES(strlen(text)), 1);
    fwrite(cell, 1, (size_t)(put(cell, text, strlen(text)) - cell), out);
    free(cell);
}

void csv_print_text(FILE *out, char const *text)
{
    fputc(',', out);
    csv_print_cell(out, text, pak_put_cell);
}

void csv_print_seconds(FILE *out, pak_ns_t time)
{
    char text[PAK_FORMAT_SLACK] = ",";
    char const *const end = time == PAK_NO_TIME ? text + 1 : pak_put_seconds(text + 1, time);
    fwrite(text, 1, (size_t)(end - text), out);
}
