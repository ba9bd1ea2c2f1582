#include "analysis/hang/watch_limit.h"

#include "format/json.h"
#include "output/files/file.h"
#include "read/json_file.h"
#include "util/memory.h"

#include <stdlib.h>

#define FILE_NAME "watch.json"

void hang_leave_timeout(struct pak_run const *run, pak_ns_t timeout)
{
    bool ok = true;
    cJSON *const document = cJSON_CreateObject();
    pak_json_add(&ok, document, "timeout", pak_json_seconds(timeout));
    char *const path = pak_format("%s/" FILE_NAME, run->path);
    pak_file_replace_json(path, document);
    free(path);
    cJSON_Delete(document);
}

static pak_ns_t timeout_left_in(struct pak_run const *run)
{
    cJSON *const document = pak_json_load(run->directory, FILE_NAME);
    double const seconds = pak_json_number_in(document, "timeout");
    cJSON_Delete(document);
    return seconds > 0 && seconds < (double)PAK_LONGEST_SECONDS
               ? (pak_ns_t)(seconds * (double)PAK_SECOND)
               : -1;
}

/* After SIGKILL the files may prove only half of a wait. */
struct hang_limits hang_limits_for(struct pak_run const *run, pak_ns_t after, pak_ns_t timeout)
{
    timeout = timeout < 0 ? timeout_left_in(run) : timeout;
    return (struct hang_limits){.after = after, .at_most = timeout < 0 ? PAK_FOREVER : timeout / 2};
}
