#include "read/step_rows.h"

#include <stdlib.h>
#include <strings.h>

#define COLUMN(name, kind, required) PAK_MEMBER(struct pak_step_line, #name, name, kind, required)

static struct pak_member const columns[] = {
    COLUMN(step, NUMBER, true),        COLUMN(datetime, CELL, false),
    COLUMN(tstart, TIME, true),        COLUMN(tend, TIME, true),
    COLUMN(timer, CELL, false),        COLUMN(calls, NUMBER, false),
    COLUMN(inclusive, TIME, true),     COLUMN(exclusive, TIME, false),
    COLUMN(step_count, NUMBER, true),  COLUMN(first_step, NUMBER, false),
    COLUMN(longest_step, TIME, false),
};

struct pak_schema const pak_step_schema = {columns, PAK_COUNT_OF(columns), 2, 3};

static char const *complete_single_step(struct pak_step_line *line)
{
    if (llabs(line->tend - line->tstart - line->inclusive) > PAK_ROUNDING)
        return "the step's length is not the time from tstart to tend";
    line->step_count = 1;
    line->first_step = line->step;
    line->inclusive = line->longest_step = line->tend - line->tstart;
    return NULL;
}

static char const *check_merged_steps(struct pak_step_line const *line)
{
    if (line->first_step < 1 || line->step_count < 1 ||
        line->step_count > line->step - line->first_step + 1)
        return "step_count does not fit first_step and step";
    if (line->longest_step < 0 || line->longest_step > line->inclusive)
        return "longest_step does not fit the steps' length";
    /* The time of steps that a stalled disk has cost is not part of the length. */
    bool const has_gap = line->step_count < line->step - line->first_step + 1;
    pak_ns_t const rest = line->tend - line->tstart - line->inclusive;
    return rest < -PAK_ROUNDING || (rest > PAK_ROUNDING && !has_gap)
               ? "the steps' length is not the time from tstart to tend"
               : NULL;
}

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
    if (!line->ends_step)
        return NULL;
    if (line->step_count == PAK_NO_NUMBER)
        return complete_single_step(line);
    /* Such a line ends in a number, which may have lost digits. */
    return line->record.has_line_end ? check_merged_steps(line) : "the line end is missing";
}

bool pak_step_line_next(struct pak_reader *reader, struct pak_step_line *line)
{
    struct pak_cells cells;
    char why[PAK_PROBLEM_BYTES];
    char const *damage = NULL;
    size_t const tstart = reader->columns.tstart;
    *line = (struct pak_step_line){.step = PAK_NO_NUMBER,
                                   .step_count = PAK_NO_NUMBER,
                                   .first_step = PAK_NO_NUMBER,
                                   .longest_step = PAK_NO_TIME};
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
