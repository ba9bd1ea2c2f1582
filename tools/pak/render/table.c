#include "render/table.h"

#include "util/memory.h"
#include "util/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* A longer cell pushes its own row out of line, not all the others. */
enum { MAX_WIDTH = 40 };

void summary_table_text(struct summary_table *table, char const *text)
{
    char *safe = NULL;
    size_t length = 0;
    FILE *const cell = open_memstream(&safe, &length);
    if (!cell)
        pak_out_of_memory();
    pak_print_text(cell, text, 0);
    bool const has_failed = ferror(cell);
    if (fclose(cell) != 0 || has_failed || !safe)
        pak_out_of_memory();
    *PAK_APPEND(table->cells, table->count) = safe;
}

void summary_table_take(struct summary_table *table, char *text)
{
    summary_table_text(table, text);
    free(text);
}

void summary_table_count(struct summary_table *table, int64_t count)
{
    *PAK_APPEND(table->cells, table->count) = pak_format("%" PRId64, count);
}

void summary_table_seconds(struct summary_table *table, double seconds)
{
    *PAK_APPEND(table->cells, table->count) =
        isnan(seconds) ? pak_format("-") : pak_format("%.6f", seconds);
}

void summary_table_share(struct summary_table *table, double share)
{
    *PAK_APPEND(table->cells, table->count) =
        isnan(share) ? pak_format("-") : pak_format("%.1f %%", 100 * share);
}

static int width_of(char const *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

static void print_cell(struct summary_table const *table, size_t column, char const *text,
                       int width, FILE *out)
{
    bool const is_last = !table->titles[column + 1];
    bool const is_left = table->titles[column][0] == '<';
    int const padding = width > width_of(text) ? width - width_of(text) : 0;
    (void)fprintf(out, "%*s%s%*s%s", is_left ? 0 : padding, "", text,
                  is_left && !is_last ? padding : 0, "", is_last ? "\n" : "  ");
}

static char const *title_of(struct summary_table const *table, size_t column)
{
    return table->titles[column] + (table->titles[column][0] == '<');
}

void summary_table_finish(struct summary_table *table, char const *heading, FILE *out)
{
    if (table->count == 0)
        return;
    size_t columns = 1;
    while (table->titles[columns])
        columns++;
    int *const widths = pak_allocate(columns, sizeof *widths);
    for (size_t i = 0; i < columns; i++)
        widths[i] = width_of(title_of(table, i));
    for (size_t i = 0; i < table->count; i++) {
        int const width = width_of(table->cells[i]);
        if (width > widths[i % columns] && width <= MAX_WIDTH)
            widths[i % columns] = width;
    }
    (void)fprintf(out, "\n%s%s%s\n", pak_style(out, PAK_BOLD), heading, pak_style(out, PAK_PLAIN));
    for (size_t i = 0; i < columns; i++)
        print_cell(table, i, title_of(table, i), widths[i], out);
    for (size_t i = 0; i < table->count; i++) {
        print_cell(table, i % columns, table->cells[i], widths[i % columns], out);
        free(table->cells[i]);
    }
    free(table->cells);
    free(widths);
}
