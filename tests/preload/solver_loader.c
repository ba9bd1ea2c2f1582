/* Reaches MPI the way an interpreter does: its symbols never enter the global scope. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *const library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*const solve)(void) = library ? (int (*)(void))dlsym(library, "solve") : NULL;
    if (!solve) {
        fprintf(stderr, "cannot load the solver: %s\n", dlerror());
        return 1;
    }
    int const status = solve();
    return dlclose(library) == 0 ? status : 1;
}
