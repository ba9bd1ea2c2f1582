#include "model/run.h"

#include "model/listing.h"
#include "model/metadata.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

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
    return (struct pak_read_options){&run->pool, lists, pak_run_add_problem, run};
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

static void forget_listing(struct pak_run *run)
{
    for (size_t i = 0; i < run->file_count; i++) {
        free(run->files[i].trace);
        free(run->files[i].open);
    }
    for (size_t i = 0; i < PAK_PROBLEMS_KEPT; i++)
        free(run->problems[i]);
    free(run->files);
    free(run->parts);
    free(run->refusal);
    *run = (struct pak_run){.path = run->path, .directory = run->directory, .pool = run->pool};
}

void pak_run_refresh(struct pak_run *run)
{
    forget_listing(run);
    pak_run_list(run);
    for (size_t i = 0; i < run->part_count; i++)
        pak_metadata_read(run, &run->parts[i]);
    if (!run->id || !*run->id) {
        char const *const slash = strrchr(run->path, '/');
        run->id = slash ? slash + 1 : run->path;
    }
}

struct pak_run *pak_run_open(char const *path, char **why)
{
    char *const found = pak_run_find(path, why);
    if (!found)
        return NULL;
    int const directory = open(found, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) {
        *why = pak_format("cannot read '%s': %s", found, strerror(errno));
        free(found);
        return NULL;
    }
    struct pak_run *const run = pak_allocate(1, sizeof *run);
    run->path = found;
    run->directory = directory;
    pak_run_refresh(run);
    return run;
}

struct pak_run *pak_run_open_or_tell(char const *path)
{
    char *why = NULL;
    struct pak_run *const run = pak_run_open(path, &why);
    if (!run)
        pak_message("%s", why);
    free(why);
    return run;
}

void pak_run_close(struct pak_run *run)
{
    if (!run)
        return;
    forget_listing(run);
    pak_pool_free(&run->pool);
    close(run->directory);
    free(run->path);
    free(run);
}
