#include "read/step_rows.h"

#include <stdlib.h>
#include <strings.h>

#define COLUMN(name, kind, required) PAK_MEMBER(struct pak_step_line, #name, name, kind, required)

static struct pak_member const columns[] = {
    COLUMN(step, NUMBER, true),    COLUMN(datetime, CELL, false),  COLUMN(tstart, TIME, true),
    COLUMN(tend, TIME, true),      COLUMN(timer, CELL, false),     COLUMN(calls, NUMBER, false),
    COLUMN(inclusive, TIME, true), COLUMN(exclusive, TIME, false),
};

struct pak_schema const pak_step_schema = {columns, PAK_COUNT_OF(columns), 2};

/* Returns why the line is damaged, or NULL. */
static char const *parse(struct pak_reader const *reader, struct pak_cells const *cells,
                         struct pak_step_line *line, char why[PAK_PROBLEM_BYTES])
{
    /* Spreadsheets leave out empty cells at the end, but so does a write that is cut short. */
    if (!line->record.has_line_end && cells->count < reader->columns.count)
        return "cells are missing";
    if (!pak_columns_parse(&reader->columns, cells, line, why))
        return why;
    line->ends_step = line->calls < 0 && line->timer.text[strspn(line->timer.text, " \t")] == '\0';
    if (!line->ends_step && (line->calls < 0 || line->exclusive == PAK_NO_TIME))
        return "a timer lacks its calls or its exclusive time";
    if (line->inclusive < 0 || (!line->ends_step && line->exclusive < 0))
        return line->inclusive < 0 ? "inclusive is negative" : "exclusive is negative";
    if (line->ends_step && llabs(line->tend - line->tstart - line->inclusive) > PAK_ROUNDING)
        return "the step's length is not the time from tstart to tend";
    return NULL;
}

bool pak_step_line_next(struct pak_reader *reader, struct pak_step_line *line)
{
    struct pak_cells cells;
    char why[PAK_PROBLEM_BYTES];
    char const *damage = NULL;
    size_t const tstart = reader->columns.tstart;
    *line = (struct pak_step_line){.step = PAK_NO_NUMBER};
    /* The column names may be repeated. */
    do {
        if (!pak_reader_next_cells(reader, &line->record, &cells, &damage))
            return false;
    } while (!damage && tstart < cells.count && strcasecmp(cells.cell[tstart], "tstart") == 0);

    damage = damage ? damage : parse(reader, &cells, line, why);
    line->damaged = damage != NULL;
    reader->torn = damage && !line->record.has_line_end && line->record.lines == 1;
    if (damage && !reader->torn)
        pak_reader_reject(reader, &line->record, damage, PAK_STEP_SKIPPED);
    return !reader->torn;
}
