#include "model/frame_rules.h"

#include "util/memory.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static bool cut_suffix(char *text, char const *suffix)
{
    size_t const length = strlen(text);
    bool const has_it = length > strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
    if (has_it)
        text[length - strlen(suffix)] = '\0';
    return has_it;
}

char const *pak_mpi_call_at(struct pak_location const *place)
{
    if (place->kind != PAK_CODE_MPI && place->kind != PAK_CODE_PAK)
        return NULL;
    char const *symbol = place->name;
    symbol += symbol[0] == 'P' || symbol[0] == 'p';
    if (strncasecmp(symbol, "MPI_", 4) != 0 || !isalpha((unsigned char)symbol[4]))
        return NULL;
    char *const name = pak_format("MPI_%c%s", toupper((unsigned char)symbol[4]), symbol + 5);
    for (char *at = name + 5; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    while (cut_suffix(name, "_") || cut_suffix(name, "_f08ts") || cut_suffix(name, "_f08") ||
           cut_suffix(name, "_f"))
        continue;
    char const *const phrase = pak_phrase("%s", name);
    free(name);
    return phrase;
}

bool pak_is_callback(struct pak_location const *place, char const *mpi_binary, bool has_led_to_call)
{
    return place->kind == PAK_CODE_OWN &&
           (place->line > 0 || (has_led_to_call && place->binary != mpi_binary));
}

bool pak_is_generated_main(char const *caller, struct pak_location const *callee)
{
    return strcmp(caller, "main") == 0 && strcmp(callee->name, "main program") == 0;
}
