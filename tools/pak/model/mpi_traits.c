#include "model/mpi_traits.h"

#include "util/memory.h"

#include <search.h>

static struct pak_mpi_function functions[] = {
#define X(Name, lower_name, arguments, handler, ...) {.name = "MPI_" #Name, __VA_ARGS__},
#define XC X
#include "intercept/mpi/functions.def"
};

struct pak_mpi_function const *pak_mpi_traits(char const *function)
{
    static struct pak_mpi_function const none;
    static struct hsearch_data by_name;
    ENTRY *found = NULL;
    if (!by_name.table) {
        if (!hcreate_r(4 * PAK_COUNT_OF(functions), &by_name))
            pak_out_of_memory();
        for (size_t i = 0; i < PAK_COUNT_OF(functions); i++)
            hsearch_r((ENTRY){(char *)functions[i].name, &functions[i]}, ENTER, &found, &by_name);
    }
    return hsearch_r((ENTRY){(char *)function, NULL}, FIND, &found, &by_name) ? found->data : &none;
}
