#include "analysis/diff/input.h"

#include "model/listing.h"
#include "model/missing_ranks.h"
#include "model/open.h"
#include "model/profile.h"
#include "read/compressed.h"
#include "read/json_file.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

void pak_diff_add_caveat(struct pak_diff_input *input, bool is_cut_short, char *text)
{
    *PAK_APPEND(input->caveats, input->caveat_count) = text;
    input->is_cut_short |= is_cut_short;
}

/* This avoids cJSON_Compare, whose time doubles with each level of objects. */
bool pak_diff_are_equal(cJSON const *a, cJSON const *b)
{
    if (!a || !b)
        return a == b;
    char *const first = pak_checked(cJSON_PrintUnformatted(a));
    char *const second = pak_checked(cJSON_PrintUnformatted(b));
    bool const are_equal = strcmp(first, second) == 0;
    free(first);
    free(second);
    return are_equal;
}

static void add_ranks_caveat(struct pak_diff_input *input, bool is_cut_short, int64_t ranks,
                             char const *what)
{
    if (ranks > 0)
        pak_diff_add_caveat(
            input, is_cut_short,
            pak_format("%lld rank%s %s", (long long)ranks, pak_plural(ranks), what));
}

static bool has_ended_well(struct pak_read_status const *status)
{
    return status->state == PAK_STATE_FINISHED ||
           (status->state == PAK_STATE_EXITED && status->exit_status <= 0);
}

static void check_ranks(struct pak_diff_input *input, struct pak_run const *run,
                        struct pak_snapshots const *snapshots)
{
    int64_t unfinished = 0;
    int64_t without_totals = 0;
    for (size_t i = 0; i < snapshots->count; i++) {
        struct pak_snapshot const *const rank = &snapshots->ranks[i];
        unfinished += rank->readable && !has_ended_well(&rank->comments.status);
        without_totals += rank->readable && rank->comments.totals.updated == PAK_NO_TIME;
    }
    struct pak_missing_ranks absent = pak_missing_ranks_find(run, snapshots);
    add_ranks_caveat(input, true, unfinished, "did not finish: killed, failed or still running");
    add_ranks_caveat(input, true, without_totals, "left no totals");
    add_ranks_caveat(input, true, absent.missing, "left no readable files");
    add_ranks_caveat(input, false, absent.untraced, "left no files, and may not have been traced");
    add_ranks_caveat(input, false, absent.left_out, "left out by the stride");
    pak_missing_ranks_free(&absent);
    if (run->damage_count > 0)
        pak_diff_add_caveat(input, true, pak_format("some files are damaged"));
}

/* The report is printed and parsed, so that a directory and a report file are read alike. */
static cJSON *as_parsed_json(struct pak_timer_report const *report)
{
    cJSON *const built = pak_report_to_json(report);
    char *const text = pak_checked(cJSON_PrintUnformatted(built));
    cJSON *const parsed = pak_checked(cJSON_Parse(text));
    free(text);
    cJSON_Delete(built);
    return parsed;
}

static bool load_report_in(struct pak_diff_input *input, char const *directory)
{
    char *const path = pak_format("%s/" PAK_REPORT_NAME, directory);
    bool const exists = pak_has_either_form(AT_FDCWD, path);
    if (!exists)
        pak_message("no totals in '%s': no rank has written any, and there is no " PAK_REPORT_NAME,
                    directory);
    bool const ok = exists && pak_diff_load_report(input, path);
    free(path);
    return ok;
}

struct gathering {
    struct pak_timer_report *report;
    struct pak_samples *samples;
};

static void add_process(void *context, struct pak_process const *process)
{
    struct gathering const *const gathering = context;
    pak_run_report_add(gathering->report, process);
    pak_samples_add(gathering->samples, process);
}

static bool load_run(struct pak_diff_input *input, struct pak_run *run)
{
    struct pak_snapshots snapshots;
    struct pak_timer_report report = pak_run_report_begin(run);
    bool ok = pak_processes_visit(&snapshots, run, PAK_READ_PROFILE | PAK_READ_SAMPLES, add_process,
                                  &(struct gathering){&report, &input->samples});
    pak_run_report_end(&report);
    pak_samples_finish(&input->samples);
    pak_run_print_problems(run);
    if (ok && report.profile.count > 0) {
        input->path = pak_format("%s", run->path);
        input->report = as_parsed_json(&report);
        input->metadata = pak_json_load(run->directory, PAK_METADATA_NAME);
        check_ranks(input, run, &snapshots);
    } else if (ok && (ok = load_report_in(input, run->path)) && run->file_count > 0) {
        check_ranks(input, run, &snapshots);
    }
    pak_report_destroy(&report);
    pak_snapshots_free(&snapshots);
    return ok;
}

static bool load(struct pak_diff_input *input, char const *path)
{
    struct stat status;
    char const *const slash = strrchr(path, '/');
    /* A copy may have made the link `latest` a text file. */
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !pak_unpack_command(path) &&
        strcmp(slash ? slash + 1 : path, "latest") != 0)
        return pak_diff_load_report(input, path);
    struct pak_run *const run = pak_run_open_or_tell(path);
    bool const ok = run && load_run(input, run);
    pak_run_close(run);
    return ok;
}

static int64_t count_ranks_with(cJSON const *report, char const *key)
{
    double ranks = 0;
    cJSON const *component = NULL;
    cJSON_ArrayForEach(component, pak_json_member(report, "components"))
    {
        double const own = pak_json_number_in(pak_json_member(component, key), "ranks");
        ranks += own > 0 ? own : 0;
    }
    return ranks < INT32_MAX ? (int64_t)ranks : INT32_MAX;
}

bool pak_diff_input_load(struct pak_diff_input *input, char const *path)
{
    if (!load(input, path))
        return false;
    add_ranks_caveat(input, false, count_ranks_with(input->report, "reset"),
                     "counted only since pak_reset");
    add_ranks_caveat(input, false, count_ranks_with(input->report, "paused"),
                     "paused the timers for a part of the run");
    return true;
}

void pak_diff_input_free(struct pak_diff_input *input)
{
    for (size_t i = 0; i < input->caveat_count; i++)
        free(input->caveats[i]);
    free(input->caveats);
    free(input->path);
    pak_samples_free(&input->samples);
    cJSON_Delete(input->report);
    cJSON_Delete(input->metadata);
}
