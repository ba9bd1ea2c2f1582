#include "intercept/mpi/error_names.h"

#include "intercept/mpi/tracer.h"

char const *pak_error_class_name(int error_class)
{
    /* clang-format off */
#define C(name) {MPI_ERR_##name, "MPI_ERR_" #name},
    static struct {
        int number;
        char const *name;
    } const classes[] = {
        C(BUFFER) C(COUNT) C(TYPE) C(TAG) C(COMM) C(RANK) C(REQUEST) C(ROOT) C(GROUP) C(OP)
        C(TOPOLOGY) C(DIMS) C(ARG) C(TRUNCATE) C(OTHER) C(INTERN) C(IN_STATUS) C(PENDING) C(KEYVAL)
        C(NO_MEM) C(BASE) C(INFO_KEY) C(INFO_VALUE) C(INFO_NOKEY) C(INFO) C(SPAWN) C(PORT)
        C(SERVICE) C(NAME) C(WIN) C(SIZE) C(DISP) C(LOCKTYPE) C(ASSERT) C(RMA_CONFLICT) C(RMA_SYNC)
        C(RMA_RANGE) C(RMA_ATTACH) C(RMA_SHARED) C(RMA_FLAVOR) C(FILE) C(NOT_SAME) C(AMODE)
        C(UNSUPPORTED_DATAREP) C(UNSUPPORTED_OPERATION) C(NO_SUCH_FILE) C(FILE_EXISTS) C(BAD_FILE)
        C(ACCESS) C(NO_SPACE) C(QUOTA) C(READ_ONLY) C(FILE_IN_USE) C(DUP_DATAREP) C(CONVERSION) C(IO)
#ifdef MPI_ERR_PROC_ABORTED
        C(PROC_ABORTED)
#endif
#ifdef MPI_ERR_PROC_FAILED
        C(PROC_FAILED)
#endif
    };
    /* clang-format on */
    for (size_t i = 0; i < PAK_COUNT_OF(classes); i++)
        if (classes[i].number == error_class)
            return classes[i].name;
    return "MPI_ERR_UNKNOWN";
}
