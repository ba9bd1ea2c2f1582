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
    size_t const length = strlen(key);
    char *const name = malloc(PAK_CELL_BYTES(length) + PAK_FORMAT_SLACK);
    if (!name) {
        *ok = false;
        return;
    }
    char *const end = pak_put_utf8(name, key, length);
    *end = '\0';
    for (uint64_t number = 2; cJSON_GetObjectItemCaseSensitive(object, name); number++)
        *pak_put_string(pak_put_uint(pak_put_string(end, " ("), number), ")") = '\0';
    pak_json_add(ok, object, name, pak_json_text(value));
    free(name);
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
