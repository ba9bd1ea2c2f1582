/* Building JSON documents with cJSON. Like the tool's other allocations, these calls do not fail.
 * Each adds a member to an object or, with a NULL key, an item to an array. */
#ifndef PAK_RENDER_JSON_H
#define PAK_RENDER_JSON_H

#include "format/json.h"

#include <stdio.h>

/* These three return what they add. */
cJSON *json_add(cJSON *parent, char const *key, cJSON *item);
cJSON *json_add_object(cJSON *parent, char const *key);
cJSON *json_add_array(cJSON *parent, char const *key);

/* A NULL text, a negative count and a number that is not finite become null. */
void json_add_text(cJSON *parent, char const *key, char const *text);
void json_add_count(cJSON *parent, char const *key, int64_t count);
void json_add_number(cJSON *parent, char const *key, double number);
void json_add_seconds(cJSON *parent, char const *key, pak_ns_t time);
void json_add_flag(cJSON *parent, char const *key, bool flag);

/* The text of the item, to be freed. Both calls delete the item. */
char *json_to_text(cJSON *item, bool is_indented);
void json_print(FILE *out, cJSON *document);

/* The text as a JSON string, to be freed. */
char *json_quote(char const *text);

#endif
