#include "model/run.h"

#include "util/memory.h"
#include "util/message.h"

#include <stdlib.h>

static size_t problems_kept(struct pak_run const *run)
{
    return run->problem_count < PAK_PROBLEMS_KEPT ? run->problem_count : PAK_PROBLEMS_KEPT;
}

static char *describe(struct pak_run const *run, struct pak_read_problem const *problem)
{
    if (problem->line == 0)
        return pak_format("%s/%s: %s", run->path, problem->file, problem->text);
    return pak_format("%s/%s:%zu: %s", run->path, problem->file, problem->line, problem->text);
}

/* After a kill, thousands of notes must not crowd out the one damaged file. */
static size_t slot_for(struct pak_run const *run, bool is_note)
{
    size_t slot = problems_kept(run);
    for (size_t i = slot; !is_note && slot == PAK_PROBLEMS_KEPT && i-- > 0;)
        if (run->is_note[i])
            slot = i;
    return slot;
}

void pak_run_add_problem(void *context, struct pak_read_problem const *problem)
{
    struct pak_run *const run = context;
    if (problem->severity == PAK_REFUSAL) {
        run->refusal = run->refusal ? run->refusal : describe(run, problem);
        return;
    }
    if (run->is_muted)
        return;
    char *const text = describe(run, problem);
    for (size_t i = 0; i < problems_kept(run); i++) {
        if (strcmp(run->problems[i], text) == 0) { /* from a second look at the file */
            free(text);
            return;
        }
    }
    bool const is_note = problem->severity == PAK_NOTE;
    size_t const slot = slot_for(run, is_note);
    run->problem_count++;
    run->damage_count += !is_note;
    free(slot < PAK_PROBLEMS_KEPT ? run->problems[slot] : text);
    if (slot < PAK_PROBLEMS_KEPT) {
        run->problems[slot] = text;
        run->is_note[slot] = is_note;
    }
}

struct pak_read_options pak_run_read_options(struct pak_run *run, unsigned lists)
{
    return (struct pak_read_options){&run->pool, lists, pak_run_add_problem,
                                     run,        NULL,  run->opener};
}

static void expect(struct pak_run *run, char const *name, enum pak_reopening reopening)
{
    if (!name)
        return;
    if (!run->opener)
        run->opener = pak_opener_new();
    pak_opener_expect(run->opener, name, reopening);
}

/* It is read again only when it was caught half written. */
void pak_run_expect_open_file(struct pak_run *run, char const *name)
{
    expect(run, name, PAK_REOPEN_AFRESH);
}

void pak_run_expect_trace(struct pak_run *run, char const *name)
{
    expect(run, name, PAK_REOPEN_SHARED);
}

void pak_run_end_walk(struct pak_run *run)
{
    pak_opener_free(run->opener);
    run->opener = NULL;
}

void pak_run_print_problems(struct pak_run const *run)
{
    if (run->refusal) {
        pak_message("%s", run->refusal);
        return;
    }
    for (size_t i = 0; i < problems_kept(run); i++)
        pak_message("%s%s", run->is_note[i] ? "note: " : "", run->problems[i]);
    if (run->problem_count > PAK_PROBLEMS_KEPT)
        pak_message("and %zu more such messages", run->problem_count - PAK_PROBLEMS_KEPT);
}
