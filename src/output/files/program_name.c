#include "output/files/program_name.h"

#include "output/files/launch.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool matches(char const *pattern, char const *word)
{
    return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

static char *after(char *word)
{
    return word + strlen(word) + 1;
}

/* The script or module among Python's arguments, or NULL. One-letter options may share a word. */
static char *find_script(char *word, char const *end)
{
    for (; word < end; word = after(word)) {
        if (word[0] != '-')
            return word;
        char *const option = word[1] == '-' ? NULL : strpbrk(word, "cmWX");
        if (!option && strcmp(word, "--check-hash-based-pycs") != 0) {
            if (!word[1])
                return NULL; /* The script is the standard input. */
            continue;
        }
        word = option && option[1] ? option + 1 : after(word);
        if (word >= end || (option && *option == 'c'))
            return NULL;
        /* These modules run a script in turn. */
        if (option && *option == 'm' && !matches("mpi4py?(.run|.futures)", word))
            return word;
    }
    return NULL;
}

void pak_program_name(char name[NAME_MAX + 1])
{
    size_t length = 0;
    char *const arguments = matches("python*([0-9.])?(t)", program_invocation_short_name)
                                ? pak_read_process_file(getpid(), "cmdline", &length)
                                : NULL;
    char *const script = arguments ? find_script(after(arguments), arguments + length) : NULL;
    if (script && matches("*[!/].py", script))
        *strrchr(script, '.') = '\0';
    (void)snprintf(name, NAME_MAX + 1, "%s",
                   script && *basename(script) ? basename(script) : program_invocation_short_name);
    free(arguments);
}
