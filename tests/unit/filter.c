#include "record/filter.h"

#include "base/compiler.h"
#include "unit.h"

#include <string.h>

#define BEGIN "SCOREP_REGION_NAMES_BEGIN\n"
#define END "SCOREP_REGION_NAMES_END\n"

static struct pak_filter filter;
static struct pak_filter_error error;

static bool parse(char const *text)
{
    pak_filter_destroy(&filter);
    return pak_filter_parse(&filter, strdup(text), strlen(text), &error);
}

static bool excludes(char const *name)
{
    return pak_filter_excludes(&filter, name, NULL);
}

START_TEST(the_last_match_wins)
{
    ck_assert(parse(BEGIN "EXCLUDE flux_* a?[0-9]\nINCLUDE flux_t*\nEXCLUDE flux_tmp\n" END));
    ck_assert(excludes("flux_x") && excludes("flux_tmp") && excludes("ab1") && excludes("flux_/."));
    ck_assert(!excludes("flux_total") && !excludes("my_flux_x") && !excludes("abc"));
}
END_TEST

START_TEST(escapes_and_comments)
{
    ck_assert(parse(BEGIN "EXCLUDE two\\ words n\\#1 star\\* tight#loose\n# hidden\n" END));
    ck_assert(excludes("two words") && excludes("n#1") && excludes("star*") && excludes("tight"));
    ck_assert(!excludes("two") && !excludes("stars") && !excludes("loose") && !excludes("hidden"));
}
END_TEST

START_TEST(any_editors_line_ends)
{
    static char const *const texts[] = {
        "\xEF\xBB\xBFSCOREP_REGION_NAMES_BEGIN\r\n\tEXCLUDE a # b\r\n c\r\nSCOREP_REGION_NAMES_END",
        "# old\rSCOREP_REGION_NAMES_BEGIN\rEXCLUDE a # b\r c\rSCOREP_REGION_NAMES_END\r"};
    for (size_t i = 0; i < PAK_COUNT_OF(texts); i++) {
        ck_assert(parse(texts[i]));
        ck_assert(excludes("a") && !excludes("b") && excludes("c"));
    }
}
END_TEST

START_TEST(the_layout_of_scorep_score)
{
    ck_assert(parse("#\n# generated\n#\n" BEGIN "  EXCLUDE\n"
                    "    # type=USR max_buf= 1,024 visits= 512, time= 0.00s\n"
                    "    # name='sea::ice(int)'\n    # file='ice.cpp'\n    MANGLED _ZN3sea3iceEi\n"
                    "    # name='melt'\n    MANGLED melt\n  EXCLUDE sea::fog\n" END));
    ck_assert(pak_filter_excludes(&filter, "sea::ice", "_ZN3sea3iceEi"));
    ck_assert(!pak_filter_excludes(&filter, "sea::ice", "_ZN3sea3iceEd"));
    ck_assert(pak_filter_excludes(&filter, "sea::fog", "_ZN3sea3fogEv"));
    ck_assert(excludes("melt") && !filter.has_file_rules);
}
END_TEST

START_TEST(file_rules_are_noted_but_not_applied)
{
    ck_assert(
        parse("SCOREP_FILE_NAMES_BEGIN EXCLUDE * SCOREP_FILE_NAMES_END\n" BEGIN "EXCLUDE a\n" END));
    ck_assert(filter.has_file_rules && excludes("a") && !excludes("b"));
    ck_assert(parse("") && !excludes("a"));
}
END_TEST

START_TEST(an_error_names_its_line_and_filters_nothing)
{
    static struct {
        char const *text;
        int line;
        char const *word;
    } const examples[] = {{"# c\n\nEXCLUDE a\n", 3, "\"EXCLUDE\""},
                          {"# c\r\n\r\nEXCLUDE a\r\n", 3, "\"EXCLUDE\""},
                          {"# c\r\rEXCLUDE a\r", 3, "\"EXCLUDE\""},
                          {BEGIN "exclude a\n" END, 2, "\"exclude\""},
                          {BEGIN "EXCLUDE a#c\n" BEGIN, 3, "has not ended"},
                          {BEGIN "EXCLUDE a\n" END END, 4, "has begun"},
                          {BEGIN "EXCLUDE a\n" END "b", 4, "\"b\""},
                          {BEGIN "EXCLUDE a\nSCOREP_REGION_NAME_END\n", 3, "misspelt"}};
    for (size_t i = 0; i < PAK_COUNT_OF(examples); i++) {
        ck_assert(!parse(examples[i].text));
        ck_assert_int_eq(error.line, examples[i].line);
        ck_assert_msg(strstr(error.message, examples[i].word), "%s", error.message);
        ck_assert(!excludes("a"));
    }
}
END_TEST

UNIT_MAIN("filter", the_last_match_wins, escapes_and_comments, any_editors_line_ends,
          the_layout_of_scorep_score, file_rules_are_noted_but_not_applied,
          an_error_names_its_line_and_filters_nothing)
