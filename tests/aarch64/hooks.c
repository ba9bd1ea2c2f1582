/* Instrumented functions on the real hooks. In place of libpak, which would need an MPI for
 * AArch64, is a recorder that spells out how the calls nest. */
#include <pak.h>
#include <setjmp.h>
#include <string.h>

#define UNTIMED __attribute__((no_instrument_function))
#define NOINLINE __attribute__((noinline))

static char calls[256];
static jmp_buf landing;

UNTIMED static int note(char const *name, char const *bracket)
{
    size_t const length = strlen(calls);
    (void)snprintf(calls + length, sizeof calls - length, "%s%s", name, bracket);
    return 0;
}

UNTIMED struct pak *pak_default(void)
{
    return (struct pak *)(void *)calls;
}

UNTIMED uint64_t pak_serial(struct pak const *pak)
{
    (void)pak;
    return 1;
}

UNTIMED int pak_is_filtered(struct pak const *pak, char const *name, char const *symbol)
{
    (void)pak, (void)name, (void)symbol;
    return 0;
}

UNTIMED int pak_scope_start(struct pak *pak, struct pak_site *site, char const *name)
{
    (void)pak, (void)site;
    return note(name, "(");
}

UNTIMED int pak_stop(struct pak *pak, int idx)
{
    (void)pak, (void)idx;
    return note("", ")");
}

static void leaf(void)
{
}

static void recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 1)
        recurse(depth - 1);
    leaf();
}

NOINLINE static void jump(void)
{
    longjmp(landing, 1);
}

NOINLINE static void retry(void)
{
    for (int volatile i = 0; i < 2; i++)
        if (setjmp(landing) == 0)
            jump();
}

UNTIMED int main(void)
{
    char const *const expected = "recurse(recurse(recurse(leaf())leaf())leaf())retry(jump()jump())";
    recurse(3);
    retry();
    if (strcmp(calls, expected) == 0)
        return 0;
    fprintf(stderr, "the calls were %s\n    instead of %s\n", calls, expected);
    return 1;
}
