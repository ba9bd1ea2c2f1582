#include "unit.h"

#include "util/ranks.h"
#include "util/terminal.h"

#include <fcntl.h>
#include <stdlib.h>

static char shown[256];

static FILE *capture(void)
{
    shown[0] = '\0';
    return fmemopen(shown, sizeof shown, "w");
}

static char const *text(char const *given, size_t limit)
{
    FILE *const out = capture();
    pak_print_text(out, given, limit);
    (void)fclose(out);
    return shown;
}

static char const *ranks(int const *list, size_t count, size_t limit)
{
    FILE *const out = capture();
    pak_print_ranks(out, list, count, limit);
    (void)fclose(out);
    return shown;
}

START_TEST(text_cannot_steer_a_terminal)
{
    ck_assert_str_eq(text("a\033[2J\n\xC3\xA9\xFF", 0), "a\\x1B[2J\\x0A\xC3\xA9\\xFF");
    ck_assert_str_eq(text("\xC2\x9B\xE2\x80\x8F", 0), "\\xC2\\x9B\\xE2\\x80\\x8F");
    ck_assert_str_eq(text("\xC3\xA9tude", 2), "\xC3\xA9t...");
    ck_assert_str_eq(text("ab", 2), "ab");
}
END_TEST

START_TEST(ranks_become_ranges)
{
    int const list[] = {0, 1, 1, 2, 3, 8, 16, 20, 24, 28, 40, 42, 43};
    ck_assert_str_eq(ranks(list, 13, 0), "0-3,8,16-28:4,40,42-43");
    ck_assert_str_eq(ranks(list, 13, 2), "0-3,8,...");
    ck_assert_str_eq(ranks(list, 1, 1), "0");
    ck_assert_str_eq(ranks(list, 0, 0), "");
}
END_TEST

START_TEST(colour_is_for_terminals_that_want_it)
{
    FILE *const terminal = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w");
    FILE *const file = tmpfile();
    ck_assert(terminal && file);
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "", 1);
    ck_assert_str_ne(pak_style(terminal, PAK_RED), "");
    ck_assert_str_eq(pak_style(file, PAK_RED), "");
    setenv("NO_COLOR", "1", 1);
    ck_assert_str_eq(pak_style(terminal, PAK_RED), "");
    (void)fclose(terminal);
    (void)fclose(file);
}
END_TEST

UNIT_MAIN("terminal", text_cannot_steer_a_terminal, ranks_become_ranges,
          colour_is_for_terminals_that_want_it)
