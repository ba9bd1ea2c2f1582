/* NVTX is a library of headers, which loads a profiler's receiver if the environment names one. */
#include "handlers/handler.h"

#include <stddef.h>

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>

static char const *prepare(void)
{
    nvtxInitialize(NULL);
    return NULL;
}

static void push(char const *title)
{
    nvtxRangePushA(title);
}

static void pop(void)
{
    nvtxRangePop();
}

struct pak_handler const pak_nvtx_handler = {prepare, push, pop};
#else
static char const *prepare(void)
{
    return "this pak was built without NVTX; configure it with --with-nvtx=PREFIX";
}

struct pak_handler const pak_nvtx_handler = {.prepare = prepare};
#endif
