#include "model/steps.h"

#include "model/listing.h"
#include "model/open.h"
#include "model/time_axis.h"
#include "read/compressed.h"
#include "read/step_rows.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#define FILE_PREFIX "timer_stats_"
#define ANY_CSV "*.csv" PAK_COMPRESSED_SUFFIX

struct pak_step_reader {
    struct pak_reader file;
    struct pak_snapshot const
        *writer; /* whose clock the file has, if the times are to be aligned */
    struct pak_step_source source;
    struct pak_step_timer *timers; /* of the step being read */
    size_t timer_count;
    int64_t current_step;
    int64_t last_complete;
    int64_t first_missing;
    bool is_first_missing_known; /* a gap among merged steps may be anywhere in them */
    int64_t damaged_step;        /* the latest step known to have a damaged line */
    bool unknown_damage;         /* a line of no known step, since the last end of a step */
};

static int is_step_file(struct dirent const *entry)
{
    return pak_name_matches(FILE_PREFIX ANY_CSV, entry->d_name);
}

struct pak_step_files pak_step_files_find(struct pak_run const *run)
{
    struct pak_step_files files = {0};
    for (struct pak_part const *part = run->parts; part < run->parts + run->part_count; part++) {
        struct dirent **entries = NULL;
        char *const path = pak_part_path(part, ".");
        /* A directory that cannot be listed is among the run's problems already. */
        int const count = scandirat(run->directory, path, &entries, is_step_file, alphasort);
        if (count < 0)
            pak_exit_if_exhausted(errno);
        for (int i = 0; i < count; i++) {
            char *const name = pak_part_path(part, entries[i]->d_name);
            free(entries[i]);
            if (pak_has_plain_form(run->directory, name))
                free(name);
            else
                *PAK_APPEND(files.names, files.count) = name;
        }
        free(entries);
        free(path);
    }
    return files;
}

struct pak_run *pak_step_files_open(char const *path, struct pak_step_files *files)
{
    struct stat status;
    if (!path || !pak_name_matches(ANY_CSV, path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode)) {
        struct pak_run *const run = pak_run_open_or_tell(path);
        if (run)
            *files = pak_step_files_find(run);
        return run;
    }
    char const *const slash = strrchr(path, '/');
    struct pak_run *const run = pak_allocate(1, sizeof *run);
    run->path = slash ? pak_format("%.*s", (int)(slash - path), path) : pak_format(".");
    /* If this fails, so does the reading of the file, with a message. */
    run->directory = open(*run->path ? run->path : "/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    pak_exit_if_exhausted(run->directory < 0 ? errno : 0);
    *PAK_APPEND(files->names, files->count) = pak_format("%s", basename(path));
    return run;
}

void pak_step_files_free(struct pak_step_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->names[i]);
    free(files->names);
    *files = (struct pak_step_files){0};
}

/* This serves when the component has no name, or the file has lost its comments. */
static char const *component_in_file_name(char const *name, struct pak_pool *pool)
{
    char const *const prefix = strstr(name, FILE_PREFIX);
    char const *const start = prefix ? prefix + strlen(FILE_PREFIX) : name;
    char const *end = strrchr(start, '.');
    if (end && !pak_name_matches(".csv", end))
        end = memrchr(start, '.', (size_t)(end - start));
    return pak_pool_keep(pool, start, end ? (size_t)(end - start) : strlen(start));
}

struct pak_step_reader *pak_step_reader_open(struct pak_run *run, char const *name)
{
    struct pak_step_reader *const reader = pak_allocate(1, sizeof *reader);
    struct pak_read_options options = pak_run_read_options(run, PAK_READ_NO_LISTS);
    options.schema = &pak_step_schema;
    if (!pak_reader_open(&reader->file, run->directory, pak_pool_text(&run->pool, name), options)) {
        if (reader->file.vanished)
            pak_reader_report(&reader->file, PAK_DAMAGE, 0, "cannot be opened: %s",
                              strerror(ENOENT));
        pak_step_reader_close(reader);
        return NULL;
    }
    struct pak_read_header const *const header = &reader->file.comments.header;
    reader->source.component =
        *header->component ? header->component : component_in_file_name(name, &run->pool);
    reader->source.world_rank = header->world_rank;
    return reader;
}

void pak_step_reader_align(struct pak_step_reader *reader, struct pak_run const *run,
                           struct pak_snapshots const *snapshots)
{
    struct pak_process const *const process = pak_process_of(snapshots, reader->source.world_rank);
    for (size_t i = 0; process && i < process->pak_count; i++) {
        char *const name =
            pak_part_path(&run->parts[process->paks[i]->files.part], basename(reader->file.name));
        if (strcmp(name, reader->file.name) == 0)
            reader->writer = process->paks[i];
        free(name);
    }
}

/* Returns whether the line ends a step of which nothing is lost. */
static bool take_line(struct pak_step_reader *reader, struct pak_step_line const *line)
{
    if (line->damaged) {
        reader->damaged_step = line->step == PAK_NO_NUMBER ? reader->damaged_step : line->step;
        reader->unknown_damage |= line->step == PAK_NO_NUMBER;
        return false;
    }
    if ((line->ends_step ? line->first_step : line->step) <= reader->last_complete) {
        char *const why = pak_format("a row of step %lld is out of order, as after sorting",
                                     (long long)line->step);
        pak_reader_reject(&reader->file, &line->record, why, PAK_STEP_SKIPPED);
        free(why);
        return false;
    }
    if (line->step != reader->current_step)
        reader->timer_count = 0;
    reader->current_step = line->step;
    if (!line->ends_step) {
        char const *const name = pak_pool_text(reader->file.options.pool, line->timer.text);
        *PAK_APPEND(reader->timers, reader->timer_count) =
            (struct pak_step_timer){name, line->calls, line->inclusive, line->exclusive};
        return false;
    }
    bool const is_whole = !reader->unknown_damage && reader->damaged_step != line->step;
    reader->unknown_damage = false;
    reader->current_step = 0;
    return is_whole;
}

static void note_losses(struct pak_step_reader *reader)
{
    struct pak_step_source *const source = &reader->source;
    source->torn = reader->file.torn || reader->current_step != 0;
    source->truncated = *reader->file.comments.truncated != '\0';
    if (source->missing_steps > 0)
        pak_reader_report(&reader->file, PAK_NOTE, 0, "lacks %lld of %lld steps, first %s %lld",
                          (long long)source->missing_steps, (long long)reader->last_complete,
                          reader->is_first_missing_known ? "step" : "a step after",
                          (long long)reader->first_missing);
    if (pak_steps_are_merged(source))
        pak_reader_report(&reader->file, PAK_NOTE, 0,
                          "reached its size limit, so up to %lld steps were merged into one row; "
                          "their figures are means per step",
                          (long long)source->most_merged);
    if (source->torn)
        pak_reader_report(&reader->file, PAK_NOTE, 0,
                          "the last step is cut short, as by a kill; skipped");
    if (source->truncated)
        pak_reader_report(
            &reader->file, PAK_NOTE, 0,
            "reached YAC_PAK_TRACE_MAX_BYTES; the steps after step %lld were not written",
            (long long)reader->last_complete);
}

bool pak_step_reader_next(struct pak_step_reader *reader, struct pak_step *step)
{
    struct pak_step_line line;
    while (pak_step_line_next(&reader->file, &line)) {
        if (!take_line(reader, &line))
            continue;
        if (reader->source.missing_steps == 0) {
            reader->first_missing = reader->last_complete + 1;
            reader->is_first_missing_known = line.first_step > reader->first_missing;
        }
        reader->source.missing_steps += line.step - reader->last_complete - line.step_count;
        reader->source.most_merged = pak_max(reader->source.most_merged, line.step_count);
        reader->last_complete = line.step;
        *step = (struct pak_step){
            .count = line.step_count,
            .first = line.first_step,
            .number = line.step,
            .datetime = line.datetime.text,
            .tstart = reader->writer ? pak_axis_time(reader->writer, line.tstart) : line.tstart,
            .tend = reader->writer ? pak_axis_time(reader->writer, line.tend) : line.tend,
            .length = line.inclusive,
            .longest = line.longest_step,
            .timers = reader->timers,
            .timer_count = reader->timer_count,
        };
        return true;
    }
    note_losses(reader);
    return false;
}

struct pak_step_source const *pak_step_reader_source(struct pak_step_reader const *reader)
{
    return &reader->source;
}

void pak_step_reader_close(struct pak_step_reader *reader)
{
    if (!reader)
        return;
    pak_reader_close(&reader->file);
    free(reader->timers);
    free(reader);
}
