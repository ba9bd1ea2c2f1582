#include "cli/cli.h"

#include "format/read_memory.h"
#include "format/read_value.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns, besides FIRST_OPTION plus an index. */
enum { OPERAND = 1, HELP = 'h', NO_ARGUMENT = ':', FIRST_OPTION = 256 };

enum { HELP_COLUMN = 22, CARRY_ON = -1 };

static void print_option(struct pak_option const *option)
{
    int used = printf("  --%s %s", option->name, option->argument ? option->argument : "");
    for (char const *line = option->help; *line; used = 0) {
        int const length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", used < HELP_COLUMN ? HELP_COLUMN - used : 1, "", length, line);
        line += length + (line[length] != '\0');
    }
}

static int print_help(struct pak_usage const *usage)
{
    printf("Usage: pak %s [options] [PATH]\n\n%s\nOptions:\n", usage->command, usage->description);
    for (size_t i = 0; i < usage->option_count; i++)
        print_option(&usage->options[i]);
    print_option(&(struct pak_option){.name = "help", .help = "print this text"});
    if (usage->epilogue)
        printf("\n%s", usage->epilogue);
    return PAK_EXIT_FINE;
}

static int assign(char const *command, struct pak_option const *option, char const *value)
{
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = value;
    else if (strchr(value, ',') || !pak_parse_value(PAK_VALUE_TIME, value, option->seconds) ||
             *option->seconds < 0)
        return pak_usage_error(command,
                               "--%s takes a number of seconds, such as 90 or 0.5, not '%s'",
                               option->name, value);
    return CARRY_ON;
}

static int take_path(char const *command, char const *word, char const **path)
{
    if (*path)
        return pak_usage_error(command, "only one PATH can be given, not '%s' and '%s'", *path,
                               word);
    *path = word;
    return CARRY_ON;
}

static int take(struct pak_usage const *usage, int found, char const *word, char const **path)
{
    if (found >= FIRST_OPTION)
        return assign(usage->command, &usage->options[found - FIRST_OPTION], optarg);
    if (found == OPERAND)
        return take_path(usage->command, optarg, path);
    if (found == HELP)
        return print_help(usage);
    if (found == NO_ARGUMENT)
        return pak_usage_error(usage->command, "%s needs a value", word);
    if (optopt >= FIRST_OPTION)
        return pak_usage_error(usage->command, "--%s takes no value",
                               usage->options[optopt - FIRST_OPTION].name);
    return pak_usage_error(usage->command, "unknown option '%s'", word);
}

bool pak_parse_arguments(struct pak_usage const *usage, int argc, char **argv, char const **path,
                         int *status)
{
    struct option *const table = pak_allocate(usage->option_count + 2, sizeof *table);
    for (size_t i = 0; i < usage->option_count; i++)
        table[i] = (struct option){usage->options[i].name,
                                   usage->options[i].flag ? no_argument : required_argument, NULL,
                                   FIRST_OPTION + (int)i};
    table[usage->option_count] = (struct option){"help", no_argument, NULL, HELP};

    int result = CARRY_ON;
    *path = NULL;
    while (result == CARRY_ON && optind < argc) {
        char const *const word = argv[optind];
        int const found = getopt_long(argc, argv, "-:h", table, NULL);
        if (found == -1)
            break;
        result = take(usage, found, word, path);
    }
    while (result == CARRY_ON && optind < argc) /* after "--" */
        result = take_path(usage->command, argv[optind++], path);
    free(table);
    *status = result == CARRY_ON ? PAK_EXIT_FINE : result;
    return result == CARRY_ON;
}
