#include "analysis/diff/input.h"

#include "format/row.h"
#include "model/listing.h"
#include "read/json_file.h"
#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

static void check_report(struct pak_diff_input *input)
{
    char const *const scope = pak_json_text_in(input->report, "scope");
    if (scope && strcmp(scope, "this_rank") == 0 && pak_json_number_in(input->report, "size") > 1)
        pak_diff_add_caveat(input, false, pak_format("the report covers one rank only"));
    if (cJSON_IsFalse(pak_json_member(input->metadata, "complete")))
        pak_diff_add_caveat(input, false,
                            pak_format("the report is of a run that did not call pak_delete"));
}

/* A report that was copied elsewhere may lie beside another run's metadata. */
static cJSON *metadata_beside(char const *path, cJSON const *report)
{
    char const *const slash = strrchr(path, '/');
    char *const name =
        pak_format("%.*s" PAK_METADATA_NAME, slash ? (int)(slash + 1 - path) : 0, path);
    cJSON *const metadata = pak_json_load(AT_FDCWD, name);
    free(name);
    cJSON const *const run_id = pak_json_member(report, "run_id");
    if (run_id && pak_diff_are_equal(pak_json_member(metadata, "run_id"), run_id))
        return metadata;
    cJSON_Delete(metadata);
    return NULL;
}

bool pak_diff_load_report(struct pak_diff_input *input, char const *path)
{
    input->path = pak_format("%s", path);
    input->is_report = true;
    if (!(input->report = pak_json_load(AT_FDCWD, path))) {
        pak_message("cannot read '%s': %s", path,
                    errno == EILSEQ ? "not a JSON object in UTF-8 of at most 32 MiB; give a run's "
                                      "directory or a " PAK_REPORT_NAME
                                    : strerror(errno));
        return false;
    }
    int64_t const version = pak_json_format_version(input->report);
    if (version > PAK_FORMAT_VERSION) {
        pak_message("%s: " PAK_NEWER_VERSION, path, (long long)version, PAK_FORMAT_VERSION);
        return false;
    }
    input->metadata = metadata_beside(path, input->report);
    check_report(input);
    return true;
}
