#include "model/metadata.h"

#include "analysis/diff/input.h"
#include "format/escape.h"
#include "format/number.h"
#include "format/row.h"
#include "model/listing.h"
#include "read/row.h"
#include "util/memory.h"

#include <cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Well above the longest command line. */
enum { MAX_METADATA_BYTES = 1 << 25 };

/* cJSON hands invalid UTF-8 on, and ends a string at \u0000. Both become U+FFFD. */
static char *with_replacements(char const *text, size_t length)
{
    char *const valid = pak_reallocate(NULL, PAK_CELL_BYTES(length), 1);
    *pak_put_utf8(valid, text, length) = '\0';
    for (char *at = valid; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (strncmp(at, "\\u0000", strlen("\\u0000")) == 0)
            pak_put_string(at, "\\ufffd");
    return valid;
}

/* NULL with errno set. The text must be one JSON value and no more. */
static cJSON *parse_text(char const *text, size_t length)
{
    errno = EILSEQ;
    if (memchr(text, '\0', length))
        return NULL;
    char *const valid = with_replacements(text, length);
    /* cJSON gives NULL for bad text and for a lack of memory alike. */
    errno = 0;
    cJSON *const document = cJSON_ParseWithOpts(valid, NULL, true);
    int const error = errno == ENOMEM ? ENOMEM : EILSEQ;
    free(valid);
    errno = error;
    return document;
}

static cJSON *parse_file(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    size_t const size = status.st_size <= MAX_METADATA_BYTES ? (size_t)status.st_size : 0;
    char *const text = pak_allocate(size + 1, 1);
    ssize_t got = 0;
    size_t length = 0;
    while (length < size && (got = read(fd, text + length, size - length)) > 0)
        length += (size_t)got;
    cJSON *const document = got < 0 ? NULL : parse_text(text, length);
    int const error = errno;
    free(text);
    errno = error;
    return document;
}

cJSON *pak_metadata_load(int directory, char const *path)
{
    int const fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    cJSON *const document = fd < 0 ? NULL : parse_file(fd);
    int const error = document ? EILSEQ : errno;
    if (fd >= 0)
        close(fd);
    if (cJSON_IsObject(document))
        return document;
    pak_exit_if_exhausted(error);
    cJSON_Delete(document);
    errno = error;
    return NULL;
}

int64_t pak_metadata_version(cJSON const *document)
{
    double const version =
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(document, "format_version"));
    return version > INT_MAX ? INT_MAX : version >= 1 ? (int64_t)version : PAK_NO_NUMBER;
}

static int64_t number_in(cJSON const *object, char const *key)
{
    double const number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return number >= 1 && number <= INT_MAX && number == (int)number ? (int64_t)number
                                                                     : PAK_NO_NUMBER;
}

static char const *text_in(cJSON const *object, char const *key, struct pak_pool *pool)
{
    char const *const text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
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
    int64_t const version = pak_metadata_version(document);
    if (version > PAK_FORMAT_VERSION)
        report(run, PAK_REFUSAL, path,
               pak_format(PAK_NEWER_VERSION, (long long)version, PAK_FORMAT_VERSION));

    cJSON const *const settings = cJSON_GetObjectItemCaseSensitive(document, "settings");
    part->has_metadata = document != NULL;
    part->complete = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(document, "complete"));
    part->preloaded = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(document, "preloaded"));
    part->clock_aligned =
        !cJSON_IsFalse(cJSON_GetObjectItemCaseSensitive(document, "clock_aligned"));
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
