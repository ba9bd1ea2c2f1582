#include "format/json.h"

#include "format/escape.h"
#include "format/number.h"
#include "record/names.h"

#include <stdlib.h>

cJSON *pak_json_add(bool *ok, cJSON *parent, char const *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    *ok = false;
    return NULL;
}

cJSON *pak_json_text(char const *text)
{
    if (!text)
        return cJSON_CreateNull();
    size_t const length = strlen(text);
    char *const valid = malloc(PAK_CELL_BYTES(length));
    if (!valid)
        return NULL;
    *pak_put_utf8(valid, text, length) = '\0';
    cJSON *const item = cJSON_CreateString(valid);
    free(valid);
    return item;
}

void pak_json_add_pair(bool *ok, cJSON *object, char const *key, char const *value)
{
    cJSON *const valid_key = pak_json_text(key);
    if (valid_key)
        pak_json_add(ok, object, cJSON_GetStringValue(valid_key), pak_json_text(value));
    *ok = *ok && valid_key;
    cJSON_Delete(valid_key);
}

cJSON *pak_json_count(uint64_t count)
{
    char text[PAK_FORMAT_SLACK];
    *pak_put_uint(text, count) = '\0';
    return cJSON_CreateRaw(text);
}

cJSON *pak_json_seconds(pak_ns_t time)
{
    char text[PAK_FORMAT_SLACK];
    *pak_put_seconds(text, time) = '\0';
    return cJSON_CreateRaw(text);
}

cJSON *pak_json_optional(int64_t count)
{
    return count < 0 ? cJSON_CreateNull() : pak_json_count((uint64_t)count);
}

cJSON *pak_json_finish(bool ok, cJSON *document)
{
    if (ok)
        return document;
    cJSON_Delete(document);
    return NULL;
}
