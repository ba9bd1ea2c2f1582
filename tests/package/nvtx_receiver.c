/* Stands in for a profiler: NVTX loads it by NVTX_INJECTION64_PATH. It prints a line for each push
 * and pop, with the thread. Its few numbers are those of NVTX's fixed interface for tools. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

enum { TABLE_OF_CALLBACKS = 1, CORE_MODULE = 1, RANGE_PUSH_A = 9, RANGE_POP = 11 };

typedef void callback(void);

struct callbacks {
    size_t size;
    int (*get_module)(int module, callback ****slots, unsigned *count);
};

static int own_number(void)
{
    static atomic_int threads;
    static _Thread_local int number;
    return number ? number : (number = ++threads);
}

static int push(char const *title)
{
    printf("nvtx %d push %s\n", own_number(), title);
    errno = ENOTTY;
    return 0;
}

static int pop(void)
{
    printf("nvtx %d pop \n", own_number());
    errno = ENOTTY;
    return 0;
}

int InitializeInjectionNvtx2(void const *(*get_table)(unsigned));

int InitializeInjectionNvtx2(void const *(*get_table)(unsigned))
{
    struct callbacks const *const callbacks = get_table(TABLE_OF_CALLBACKS);
    callback ***slots = NULL;
    unsigned count = 0;
    if (!callbacks->get_module(CORE_MODULE, &slots, &count) || count <= RANGE_POP)
        return 0;
    *slots[RANGE_PUSH_A] = (callback *)push;
    *slots[RANGE_POP] = (callback *)pop;
    return 1;
}
