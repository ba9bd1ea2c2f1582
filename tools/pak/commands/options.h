/* A command's options: one table, which drives the parsing and the help. tools/generate makes the
 * man page and the completion from its source, so write its texts as string literals. */
#ifndef PAK_COMMANDS_OPTIONS_H
#define PAK_COMMANDS_OPTIONS_H

#include "base/compiler.h"
#include "base/nanoseconds.h"

#include <stdbool.h>
#include <stddef.h>

/* A message with a pointer to the command's help. Returns PAK_EXIT_ERROR. */
int pak_usage_error(char const *command, char const *format, ...) PAK_PRINTF(2, 3);

enum pak_path_kind { PAK_NO_PATH, PAK_FILE, PAK_DIRECTORY };

/* Set one of `flag`, `seconds`, `text` and `choice`; the last two may go together. */
struct pak_option {
    char const *name;     /* without the dashes */
    char const *argument; /* its name in the help, such as "SECONDS"; NULL for a flag */
    char const *help;     /* may have several lines */
    bool *flag;
    pak_ns_t *seconds;
    char const **text;       /* with `choices`, in their spelling */
    size_t *choice;          /* an index into `choices` */
    char const *choices[9];  /* the only values that it takes, if there are any; NULL ends them */
    char const *if_bare;     /* its value if none follows an "="; NULL if it needs one */
    enum pak_path_kind path; /* what the shell offers as its value */

    char letter;          /* of a short form, such as 'o'; may be 0 */
    bool is_required;     /* needs `text` */
    bool ignores_case;    /* of the choices */
    bool may_be_negative; /* the seconds */
};

enum pak_operand_kind {
    PAK_ONE_RUN, /* at most */
    PAK_ONE_RUN_OR_FILE,
    PAK_RUNS_OR_FILES,
    PAK_COMMAND_LINE /* whose first word ends our options */
};

struct pak_usage {
    char const *command;
    char const *description; /* above the options; ends in a line break */
    char const *epilogue;    /* below them; may be NULL */
    struct pak_option const *options;
    size_t option_count;
    char const *operands; /* in the help; NULL for "[PATH]" */
    enum pak_operand_kind takes;
};

#define PAK_OPTIONS(table) .options = (table), .option_count = PAK_COUNT_OF(table)

/* argv[0] is the command. Moves the operands to argv[1] and on, with NULL after them. Returns false
 * if the command is to end with `*status`: after --help or an error. */
bool pak_parse_arguments(struct pak_usage const *usage, int argc, char **argv, int *status);

#endif
