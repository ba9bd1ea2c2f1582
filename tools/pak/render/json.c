#include "render/json.h"

#include "util/memory.h"

#include <stdlib.h>

cJSON *json_add(cJSON *parent, char const *key, cJSON *item)
{
    bool ok = true;
    return pak_checked(pak_json_add(&ok, parent, key, item));
}

cJSON *json_add_object(cJSON *parent, char const *key)
{
    return json_add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, char const *key)
{
    return json_add(parent, key, cJSON_CreateArray());
}

void json_add_text(cJSON *parent, char const *key, char const *text)
{
    json_add(parent, key, pak_json_text(text));
}

void json_add_count(cJSON *parent, char const *key, int64_t count)
{
    json_add(parent, key, pak_json_optional(count));
}

void json_add_number(cJSON *parent, char const *key, double number)
{
    json_add(parent, key, cJSON_CreateNumber(number));
}

void json_add_seconds(cJSON *parent, char const *key, pak_ns_t time)
{
    json_add(parent, key, pak_json_seconds(time));
}

void json_add_flag(cJSON *parent, char const *key, bool flag)
{
    json_add(parent, key, cJSON_CreateBool(flag));
}

char *json_to_text(cJSON *item, bool is_indented)
{
    char *const text = pak_checked(is_indented ? cJSON_Print(item) : cJSON_PrintUnformatted(item));
    cJSON_Delete(item);
    return text;
}

void json_print(FILE *out, cJSON *document)
{
    char *const text = json_to_text(document, true);
    fprintf(out, "%s\n", text);
    free(text);
}

char *json_quote(char const *text)
{
    return json_to_text(pak_json_text(text), false);
}
