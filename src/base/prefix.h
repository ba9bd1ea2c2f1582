#ifndef PAK_BASE_PREFIX_H
#define PAK_BASE_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool pak_starts_with(char const *text, char const *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
