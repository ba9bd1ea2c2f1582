#include "render/table.h"

#include "report/labels.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

/* A longer cell pushes its own row out of line, not all the others. */
enum { MAX_WIDTH = 40 };

struct pak_table_column {
    int width;
    bool is_left;
};

/* The titles are the first row. */
void pak_table_column(struct pak_table *table, char const *title, int least_width)
{
    bool const is_left = title[0] == '<';
    *PAK_APPEND(table->columns, table->column_count) =
        (struct pak_table_column){least_width, is_left};
    pak_table_cell(table, "%s", title + is_left);
}

struct pak_table pak_table_with(char const *const *titles)
{
    struct pak_table table = {0};
    for (; *titles; titles++)
        pak_table_column(&table, *titles, 0);
    return table;
}

void pak_table_cell(struct pak_table *table, char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = pak_vformat(format, arguments);
    va_end(arguments);
    struct pak_text_stream stream;
    pak_print_text(pak_text_begin(&stream), text, 0);
    free(text);
    *PAK_APPEND(table->cells, table->count) = pak_text_end(&stream);
}

void pak_table_seconds(struct pak_table *table, double seconds)
{
    *PAK_APPEND(table->cells, table->count) =
        isnan(seconds) ? pak_format("-") : pak_format("%.6f", seconds);
}

void pak_table_style(struct pak_table *table, FILE *out, enum pak_style style)
{
    char **const cell = &table->cells[table->count - 1];
    char *const plain = *cell;
    *cell = pak_format("%s%s%s", pak_style(out, style), plain, pak_style(out, PAK_PLAIN));
    free(plain);
}

/* Only pak_table_style leaves escape sequences in a cell. */
static int width_of(char const *cell)
{
    int width = pak_text_width(cell);
    for (char const *at = cell; (at = strchr(at, '\033')); at++)
        width -= (int)strcspn(at, "m") + 1;
    return width;
}

void pak_table_finish(struct pak_table *table, char const *gap, FILE *out)
{
    size_t const columns = table->column_count;
    for (size_t i = 0; i < table->count; i++) {
        int const width = width_of(table->cells[i]);
        if (width > table->columns[i % columns].width && width <= MAX_WIDTH)
            table->columns[i % columns].width = width;
    }
    for (size_t i = 0; i < table->count; i++) {
        struct pak_table_column const column = table->columns[i % columns];
        bool const is_last = (i + 1) % columns == 0;
        int const padding = (int)pak_max(column.width - width_of(table->cells[i]), 0);
        if (table->count > columns)
            fprintf(out, "%*s%s%*s%s", column.is_left ? 0 : padding, "", table->cells[i],
                    column.is_left && !is_last ? padding : 0, "", is_last ? "\n" : gap);
        free(table->cells[i]);
    }
    free(table->cells);
    free(table->columns);
}
