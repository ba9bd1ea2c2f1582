#include "read/json_file.h"

#include "base/prefix.h"
#include "format/escape.h"
#include "format/number.h"
#include "read/compressed.h"
#include "read/row.h"
#include "util/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

/* This leaves ample room for metadata with the longest possible command line. */
enum { MAX_JSON_BYTES = 1 << 25 };

/* cJSON hands invalid UTF-8 on, and ends a string at \u0000. Both become U+FFFD. */
static char *with_replacements(char const *text, size_t length)
{
    char *const valid = pak_reallocate(NULL, PAK_CELL_BYTES(length), 1);
    *pak_put_utf8(valid, text, length) = '\0';
    for (char *at = valid; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (pak_starts_with(at, "\\u0000"))
            pak_put_string(at, "\\ufffd");
    return valid;
}

/* Returns NULL, with errno set, unless the text is exactly one JSON value. */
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

cJSON *pak_json_load(int directory, char const *path)
{
    size_t length = 0;
    char *const text = pak_read_whole_file(directory, path, MAX_JSON_BYTES, &length);
    cJSON *const document = text ? parse_text(text, length) : NULL;
    int const error = document || errno == EFBIG ? EILSEQ : errno;
    free(text);
    if (cJSON_IsObject(document))
        return document;
    pak_exit_if_exhausted(error);
    cJSON_Delete(document);
    errno = error;
    return NULL;
}

int64_t pak_json_format_version(cJSON const *document)
{
    double const version = pak_json_number_in(document, "format_version");
    return version > INT_MAX ? INT_MAX : version >= 1 ? (int64_t)version : PAK_NO_NUMBER;
}
