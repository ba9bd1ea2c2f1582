#include "run/metadata.h"

#include "format/read_memory.h"
#include "format/row.h"
#include "run/listing.h"

#include <cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Well above the longest command line. */
enum { MAX_METADATA_BYTES = 1 << 25 };

cJSON *pak_metadata_load(int directory, char const *path)
{
    int const fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat status;
    cJSON *document = NULL;
    if (fstat(fd, &status) == 0 && status.st_size <= MAX_METADATA_BYTES) {
        char *const text = pak_allocate((size_t)status.st_size + 1, 1);
        if (read(fd, text, (size_t)status.st_size) > 0)
            document = cJSON_Parse(text);
        free(text);
    }
    close(fd);
    if (cJSON_IsObject(document))
        return document;
    cJSON_Delete(document);
    errno = EILSEQ;
    return NULL;
}

static int64_t number_in(cJSON const *object, char const *key)
{
    cJSON const *const item = cJSON_GetObjectItem(object, key);
    return item && cJSON_IsNumber(item) && item->valueint >= 1 ? item->valueint : PAK_NO_NUMBER;
}

static char const *text_in(cJSON const *object, char const *key, struct pak_pool *pool)
{
    char const *const text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return pak_pool_keep(pool, text ? text : "", text ? strlen(text) : 0);
}

static void report(struct pak_run *run, enum pak_severity severity, char const *path, char *text)
{
    pak_run_add_problem(run, &(struct pak_read_problem){severity, path, 0, text});
    free(text);
}

void pak_metadata_read(struct pak_run *run, struct pak_part *part)
{
    char *const path = pak_part_path(part, PAK_METADATA_NAME);
    cJSON *const document = pak_metadata_load(run->directory, path);
    if (!document)
        report(run, errno == ENOENT ? PAK_NOTE : PAK_DAMAGE, path,
               pak_format("%s; going by the ranks' own files",
                          errno == EILSEQ ? "not a JSON object" : strerror(errno)));
    int const version = (int)number_in(document, "format_version");
    if (version > PAK_FORMAT_VERSION)
        report(run, PAK_REFUSAL, path,
               pak_format(PAK_NEWER_VERSION, (long long)version, PAK_FORMAT_VERSION));

    cJSON const *const settings = cJSON_GetObjectItem(document, "settings");
    part->has_metadata = document != NULL;
    part->complete = cJSON_IsTrue(cJSON_GetObjectItem(document, "complete"));
    part->preloaded = cJSON_IsTrue(cJSON_GetObjectItem(document, "preloaded"));
    part->clock_aligned = !cJSON_IsFalse(cJSON_GetObjectItem(document, "clock_aligned"));
    part->size = number_in(document, "size");
    part->world_size = number_in(document, "world_size");
    part->stride = number_in(settings, "stride");
    part->mode = text_in(settings, "write_mode", &run->pool);
    part->start_time = text_in(document, "start_time", &run->pool);
    part->job_id = text_in(document, "job_id", &run->pool);
    if (!run->id || !*run->id)
        run->id = text_in(document, "run_id", &run->pool);
    cJSON_Delete(document);
    free(path);
}
