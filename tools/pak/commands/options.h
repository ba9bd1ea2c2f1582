/* A command's options: one table, which drives the parsing and the help. */
#ifndef PAK_COMMANDS_OPTIONS_H
#define PAK_COMMANDS_OPTIONS_H

#include "base/compiler.h"
#include "base/nanoseconds.h"

#include <stdbool.h>
#include <stddef.h>

/* A message with a pointer to the command's help. Returns PAK_EXIT_ERROR. */
int pak_usage_error(char const *command, char const *format, ...) PAK_PRINTF(2, 3);

/* Set exactly one of `flag`, `seconds` and `text`. */
struct pak_option {
    char const *name;     /* without the dashes */
    char const *argument; /* its name in the help, such as "SECONDS"; NULL for a flag */
    char const *help;     /* may have several lines */
    bool *flag;
    pak_ns_t *seconds; /* not negative */
    char const **text;
    char letter; /* of a short form, such as 'o'; may be 0 */
};

struct pak_usage {
    char const *command;
    char const *description; /* above the options; ends in a line break */
    char const *epilogue;    /* below them; may be NULL */
    struct pak_option const *options;
    size_t option_count;
    char const *operands; /* in the help; NULL for "[PATH]" */
};

/* Reads "COMMAND [options] [PATH]", where argv[0] is the command. `*path` is NULL if not
 * given. Returns false if the command is to end with `*status`: after --help or an error. */
bool pak_parse_arguments(struct pak_usage const *usage, int argc, char **argv, char const **path,
                         int *status);

/* The same for any number of paths. `paths` has room for `argc` of them. */
bool pak_parse_arguments_many(struct pak_usage const *usage, int argc, char **argv,
                              char const **paths, size_t *count, int *status);

/* Reads options only up to the first operand, whose index it stores: the rest is not ours. */
bool pak_parse_leading_options(struct pak_usage const *usage, int argc, char **argv,
                               int *first_operand, int *status);

#endif
