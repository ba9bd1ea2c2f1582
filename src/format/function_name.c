#include "format/function_name.h"

#include "base/prefix.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* There if the program has a C++ runtime. */
char *cxx_demangle(char const *symbol, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle")
    __attribute__((weak, visibility("default")));

struct name {
    char *text;
    size_t length;
    size_t size;
};

static void append(struct name *name, char const *text, size_t length)
{
    for (size_t i = 0; i < length && name->length + 1 < name->size; i++)
        name->text[name->length++] = text[i];
}

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

/* Past the bracket that closes the one at `at`. Within parentheses < and > may be operators. */
static char const *skip_group(char const *at)
{
    int angles = 0;
    int others = 0;
    do {
        if (strchr("([{", *at))
            others++;
        else if (strchr(")]}", *at))
            others--;
        else if (others == 0 && (*at == '<' || (*at == '>' && at[-1] != '-')))
            angles += *at == '<' ? 1 : -1;
        at++;
    } while (*at && (angles > 0 || others > 0));
    return at;
}

/* After the word `operator`: a symbol, or a type or keyword that reaches to the parameters. */
static char const *take_operator(struct name *name, char const *at)
{
    static char const *const symbols[] = {"()", "[]", "<=>", "<<=", "<<", "<=", "<"};
    size_t length = strspn(at, "+-*/%^&|~!=>,\"");
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols && length == 0; i++)
        length = pak_starts_with(at, symbols[i]) ? strlen(symbols[i]) : 0;
    append(name, at, length);
    at += length;
    if (length > 0 && at[-1] != '"')
        return at + strspn(at, " ");
    while (*at && *at != '(') {
        char const *const next =
            *at == '<' || pak_starts_with(at, "[abi:") ? skip_group(at) : at + 1;
        append(name, at, next == at + 1);
        at = next;
    }
    return at;
}

/* Compilers differ in how they spell these; each becomes one word. */
static char const *take_unnamed(struct name *name, char const *at)
{
    static char const *const spellings[][2] = {
        {"{anonymous}", "(anonymous)"}, {"(anonymous namespace)", "(anonymous)"},
        {"<lambda", "(lambda)"},        {"{lambda", "(lambda)"},
        {"(lambda", "(lambda)"},        {"(anonymous class)", "(lambda)"}};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (!pak_starts_with(at, spellings[i][0]))
            continue;
        append(name, spellings[i][1], strlen(spellings[i][1]));
        at = skip_group(at);
        bool const is_called = spellings[i][1][1] == 'l' && pak_starts_with(at, "::operator()");
        return is_called ? at + strlen("::operator()") : at;
    }
    return NULL;
}

/* Parameters end the name, unless it goes on with something local to that function.
 * Returns "" at the end. */
static char const *take_parentheses(struct name *name, char const *at)
{
    if (at[1] == '*' || at[1] == '&') { /* the function returns a pointer to a function */
        name->length = 0;
        return at + 2;
    }
    at = skip_group(at);
    while (pak_starts_with(at, " const") || pak_starts_with(at, " volatile") ||
           pak_starts_with(at, " &"))
        at += 1 + strspn(at + 1, "constvlaie&");
    return pak_starts_with(at, "::") ? at : "";
}

static char const *take_word(struct name *name, char const *at)
{
    size_t length = 0;
    while (is_in_word(at[length]))
        length++;
    if (length == strlen("decltype") && pak_starts_with(at, "decltype") && strchr(at, '('))
        return skip_group(strchr(at, '('));
    append(name, at, length);
    bool const is_operator = length == strlen("operator") && pak_starts_with(at, "operator");
    return is_operator ? take_operator(name, at + length) : at + length;
}

char const *pak_plain_function_name(char *out, size_t size, char const *signature)
{
    struct name name = {out, 0, size};
    for (char const *at = signature; *at && !pak_starts_with(at, " [");) {
        bool const starts_part = name.length == 0 || out[name.length - 1] == ':';
        char const *const after_unnamed = starts_part ? take_unnamed(&name, at) : NULL;
        if (after_unnamed) {
            at = after_unnamed;
        } else if (is_in_word(*at)) {
            at = take_word(&name, at);
        } else if (*at == '(') {
            at = take_parentheses(&name, at);
        } else if (*at == '<' || *at == '[') {
            at = skip_group(at);
        } else if (strchr(" *&", *at)) { /* all so far was the return type */
            name.length = 0;
            at++;
        } else {
            append(&name, at++, 1);
        }
    }
    if (name.length == 0)
        append(&name, signature, strlen(signature));
    out[name.length] = '\0';
    return out;
}

bool pak_cxx_function_name(char *out, size_t size, char const *symbol)
{
    char *const signature = cxx_demangle && pak_starts_with(symbol, "_Z")
                                ? cxx_demangle(symbol, NULL, NULL, NULL)
                                : NULL;
    if (!signature)
        return false;
    pak_plain_function_name(out, size, signature);
    free(signature);
    return true;
}

/* A symbol is prefix, module, separator, procedure and suffix. */
static struct spelling {
    char const *prefix, *separator, *suffix;
    bool is_like_c; /* so that only lower-case names that start with a letter are believed */
} const module_spellings[] = {
    {"__", "_MOD_", "", false}, /* GNU */
    {"", "_mp_", "_", true},    /* Intel */
    {"_QM", "P", "", true},     /* Flang */
};

struct span {
    char const *text;
    size_t length;
};

static bool is_lower_case_name(struct span name)
{
    return name.text[0] >= 'a' && name.text[0] <= 'z' &&
           strspn(name.text, "abcdefghijklmnopqrstuvwxyz0123456789_$") >= name.length;
}

/* Counts the ways in which the symbol can be read, and stores the last. There may be several,
 * as in module_mp_rain_mp_fall_. */
static int read_as(struct spelling const *spelling, char const *symbol, char const *declared,
                   struct span parts[2])
{
    if (!pak_starts_with(symbol, spelling->prefix))
        return 0;
    int count = 0;
    char const *const start = symbol + strlen(spelling->prefix);
    size_t const suffix = strlen(spelling->suffix);
    for (char const *at = start; (at = strstr(at, spelling->separator)); at++) {
        char const *const rest = at + strlen(spelling->separator);
        size_t const length = strcspn(rest, ".");
        if (length <= suffix || !pak_starts_with(rest + length - suffix, spelling->suffix))
            continue;
        struct span const module = {start, (size_t)(at - start)};
        struct span const procedure = {rest, length - suffix};
        if (spelling->is_like_c && !(is_lower_case_name(module) && is_lower_case_name(procedure)))
            continue;
        if (declared && (strlen(declared) != procedure.length ||
                         strncasecmp(declared, rest, procedure.length) != 0))
            continue;
        parts[0] = module;
        parts[1] = procedure;
        count++;
    }
    return count;
}

char *pak_symbol_function_name(char *out, size_t size, char const *symbol, char const *declared)
{
    struct name name = {out, 0, size};
    struct span parts[2];
    for (size_t i = 0; i < sizeof module_spellings / sizeof *module_spellings && name.length == 0;
         i++) {
        if (read_as(&module_spellings[i], symbol, declared, parts) != 1)
            continue;
        append(&name, parts[0].text, parts[0].length);
        append(&name, "::", 2);
        append(&name, parts[1].text, parts[1].length);
    }
    if (name.length == 0 && declared)
        append(&name, declared, strlen(declared));
    else if (name.length == 0 && symbol[0])
        append(&name, symbol, 1 + strcspn(symbol + 1, ".@"));
    out[name.length] = '\0';
    return out;
}

bool pak_is_fortran_main(char const *symbol)
{
    return strcmp(symbol, "MAIN__") == 0 || strcmp(symbol, "_QQmain") == 0;
}
