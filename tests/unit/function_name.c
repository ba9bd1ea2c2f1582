#include "format/function_name.h"

#include "base/compiler.h"
#include "unit.h"

#define EXAMPLES(test, ...)                                                                        \
    START_TEST(test)                                                                               \
    {                                                                                              \
        static char const *const pairs[][2] = {__VA_ARGS__};                                       \
        char name[256];                                                                            \
        for (size_t i = 0; i < PAK_COUNT_OF(pairs); i++)                                           \
            ck_assert_str_eq(pak_plain_function_name(name, sizeof name, pairs[i][0]),              \
                             pairs[i][1]);                                                         \
    }                                                                                              \
    END_TEST

/* clang-format off */
EXAMPLES(as_gcc_spells_them,
    {"int main(int, char**)", "main"},
    {"static const T* sea::Grid<T, N>::at(int) [with T = float; int N = 3]", "sea::Grid::at"},
    {"std::map<int, std::vector<int> > sea::f(void (*)(int))", "sea::f"},
    {"virtual sea::Ice::~Ice()", "sea::Ice::~Ice"},
    {"void {anonymous}::f()", "(anonymous)::f"},
    {"sea::f(int)::<lambda(auto:1)> [with auto:1 = int]", "sea::f::(lambda)"},
    {"bool sea::Ice::operator<(const sea::Ice&) const", "sea::Ice::operator<"},
    {"int sea::Ice::operator()(int) &&", "sea::Ice::operator()"},
    {"sea::Ice::operator bool() const", "sea::Ice::operator bool"},
    {"static void* sea::Ice::operator new [](size_t)", "sea::Ice::operator new []"},
    {"void (* sea::pick(int))(double)", "sea::pick"},
    {"decltype (a + 1) sea::next(T) [with T = int]", "sea::next"})

EXAMPLES(as_clang_spells_them,
    {"static const T *sea::Grid<float, 3>::at(int) [T = float, N = 3]", "sea::Grid::at"},
    {"void (anonymous namespace)::f()", "(anonymous)::f"},
    {"auto sea::f(int)::(anonymous class)::operator()(int) const", "sea::f::(lambda)"},
    {"Ice *sea::Ice::operator->()", "sea::Ice::operator->"},
    {"void (*sea::pick(int))(double)", "sea::pick"})

EXAMPLES(as_the_demangler_spells_them,
    {"sea::name[abi:cxx11](int)", "sea::name"},
    {"float sea::sum<float, 3>(sea::Grid<float, 3> const&)", "sea::sum"},
    {"sea::f(int)::{lambda(int)#1}::operator()(int) const", "sea::f::(lambda)"},
    {"sea::Ice::melt() const::Local::run()", "sea::Ice::melt::Local::run"},
    {"std::ostream& sea::operator<< <int>(std::ostream&, int)", "sea::operator<<"},
    {"sea::f(int) [clone .constprop.0]", "sea::f"},
    {"(anonymous namespace)::f()", "(anonymous)::f"},
    {"std::enable_if<((3)>(2)), int>::type sea::g<3>()", "sea::g"})

EXAMPLES(other_text_is_safe,
    {"", ""}, {"plain", "plain"}, {"f<(", "f"}, {"(", "("}, {"operator", "operator"})
/* clang-format on */

START_TEST(a_long_name_is_cut)
{
    char name[6];
    ck_assert_str_eq(pak_plain_function_name(name, sizeof name, "int ocean::step()"), "ocean");
}
END_TEST

START_TEST(symbols)
{
    /* The symbol, the name in the source if it is known, and the result. */
    static char const *const cases[][3] = {
        {"__sea_ice_MOD_melt", NULL, "sea_ice::melt"},
        {"__sea_ice_MOD_melt.constprop.0", "melt", "sea_ice::melt"},
        {"__sea.ice_MOD_melt", NULL, "sea.ice::melt"},
        {"__sea_MOD___copy_sea_Grid", NULL, "sea::__copy_sea_Grid"},
        {"__module_mp_rain_MOD_fall_", NULL, "module_mp_rain::fall_"},
        {"sea_ice_mp_melt_", NULL, "sea_ice::melt"},
        {"sea_ice_mp_melt_.A", "MELT", "sea_ice::melt"},
        {"module_mp_rain_mp_fall_", "fall", "module_mp_rain::fall"},
        {"module_mp_rain_mp_fall_", NULL, "module_mp_rain_mp_fall_"},
        {"_QMsea_icePmelt", NULL, "sea_ice::melt"},
        {"finish_", NULL, "finish_"},
        {"finish_", "finish", "finish"},
        {"init_mp_world_", "init_mp_world", "init_mp_world"},
        {"MAIN__", NULL, "MAIN__"},
        {"inner.0", NULL, "inner"},
        {".omp_outlined..1", NULL, ".omp_outlined"},
        {"fast_mp_add", NULL, "fast_mp_add"},
        {"fast_mp_add_", "fast_mp_add_", "fast_mp_add_"},
        {"Fast_mp_add_", NULL, "Fast_mp_add_"},
        {"fast_mp_Add_", NULL, "fast_mp_Add_"},
        {"__fast_mp_add_", NULL, "__fast_mp_add_"},
        {"fast_mp_64_", NULL, "fast_mp_64_"},
        {"_mp_add_", NULL, "_mp_add_"},
        {"fast_mp_", NULL, "fast_mp_"},
        {"X_MOD_Y", NULL, "X_MOD_Y"},
        {"", "inlined", "inlined"},
        {"", NULL, ""}};
    char name[64];
    for (size_t i = 0; i < PAK_COUNT_OF(cases); i++)
        ck_assert_str_eq(pak_symbol_function_name(name, sizeof name, cases[i][0], cases[i][1]),
                         cases[i][2]);
    ck_assert_str_eq(pak_symbol_function_name(name, 7, "sea_mp_melt_", NULL), "sea::m");
}
END_TEST

UNIT_MAIN("function_name", as_gcc_spells_them, as_clang_spells_them, as_the_demangler_spells_them,
          other_text_is_safe, a_long_name_is_cut, symbols)
