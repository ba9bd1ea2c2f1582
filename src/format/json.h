/* Thin additions to cJSON. Builders chain on `ok`, which a failed allocation clears,
 * so that a document is written whole or not at all. */
#ifndef PAK_FORMAT_JSON_H
#define PAK_FORMAT_JSON_H

#include "base/nanoseconds.h"

#include <cJSON.h>
#include <stdbool.h>

/* Adds `item` to an object, or with a NULL key to an array. Returns it, or NULL. */
cJSON *pak_json_add(bool *ok, cJSON *parent, char const *key, cJSON *item);

/* A string with invalid UTF-8 replaced; null for NULL. */
cJSON *pak_json_text(char const *text);

/* Adds a member whose key and value are both users' text. Keys may become one when invalid
 * UTF-8 is replaced, and readers would see only one of them, so a later one gets a suffix. */
void pak_json_add_pair(bool *ok, cJSON *object, char const *key, char const *value);

/* Numbers with all their digits, which cJSON's doubles would lose. */
cJSON *pak_json_count(uint64_t count);
cJSON *pak_json_seconds(pak_ns_t time);

/* A count, or null if negative. */
cJSON *pak_json_optional(int64_t count);

/* Returns the document if it is whole; else deletes it and returns NULL. */
cJSON *pak_json_finish(bool ok, cJSON *document);

#endif
