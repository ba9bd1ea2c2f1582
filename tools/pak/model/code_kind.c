#include "model/code_kind.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

char const *const pak_code_kind_names[PAK_CODE_KIND_COUNT] = {"own", "library", "mpi",
                                                              "pak", "openmp",  "system"};

static char const *const binaries[PAK_CODE_KIND_COUNT] = {
    [PAK_CODE_LIBRARY] = "lib@(hdf5*|netcdf*|pnetcdf*|pio[cf]|blas|openblas*|lapack|scalapack*|"
                         "mkl_*|sci_*|fftw3*|z|psmile|scrip|mct|mpeu|yac*|yaxt*|"
                         "cuda|cudart|amdhip64|hsa-runtime64)[.-]*",
    [PAK_CODE_MPI] = "@(mca_*.so|lib@(mpi|mpi_*|mpich*|mpifort*|mpicxx|mpl|open-pal|open-rte|"
                     "open_mpi|mca_*|pmi*|uc[cmpst]*(_*)|fabric|*-fi|psm2|psm_infinipath|ibverbs|"
                     "mlx[45]|hcoll|xpmem|hwloc|event*)[.-]*)",
    [PAK_CODE_PAK] = "libpak?(_mpi|_fortran|_functions).so*",
    [PAK_CODE_OPENMP] = "lib@(gomp|omp|iomp5|nvomp|craymp)[.-]*",
    [PAK_CODE_SYSTEM] =
        "@(\\[vdso]|ld-*.so*|?(lib)python[23]*|lib@(c|m|mvec|dl|rt|pthread|gcc_s|stdc++|c++|c++abi|"
        "ffi|gfortran|quadmath|ifcore*|ifport|imf|svml|intlc|irc|flang*|nvf|[at]san)"
        "@(.so*|-[0-9]*))",
};

static char const *const functions[PAK_CODE_KIND_COUNT] = {
    /* The couplers are mostly linked statically. */
    [PAK_CODE_LIBRARY] =
        "@(mod_oasis_*::*|m_@(transfer|router|rearranger|matattrvectmul)::*|yac_*|xt_*)",
    [PAK_CODE_MPI] = "@(?(P)MPI_[A-Z][a-z]*|pmpi_*|ompi_*|opal_*|mca_*|MPI[DR]*_*)",
    [PAK_CODE_PAK] = "@(pak_*|?(__)wrap_@(yac_|__mod_oasis_)*)",
    [PAK_CODE_OPENMP] = "@(GOMP_*|gomp_*|__kmp*)",
    [PAK_CODE_SYSTEM] = "@(_start|_gfortran*|std::*|__gnu_cxx::*|__gthread_*)",
};

/* Python's modules, be they scripts or binaries, go by their whole paths. */
static char const *const python_modules[PAK_CODE_KIND_COUNT] = {
    [PAK_CODE_LIBRARY] = ("*-packages/@(numpy|scipy|pandas|xarray|netCDF4|h5py|torch|jax|jaxlib|"
                          "tensorflow|yac|pyoasis)[./]*"),
    [PAK_CODE_MPI] = "*/mpi4py/*",
    [PAK_CODE_PAK] = "*/paktrace/*",
    [PAK_CODE_SYSTEM] = "@(<frozen *|*/lib?(64)/python3.+([0-9])/!(*-packages/*))",
};

static enum pak_code_kind kind_by(char const *const patterns[], char const *name)
{
    for (int kind = PAK_CODE_OWN + 1; kind < PAK_CODE_KIND_COUNT; kind++)
        if (patterns[kind] && fnmatch(patterns[kind], name, FNM_EXTMATCH) == 0)
            return (enum pak_code_kind)kind;
    return PAK_CODE_OWN;
}

enum pak_code_kind pak_binary_kind(char const *path)
{
    enum pak_code_kind const kind = kind_by(python_modules, path);
    return kind != PAK_CODE_OWN ? kind : kind_by(binaries, basename(path));
}

enum pak_code_kind pak_function_kind(char const *function, char const *source_file)
{
    bool const is_standard_header =
        fnmatch("*/@(include/@(c++|bits|*-linux-gnu)|lib*/@(gcc|clang)/*/include)/*", source_file,
                FNM_EXTMATCH) == 0;
    return is_standard_header ? PAK_CODE_SYSTEM : kind_by(functions, function);
}
