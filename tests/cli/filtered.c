/* Prints 1 or 0 for each argument: whether the file in YAC_PAK_TRACE_FILTER excludes it. */
#include <pak.h>

int main(int argc, char **argv)
{
    struct pak *const pak = pak_new(MPI_COMM_NULL, 0);
    for (int i = 1; i < argc; i++)
        printf("%d", pak_is_filtered(pak, argv[i], NULL));
    pak_delete(pak);
    return 0;
}
