#include "output/files/metadata.h"

#include "format/json.h"
#include "format/mpi_text.h"
#include "format/row.h"
#include "output/files/file.h"
#include "output/files/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define METADATA_NAME "trace_metadata.json"

static cJSON *utc_time(pak_ns_t wall)
{
    time_t const seconds = wall / PAK_SECOND;
    struct tm utc;
    char text[64];
    if (!gmtime_r(&seconds, &utc) || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc))
        return cJSON_CreateNull();
    return cJSON_CreateString(text);
}

static cJSON *command_line(void)
{
    bool ok = true;
    cJSON *const array = cJSON_CreateArray();
    size_t length = 0;
    char *const arguments = pak_read_process_file(getpid(), "cmdline", &length);
    for (size_t at = 0; arguments && at < length; at += strlen(arguments + at) + 1)
        pak_json_add(&ok, array, NULL, pak_json_text(arguments + at));
    free(arguments);
    return pak_json_finish(ok, array);
}

static cJSON *model_metadata(struct pak_run_facts *facts)
{
    bool ok = true;
    cJSON *const object = cJSON_CreateObject();
    char value[PAK_METADATA_VALUE_BYTES];
    PAK_FOR_EACH_METADATA (entry, facts)
        pak_json_add_pair(&ok, object, entry->key->text, pak_metadata_value(entry, value));
    return pak_json_finish(ok, object);
}

static cJSON *describe(struct pak_output_plan const *plan, bool complete, pak_ns_t flush_time)
{
    bool ok = true;
    cJSON *const root = cJSON_CreateObject();
    pak_json_add(&ok, root, "format_version", pak_json_count(PAK_FORMAT_VERSION));
    pak_json_add(&ok, root, "run_id", pak_json_text(plan->directory.run_id));
    pak_json_add(&ok, root, "size", pak_json_optional(plan->place.size));
    pak_json_add(&ok, root, "world_size", pak_json_optional(plan->place.world_size));
    pak_json_add(&ok, root, "start_time", utc_time(plan->directory.wall_origin));
    pak_json_add(&ok, root, "complete", cJSON_CreateBool(complete));
    pak_json_add(&ok, root, "settings", plan->options.settings_to_json(plan->options.settings));
    cJSON *const columns = pak_json_add(
        &ok, root, "columns", cJSON_CreateStringArray(pak_column_names, PAK_COLUMN_COUNT));
    for (int i = 0; plan->recorder->mpi && i < PAK_MPI_COLUMN_COUNT; i++)
        pak_json_add(&ok, columns, NULL, pak_json_text(pak_mpi_column_names[i]));
    pak_json_add(&ok, root, "preloaded", cJSON_CreateBool(plan->recorder->mpi != NULL));
    pak_json_add(&ok, root, "clock_aligned", cJSON_CreateBool(plan->alignment.uncertainty >= 0));
    pak_json_add(&ok, root, "command_line", command_line());
    pak_json_add(&ok, root, "library_version", pak_json_text(PACKAGE_VERSION));
    pak_json_add(&ok, root, "mpi_version", pak_json_text(plan->mpi_version));
    pak_json_add(&ok, root, "job_id", pak_json_text(pak_launch()->job_id));
    pak_json_add(&ok, root, "host", pak_json_text(pak_launch()->host));
    pak_json_add(&ok, root, "clock", pak_json_text(pak_clock_name()));
    pak_json_add(&ok, root, "metadata", model_metadata(&plan->recorder->facts));
    if (plan->options.measures_flush_time)
        pak_json_add(&ok, root, "flush_time", pak_json_seconds(flush_time));
    return pak_json_finish(ok, root);
}

struct pak_document *pak_document_new(char const *name, cJSON *json)
{
    struct pak_document *const document = malloc(sizeof *document);
    if (!document) {
        cJSON_Delete(json);
        return NULL;
    }
    (void)snprintf(document->name, sizeof document->name, "%s", name);
    document->json = json;
    return document;
}

void pak_document_delete(struct pak_document *document)
{
    if (document)
        cJSON_Delete(document->json);
    free(document);
}

int pak_document_write(struct pak_document const *document, struct pak_output_plan *plan)
{
    char path[PATH_MAX];
    int error = pak_path_format(path, "%s/%s", plan->directory.path, document->name);
    error = error ? error : pak_file_replace_json(path, document->json);
    return error ? pak_problem_with_file(&plan->problems, "cannot write", path, error) : 0;
}

/* Rank 0 of a shared directory may not be under the preload library. The rank that made the
 * directory stands in for it, unless it finds that rank 0 has written. */
static bool is_ours_to_write(struct pak_output_plan *plan)
{
    char path[PATH_MAX];
    if (plan->place.rank == 0)
        return true;
    return plan->directory.made_shared &&
           pak_path_format(path, "%s/" METADATA_NAME, plan->directory.path) == 0 &&
           access(path, F_OK) != 0;
}

int pak_metadata_write(struct pak_output_plan *plan, bool complete, pak_ns_t flush_time)
{
    if (!is_ours_to_write(plan))
        return 0;
    struct pak_document const document = {METADATA_NAME, describe(plan, complete, flush_time)};
    int const status = pak_document_write(&document, plan);
    cJSON_Delete(document.json);
    return status;
}
