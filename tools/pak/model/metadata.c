#include "model/metadata.h"

#include "format/row.h"
#include "model/listing.h"
#include "read/json_file.h"
#include "util/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static int64_t number_in(cJSON const *object, char const *key)
{
    double const number = pak_json_number_in(object, key);
    return number >= 1 && number <= INT_MAX && number == (int)number ? (int64_t)number
                                                                     : PAK_NO_NUMBER;
}

static char const *text_in(cJSON const *object, char const *key, struct pak_pool *pool)
{
    char const *const text = pak_json_text_in(object, key);
    return pak_pool_text(pool, text ? text : "");
}

static void report(struct pak_run *run, enum pak_severity severity, char const *path, char *text)
{
    pak_run_add_problem(run, &(struct pak_read_problem){severity, path, 0, text});
    free(text);
}

void pak_metadata_read(struct pak_run *run, struct pak_part *part)
{
    char *const path = pak_part_path(part, PAK_METADATA_NAME);
    cJSON *const document = pak_json_load(run->directory, path);
    if (!document)
        report(run, errno == ENOENT ? PAK_NOTE : PAK_DAMAGE, path,
               pak_format("%s; going by the ranks' own files",
                          errno == EILSEQ ? "not a JSON object" : strerror(errno)));
    int64_t const version = pak_json_format_version(document);
    if (version > PAK_FORMAT_VERSION)
        report(run, PAK_REFUSAL, path,
               pak_format(PAK_NEWER_VERSION, (long long)version, PAK_FORMAT_VERSION));

    cJSON const *const settings = pak_json_member(document, "settings");
    part->has_metadata = document != NULL;
    part->preloaded = cJSON_IsTrue(pak_json_member(document, "preloaded"));
    part->size = number_in(document, "size");
    part->stride = number_in(settings, "stride");
    part->start_time = text_in(document, "start_time", &run->pool);
    part->job_id = text_in(document, "job_id", &run->pool);
    if (!run->id || !*run->id)
        run->id = text_in(document, "run_id", &run->pool);
    cJSON_Delete(document);
    free(path);
}
