"""Models that find pak by pkg-config."""

import pytest

from .installation import COMPILERS, output_of
from .models import MODELS, check


@pytest.mark.parametrize("name", MODELS)
def test_model_builds_and_runs(installed, launcher, name, linkage):
    model = MODELS[name]
    language = ["-x", "c++"] if model.language == "CXX" else []
    hooks = ["-finstrument-functions", "-pthread"] if name == "functions" else []
    launcher.run([*installed.wrapper(model.language), *hooks, *language, model.source,
                  *installed.flags(model.package, linkage), "-o", "model"], timeout=300)
    check(launcher, model, launcher.cwd / "model", linkage)


@pytest.mark.parametrize("header", ["pak.h", "yac_pak.h"])
def test_header_is_c99_and_compiles_without_mpi(installed, tmp_path, header):
    source = tmp_path / "physics.c"
    source.write_text(f"#include <{header}>\n#ifdef MPI_VERSION\n#error got mpi.h\n#endif\n")
    output_of(*COMPILERS["C"], "-std=c99", "-DPAK_WITHOUT_MPI", *installed.pkg_config("--cflags"),
              "-c", source, "-o", tmp_path / "physics.o")


def test_shared_link_names_only_our_libraries(installed):
    assert installed.pkg_config("--libs-only-l", package="pak_functions") == [
        "-lpak_functions", "-lpak"]
