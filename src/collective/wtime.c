#include "collective/wtime.h"

#include "base/guard.h"
#include "collective/group.h"

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, EXPONENT_MASK = 0x7FF, OFFSET_TRIES = 4 };

bool pak_seconds_to_ns(double seconds, pak_ns_t *ns)
{
    uint64_t bits = 0;
    memcpy(&bits, &seconds, sizeof bits);
    int const exponent = (int)(bits >> FRACTION_BITS & EXPONENT_MASK) - EXPONENT_BIAS;
    if (exponent >= 32)
        return false;
    *ns = 0;
    if (exponent < -32)
        return true;

    uint64_t const one = UINT64_C(1) << FRACTION_BITS;
    __uint128_t const scaled = (__uint128_t)((bits & (one - 1)) | one) * PAK_SECOND;
    pak_ns_t const magnitude = (pak_ns_t)(((scaled >> (FRACTION_BITS - exponent - 1)) + 1) / 2);
    *ns = bits >> 63 ? -magnitude : magnitude;
    return true;
}

static bool wtime_is_available(void)
{
#ifdef OPEN_MPI
    return true; /* its MPI_Wtime needs no MPI_Init, and programs rely on that */
#else
    return pak_mpi_is_running();
#endif
}

bool pak_wtime_measure_offset(pak_ns_t *offset)
{
    struct pak_guard guard;
    pak_guard_enter(&guard);
    pak_ns_t best_width = PAK_FOREVER;
    for (int i = 0; i < OFFSET_TRIES && wtime_is_available(); i++) {
        pak_ns_t wtime = 0;
        pak_ns_t const before = pak_ns_monotonic();
        double const seconds = PMPI_Wtime();
        pak_ns_t const width = pak_ns_monotonic() - before;
        if (width < best_width && pak_seconds_to_ns(seconds, &wtime)) {
            best_width = width;
            *offset = before + width / 2 - wtime;
        }
    }
    pak_guard_leave(&guard);
    return best_width != PAK_FOREVER;
}
