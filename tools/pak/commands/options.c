#include "commands/options.h"

#include "read/row.h"
#include "read/value.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns, besides FIRST_OPTION plus an index. */
enum { OPERAND = 1, HELP = 'h', NO_ARGUMENT = ':', FIRST_OPTION = 256 };

enum { HELP_COLUMN = 22, CARRY_ON = -1 };

int pak_usage_error(char const *command, char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = pak_vformat(format, arguments);
    va_end(arguments);
    pak_message("%s", text);
    free(text);
    fprintf(stderr, "Try 'pak %s%s--help'.\n", command ? command : "", command ? " " : "");
    return PAK_EXIT_ERROR;
}

static void print_option(struct pak_option const *option)
{
    int used = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    used += printf(option->if_bare ? "--%s[=%s]" : "--%s %s", option->name,
                   option->argument ? option->argument : "");
    for (char const *line = option->help; *line; used = 0) {
        int const length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", used < HELP_COLUMN ? HELP_COLUMN - used : 1, "", length, line);
        line += length + (line[length] != '\0');
    }
}

static int print_help(struct pak_usage const *usage)
{
    printf("Usage: pak %s [options] %s\n\n%s\nOptions:\n", usage->command,
           usage->operands ? usage->operands : "[PATH]", usage->description);
    for (size_t i = 0; i < usage->option_count; i++)
        print_option(&usage->options[i]);
    print_option(&(struct pak_option){.name = "help", .help = "print this text"});
    if (usage->epilogue)
        printf("\n%s", usage->epilogue);
    return PAK_EXIT_FINE;
}

/* Says that the value is none of the choices, or for NULL that the option is missing. */
static int refuse(char const *command, struct pak_option const *option, char const *value)
{
    char *list = NULL;
    for (char const *const *word = option->choices; *word; word++)
        pak_append(&list, "%s%s", !list ? "" : word[1] ? ", " : " or ", *word);
    if (value)
        pak_usage_error(command, "--%s takes %s, not '%s'", option->name, list, value);
    else if (option->letter)
        pak_usage_error(command, "-%c %s is needed", option->letter, option->argument);
    else
        pak_usage_error(command, "--%s is needed: %s", option->name, list ? list : option->help);
    free(list);
    return PAK_EXIT_ERROR;
}

static int assign(char const *command, struct pak_option const *option, char const *value)
{
    if (option->if_bare && !value)
        value = option->if_bare;
    if (option->choices[0]) {
        size_t i = 0;
        while ((option->ignores_case ? strcasecmp : strcmp)(value, option->choices[i]) != 0)
            if (!option->choices[++i])
                return refuse(command, option, value);
        value = option->choices[i];
        if (option->choice)
            *option->choice = i;
    }
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = value;
    if (option->seconds &&
        (strchr(value, ',') || !pak_parse_value(PAK_VALUE_TIME, value, option->seconds) ||
         *option->seconds <= (option->may_be_negative ? PAK_NO_TIME : -1)))
        return pak_usage_error(command,
                               "--%s takes a number of seconds, such as 90 or 0.5, not '%s'",
                               option->name, value);
    return CARRY_ON;
}

static int take(struct pak_usage const *usage, int found, char const *word)
{
    for (size_t i = 0; i < usage->option_count; i++)
        if (found == FIRST_OPTION + (int)i || found == usage->options[i].letter)
            return assign(usage->command, &usage->options[i], optarg);
    if (found == HELP)
        return print_help(usage);
    if (found == NO_ARGUMENT)
        return pak_usage_error(usage->command, "%s needs a value", word);
    if (optopt >= FIRST_OPTION)
        return pak_usage_error(usage->command, "--%s takes no value",
                               usage->options[optopt - FIRST_OPTION].name);
    return pak_usage_error(usage->command, "unknown option '%s'", word);
}

static int check_complete(struct pak_usage const *usage, char **operands)
{
    if (usage->takes <= PAK_ONE_RUN_OR_FILE && operands[0] && operands[1])
        return pak_usage_error(usage->command, "only one PATH can be given, not '%s' and '%s'",
                               operands[0], operands[1]);
    for (size_t i = 0; i < usage->option_count; i++) {
        struct pak_option const *const option = &usage->options[i];
        if (option->is_required && (!*option->text || !**option->text))
            return refuse(usage->command, option, NULL);
    }
    return CARRY_ON;
}

bool pak_parse_arguments(struct pak_usage const *usage, int argc, char **argv, int *status)
{
    struct option *const table = pak_allocate(usage->option_count + 2, sizeof *table);
    char *const letters = pak_allocate(2 * usage->option_count + sizeof "-:h", 1);
    char *end = stpcpy(letters, usage->takes == PAK_COMMAND_LINE ? "+:h" : "-:h");
    for (size_t i = 0; i < usage->option_count; i++) {
        struct pak_option const *const option = &usage->options[i];
        int const argument = option->if_bare ? optional_argument : required_argument;
        table[i] = (struct option){option->name, option->flag ? no_argument : argument, NULL,
                                   FIRST_OPTION + (int)i};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, option->flag ? "" : ":");
    }
    table[usage->option_count] = (struct option){"help", no_argument, NULL, HELP};

    char **operand = argv + 1;
    int result = CARRY_ON;
    while (result == CARRY_ON && optind < argc) {
        char const *const word = argv[optind];
        int const found = getopt_long(argc, argv, letters, table, NULL);
        if (found == -1)
            break;
        if (found == OPERAND)
            *operand++ = optarg;
        else
            result = take(usage, found, word);
    }
    free(letters);
    free(table);
    while (optind < argc) /* after "--", or a command line */
        *operand++ = argv[optind++];
    *operand = NULL;
    if (result == CARRY_ON)
        result = check_complete(usage, argv + 1);
    *status = result == CARRY_ON ? PAK_EXIT_FINE : result;
    return result == CARRY_ON;
}
