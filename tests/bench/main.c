/* The command line of a benchmark program, and the choice of cases. */
#include "harness.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ROUNDS = 301 };

static struct bench_plan registry;

void bench_fail(char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void bench_expect(char const *what, long found, long expected)
{
    if (found != expected)
        bench_fail("%s: found %ld, expected %ld", what, found, expected);
}

void *bench_alloc(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        bench_fail("out of memory");
    return memory;
}

struct bench_entry *bench_find(struct bench_plan *plan, char const *name)
{
    for (size_t i = 0; name && i < plan->entry_count; i++)
        if (strcmp(plan->entries[i].spec->name, name) == 0)
            return &plan->entries[i];
    return NULL;
}

void bench_add_suite(struct bench_case const *cases, struct bench_goal const *goals)
{
    for (; cases->name; cases++) {
        if (registry.entry_count == BENCH_MAX_ENTRIES || bench_find(&registry, cases->name))
            bench_fail("cannot add the case %s: its name is taken or the table full", cases->name);
        registry.entries[registry.entry_count++].spec = cases;
    }
    for (; goals->subject; goals++) {
        if (registry.goal_count == BENCH_MAX_ENTRIES)
            bench_fail("too many goals: raise BENCH_MAX_ENTRIES");
        registry.goals[registry.goal_count++] = *goals;
    }
}

static struct bench_entry *require_case(char const *name)
{
    struct bench_entry *entry = bench_find(&registry, name);
    if (!entry)
        bench_fail("a goal names %s, which is not a case", name);
    return entry;
}

static bool matches(char const *pattern, char const *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

/* Selects the matching cases, and those that their goals hold them against. */
static void select_cases(char const *pattern)
{
    bool found = false;
    for (size_t i = 0; i < registry.entry_count; i++)
        if (matches(pattern, registry.entries[i].spec->name))
            found = registry.entries[i].selected = true;
    if (!found)
        bench_fail("no case matches '%s': see --list", pattern);

    for (size_t i = 0; i < registry.goal_count; i++) {
        struct bench_goal const *goal = &registry.goals[i];
        if (!matches(pattern, require_case(goal->subject)->spec->name) || !goal->baseline)
            continue;
        require_case(goal->baseline)->selected = true;
    }
}

static size_t parse_rounds(char const *text)
{
    char *end;
    long rounds = strtol(text, &end, 10);
    if (*end || rounds < 1 || rounds > BENCH_MAX_ROUNDS)
        bench_fail("--rounds takes 1 to %d, not '%s'", BENCH_MAX_ROUNDS, text);
    return (size_t)rounds;
}

static void print_cases(void)
{
    for (size_t i = 0; i < registry.entry_count; i++)
        printf("%-16s %s\n", registry.entries[i].spec->name, registry.entries[i].spec->summary);
}

static void print_usage(FILE *out, char const *program)
{
    fprintf(out,
            "Usage: %s [options] [CASE...]\n"
            "Runs the named cases (shell patterns; default: all) beside their baselines.\n"
            "  --rounds N  timed rounds of each case (default %d)\n"
            "  --dir DIR   where files are written (default: the current directory)\n"
            "  --list      print the cases\n",
            program, DEFAULT_ROUNDS);
}

int main(int argc, char **argv)
{
    static struct option const options[] = {{"rounds", required_argument, NULL, 'r'},
                                            {"dir", required_argument, NULL, 'd'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    size_t rounds = DEFAULT_ROUNDS;
    char const *directory = ".";
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'r':
            rounds = parse_rounds(optarg);
            break;
        case 'd':
            directory = optarg;
            break;
        case 'l':
            print_cases();
            return EXIT_SUCCESS;
        case 'h':
            print_usage(stdout, argv[0]);
            return EXIT_SUCCESS;
        default:
            print_usage(stderr, argv[0]);
            return EXIT_FAILURE;
        }
    }
    if (optind == argc)
        select_cases("*");
    for (int i = optind; i < argc; i++)
        select_cases(argv[i]);

    bench_run(&registry, directory, rounds);
    bench_print_results(&registry);
    return EXIT_SUCCESS;
}
