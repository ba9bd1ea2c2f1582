#include "record/filter.h"

#include "base/compiler.h"
#include "format/signature_rule.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

#define BEGIN "SCOREP_REGION_NAMES_BEGIN\n"
#define END "SCOREP_REGION_NAMES_END\n"

static struct pak_filter filter;
static struct pak_filter_error error;

static bool parse(char const *text)
{
    pak_filter_destroy(&filter);
    bool const is_valid = pak_filter_parse(&filter, strdup(text), strlen(text), &error);
    pak_filter_read_signatures(&filter);
    return is_valid;
}

static bool excludes(char const *name)
{
    return pak_filter_excludes(&filter, (struct pak_region){.name = name});
}

static bool excludes_function(char const *name, char const *symbol)
{
    return pak_filter_excludes(&filter, (struct pak_region){name, symbol, true});
}

/* A symbol of "" stands for a function without one, and NULL for a plain timer. */
struct example {
    char const *rule, *name, *symbol;
};

static void check(struct example const *examples, size_t count, bool is_excluded)
{
    for (struct example const *each = examples; each < examples + count; each++) {
        char text[256];
        (void)snprintf(text, sizeof text, BEGIN "EXCLUDE %s\n" END, each->rule);
        ck_assert(parse(text) && filter.count == 1);
        bool const found =
            !each->symbol ? excludes(each->name)
                          : excludes_function(each->name, each->symbol[0] ? each->symbol : NULL);
        ck_assert_msg(found == is_excluded && filter.rules[0].has_matched == is_excluded,
                      "%s on %s", each->rule, each->name);
    }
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
    ck_assert(excludes_function("sea::ice", "_ZN3sea3iceEi"));
    ck_assert(!excludes_function("sea::ice", "_ZN3sea3iceEd"));
    ck_assert(excludes_function("sea::fog", "_ZN3sea3fogEv"));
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

START_TEST(fortran_names_as_compilers_spell_them)
{
    static struct example const examples[] = {
        {"solve_", "solve", NULL},
        {"SOLVE_", "Solve", NULL},
        {"solve_", "solve_", "solve_"},
        {"solve", "solve_", "solve_"},
        {"SOLVE", "solve_", "solve_"},
        {"SOLVE_", "solve_", "solve_"},
        {"MANGLED solve", "solve_", "solve_"},
        {"SEA::MELT", "sea::melt", "__sea_MOD_melt"},
        {"__sea_MOD_melt", "sea::melt", "__sea_MOD_melt"},
        {"__sea_mod_melt", "sea::melt", "__sea_MOD_melt"},
        {"__sea_MOD_melt", "sea::melt", NULL},
        {"__sea_MOD_*", "sea::melt", "__sea_MOD_melt"},
        {"*_MOD_melt", "sea::melt", "__sea_MOD_melt"},
        {"*_MOD_*", "sea::melt", "__sea_MOD_melt"},
        {"__sea_NMOD_melt", "sea::melt", "__sea_MOD_melt"},
        {"_QMseaPmelt", "sea::melt", "__sea_MOD_melt"},
        {"sea_mp_melt_", "sea::melt", "__sea_MOD_melt"},
        {"SEA_mp_MELT_", "sea::melt", "__sea_MOD_melt"},
        {"MANGLED sea_mp_melt_", "sea::melt", "__sea_MOD_melt"},
        {"sea_mp_*", "sea::melt", "__sea_MOD_melt"},
        {"*_mp_melt_", "sea::melt", "__sea_MOD_melt"},
        {"sea.melt_", "sea::melt", "__sea_MOD_melt"},
        {"sea.*", "sea::melt", "__sea_MOD_melt"},
        {"melt$sea_", "sea::melt", "__sea_MOD_melt"},
        {"sea_melt_", "sea::melt", "__sea_MOD_melt"},
        {"module_mp_rain_mp_mp_fall_", "module_mp_rain::mp_fall", "__module_mp_rain_MOD_mp_fall"},
    };
    check(examples, PAK_COUNT_OF(examples), true);
}
END_TEST

START_TEST(cxx_signatures_mean_the_functions_name)
{
    static struct example const examples[] = {
        {"void\\ ns::f(int,\\ double)\\ const", "ns::f", "_ZNK2ns1fEid"},
        {"void\\ ns::f(int,\\ double)\\ const", "ns::f", ""},
        {"void\\ ns::f(int,\\ double)\\ const", "ns::f", NULL},
        {"void?ns::f(int,?double)?const", "ns::f", ""},
        {"MANGLED double?\?ns::f(int)", "ns::f", ""},
        {"Real_t&?Domain::x(Index_t)", "Domain::x", ""},
        {"Real_t&\\ Domain::x(Index_t)", "Domain::x", ""},
        {"double*\\ ns::f(double*)", "ns::f", ""},
        {"void*f(int)", "f", ""},
        {"int\\ main(int,\\ char**)", "main", "main"},
        {"*ns::f(*", "ns::f", ""},
        {"*\\ ns::f(*)*", "ns::f", ""},
        {"*\\ ns::f*", "ns::f2", ""},
        {"ns::f[12](int)", "ns::f2", ""},
        {"ns::Grid::*(*)", "ns::Grid::size", ""},
        {"T\\ ns::f(T)\\ \\[with\\ T\\ =\\ int\\]", "ns::f", ""},
        {"std::vector<int>\\ ns::f<int,\\ 3>(int)", "ns::f", ""},
        {"std::vector<int>?ns::f(int)", "ns::f", ""},
        {"ns::name[abi:cxx11]()", "ns::name", ""},
        {"ns::Grid<*>::size*", "ns::Grid::size", ""},
        {"*Grid<double>*", "ns::Grid::size", ""},
        {"std::vector<*", "std::vector::size", ""},
        {"ns::f<*", "ns::f", ""},
        {"Vec::operator()(int)", "Vec::operator()", ""},
        {"double&\\ Vec::operator\\[\\](int)", "Vec::operator[]", ""},
        {"Vec::operator[](int)", "Vec::operator[]", ""},
        {"*Vec::operator?\?(*", "Vec::operator[]", ""},
        {"Vec\\ operator*(Vec,\\ Vec)", "operator*", ""},
        {"*operator<<(*", "ns::operator<<", ""},
        {"Vec::operator\\ bool()\\ const", "Vec::operator bool", ""},
        {"Vec::~Vec()", "Vec::~Vec", ""},
        {"(anonymous\\ namespace)::f(int)", "(anonymous)::f", ""},
        {"void\\ {anonymous}::f(int)", "(anonymous)::f", ""},
    };
    check(examples, PAK_COUNT_OF(examples), true);
}
END_TEST

START_TEST(other_spellings_do_not_widen_ordinary_rules)
{
    static struct example const examples[] = {
        {"*_", "solve", NULL},
        {"*_", "sea::melt", "__sea_MOD_melt"},
        {"solve_*", "solve", NULL},
        {"solve_", "solve", "solve"},
        {"solve_", "sea::solve", "__sea_MOD_solve"},
        {"solve", "solve_", NULL},
        {"SOLVE", "solve", NULL},
        {"SOLVE", "solve", "solve"},
        {"S*", "solve_", "solve_"},
        {"MANGLED solve_", "solve", NULL},
        {"melt", "sea::melt", "__sea_MOD_melt"},
        {"sea_*", "sea::melt", "__sea_MOD_melt"},
        {"_*", "sea::melt", "__sea_MOD_melt"},
        {"*_mod_*", "sea::melt", "__sea_MOD_melt"},
        {"*_mp_*", "sea::melt", "__sea_MOD_melt"},
        {"*_mp_melt*", "sea::melt", "__sea_MOD_melt"},
        {"*.*", "sea::melt", "__sea_MOD_melt"},
        {"sea.*", "sea::melt", NULL},
        {"*_MOD_*", "sea::melt", "_ZN3sea4meltEv"},
        {"*_MOD_*", "sea::melt", ""},
        {"halo(north)", "halo", NULL},
        {"two\\ words", "words", ""},
        {"*int*", "ns::f", "_ZN2ns1fEi"},
        {"*(*", "ns::f", ""},
        {"*(int)", "ns::f", ""},
        {"ns::*(int)", "ns::f", ""},
        {"*<int>*", "ns::f", ""},
        {"ns::f(*", "ns::foo", ""},
        {"ns::f<*", "ns::foo", ""},
        {"Vec<int>*", "Vector::size", ""},
        {"operator*(Vec,\\ Vec)", "operator+", ""},
        {"MANGLED ns::f(int)", "ns::f", "_ZN2ns1fEi"},
    };
    check(examples, PAK_COUNT_OF(examples), false);
}
END_TEST

START_TEST(an_overruled_rule_has_still_matched)
{
    ck_assert(parse(BEGIN "EXCLUDE flux_* fulx\n\nINCLUDE flux_total\n" END));
    ck_assert(!excludes("flux_total"));
    struct pak_filter_rule const *const rules = filter.rules;
    ck_assert(rules[0].has_matched && !rules[1].has_matched && rules[2].has_matched);
    ck_assert(rules[1].line == 2 && rules[2].line == 4);
}
END_TEST

UNIT_MAIN("filter", the_last_match_wins, escapes_and_comments, any_editors_line_ends,
          the_layout_of_scorep_score, file_rules_are_noted_but_not_applied,
          an_error_names_its_line_and_filters_nothing, fortran_names_as_compilers_spell_them,
          cxx_signatures_mean_the_functions_name, other_spellings_do_not_widen_ordinary_rules,
          an_overruled_rule_has_still_matched)
