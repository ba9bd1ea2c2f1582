/* Finds a coupler in a program whose calls the preload library will not see. */
#include "commands/launch/launch.h"

#include "model/binary.h"
#include "util/memory.h"
#include "util/text.h"

#include <string.h>

/* The symbol is one that every version has. */
static struct coupler {
    char const *name, *package, *symbol;
} const couplers[] = {
    {"OASIS3-MCT", "pak_oasis", "__mod_oasis_method_MOD_oasis_init_comp"},
    {"YAC", "pak_yac", "yac_cinit"},
};

struct findings {
    bool is_built_in[PAK_COUNT_OF(couplers)];
    bool is_wrapped[PAK_COUNT_OF(couplers)];
    bool has_other_spelling; /* of OASIS's symbols than gfortran's */
};

static void examine(void *context, char const *name, bool is_defined)
{
    static char const wrapper[] = "__wrap_";
    struct findings *const found = context;
    for (size_t i = 0; is_defined && i < PAK_COUNT_OF(couplers); i++) {
        found->is_built_in[i] |= strcmp(name, couplers[i].symbol) == 0;
        found->is_wrapped[i] |= pak_starts_with(name, wrapper) &&
                                strcmp(name + strlen(wrapper), couplers[i].symbol) == 0;
    }
    found->has_other_spelling |= strstr(name, "oasis_init_comp") &&
                                 strstr(name, "mod_oasis_method") && !strstr(name, "_MOD_");
}

char *launch_coupler_notice(char const *program)
{
    struct findings found = {0};
    pak_binary_visit_symbols(program, examine, &found);
    if (found.has_other_spelling)
        return pak_format("%s has an OASIS3-MCT that gfortran did not compile, so only its MPI "
                          "calls are traced, and not its puts and gets",
                          program);
    for (size_t i = 0; i < PAK_COUNT_OF(couplers); i++)
        if (found.is_built_in[i] && !found.is_wrapped[i])
            return pak_format("%s has %s linked in statically, so only its MPI calls are traced; "
                              "for its puts and gets, relink it with $(pkg-config --libs %s) "
                              "before the coupler's libraries",
                              program, couplers[i].name, couplers[i].package);
    return NULL;
}
