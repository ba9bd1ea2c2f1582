/* Loads a run's JSON files and looks up their members. */
#ifndef PAK_READ_JSON_FILE_H
#define PAK_READ_JSON_FILE_H

#include <cJSON.h>
#include <stdint.h>

/* The parsed file, or NULL with errno set: to EILSEQ if it is no JSON object. */
cJSON *pak_json_load(int directory, char const *path);

/* Its `format_version`, or PAK_NO_NUMBER. */
int64_t pak_json_format_version(cJSON const *document);

static inline cJSON *pak_json_member(cJSON const *object, char const *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NaN if there is no such number. */
static inline double pak_json_number_in(cJSON const *object, char const *key)
{
    return cJSON_GetNumberValue(pak_json_member(object, key));
}

/* NULL if there is no such text. */
static inline char const *pak_json_text_in(cJSON const *object, char const *key)
{
    return cJSON_GetStringValue(pak_json_member(object, key));
}

#endif
