"""libpak_functions, for code compiled with -finstrument-functions."""

import platform
import re
import shutil
import subprocess

import pytest

from harness import settings, tracing

from .building import HERE, build, paths, printed_reports

FLAGS = ["-finstrument-functions", "-lpak_functions"]
RECOVER = "retry/recover" if platform.machine() == "x86_64" else "retry/descend/jump/recover"
CALLS = {"run_threads": 1, "worker": 4, "worker/leaf": 4000,
         **{"recurse/" * depth + name: 1 for depth in range(3)
            for name in ("recurse", "recurse/leaf")},
         "scoped": 1, "scoped/scope": 1, "scoped/scope/leaf": 1,
         "retry": 1, "retry/descend": 4, "retry/descend/jump": 4, RECOVER: 1, "renew": 1}
CXX_CALLS = {"sea::survive": 1, "sea::survive/sea::melt": 2}

FORTRAN = """
module sea_ice
contains
  subroutine melt() bind(c)
    call drift()
  end subroutine
  subroutine drift()
    call inner()
  contains
    subroutine inner()
    end subroutine
  end subroutine
end module
"""
OVERLOADS = """
#include <pak.h>
namespace sea {
void f(int) {}
void f(double) {}
}
void g() {}
int main()
{
    struct pak *pak = pak_new(MPI_COMM_NULL, 0);
    sea::f(1), sea::f(1.0), g();
    return pak_report_with(pak, NULL, "json");
}
"""
CALLER = """
#include <pak.h>
void melt(void);
int main(void)
{
    struct pak *pak = pak_new(MPI_COMM_NULL, 0);
    melt();
    return pak_report_with(pak, NULL, "json");
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("built"), HERE / "instrumented.c", "c++", *FLAGS)


@pytest.mark.parametrize("language, compiler, options", [
    ("c", "default", "-O0 -no-pie"), ("c", "default", "-O3"), ("c++", "default", "-O2"),
    ("c", "clang", "-O2"), ("c++", "clang", "-O2")])
def test_call_tree_is_exact(launcher, language, compiler, options):
    job = launcher.run([build(launcher.cwd, HERE / "instrumented.c", language, *options.split(),
                              *FLAGS, compiler=compiler)])
    first, second = printed_reports(job)
    assert paths(first) == {**CALLS, **(CXX_CALLS if language == "c++" else {})}
    assert [path for path, timer in first.timers.items() if timer.running] == [("renew",)]
    assert paths(second) == {"leaf": 1, "tear_down": 1}
    assert job.stderr == ""


def test_excluded_function_is_not_timed_at_all(launcher, program):
    (launcher.cwd / "filter").write_text(
        "SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE sea::* leaf\n"
        "EXCLUDE MANGLED _ZN3sea7surviveEv SCOREP_REGION_NAMES_END")
    first, _ = printed_reports(launcher.run([program], env=settings(filter="filter")))
    assert paths(first) == {"leaf": 4003, "scope": 1, "scope/leaf": 1, "sea::melt": 2}


def write_filter(launcher, rules):
    (launcher.cwd / "filter").write_text(
        f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")


def test_function_that_is_included_by_its_symbol_has_rows(launcher, program):
    write_filter(launcher, "EXCLUDE * INCLUDE MANGLED _ZN3sea7surviveEv")
    launcher.run([program], env=tracing("live", filter="filter"))
    assert launcher.run_dir().trace().names == ["sea::survive"]


@pytest.mark.parametrize("rule, calls", [(r"double\ sea::f(Real_t)\ const", 0), ("*sea::f(*", 0),
                                         ("MANGLED _ZN3sea1fEi", 1), ("sea::fog(int)", 2)])
def test_only_a_symbol_tells_overloads_apart(launcher, rule, calls):
    (launcher.cwd / "sea.cpp").write_text(OVERLOADS)
    write_filter(launcher, f"EXCLUDE {rule}")
    built = build(launcher.cwd, launcher.cwd / "sea.cpp", "c++", *FLAGS, "-Wl,--no-as-needed")
    (report,) = printed_reports(launcher.run([built], env=settings(filter="filter")))
    assert paths(report).get("sea::f", 0) == calls


@pytest.mark.parametrize("rule, left", [(r"void\ sea::f(int)", ["g"]), ("g(*", ["sea::f"] * 2),
                                        ("MANGLED _ZN3sea1fEi", ["g"])])
def test_rule_for_one_overload_filters_the_timer_of_pak_function(launcher, rule, left):
    (launcher.cwd / "sea.cpp").write_text(
        OVERLOADS.replace("{}", "{ PAK_FUNCTION(pak_default()); }"))
    write_filter(launcher, f"EXCLUDE {rule}")
    built = build(launcher.cwd, launcher.cwd / "sea.cpp", "c++")
    launcher.run([built], env=tracing(filter="filter"))
    assert launcher.run_dir().trace().names == left


def test_functions_are_traced(launcher, program):
    launcher.run([program], env=tracing("live"))
    assert launcher.run_dir().trace().names.count("leaf") == 4004


def test_stripped_function_is_named_by_its_place(launcher, program):
    subprocess.run(["strip", program, "-o", launcher.cwd / "bare"], check=True)
    symbols = subprocess.run(["nm", program], check=True, capture_output=True, text=True).stdout
    offset = int(re.search(r"^(\w+) t _ZL4leafv$", symbols, re.MULTILINE)[1], 16)
    _, second = printed_reports(launcher.run([launcher.cwd / "bare"]))
    assert paths(second)[f"bare+{offset:#x}"] == 1


@pytest.mark.skipif(not shutil.which("gfortran"), reason="no gfortran")
def test_fortran_procedures_in_a_shared_library(launcher):
    (launcher.cwd / "ice.f90").write_text(FORTRAN)
    (launcher.cwd / "main.c").write_text(CALLER)
    subprocess.run("gfortran -finstrument-functions -shared -fPIC ice.f90 -o ice.so".split(),
                   cwd=launcher.cwd, check=True)
    caller = build(launcher.cwd, launcher.cwd / "main.c", "c", *FLAGS, launcher.cwd / "ice.so")
    (report,) = printed_reports(launcher.run([caller]))
    assert paths(report) == {"melt": 1, "melt/sea_ice::drift": 1, "melt/sea_ice::drift/inner": 1}
    for rule in "__sea_ice_MOD_drift", "sea_ice_mp_drift_", "SEA_ICE.DRIFT_":
        write_filter(launcher, f"EXCLUDE {rule}")
        (report,) = printed_reports(launcher.run([caller], env=settings(filter="filter")))
        assert paths(report) == {"melt": 1, "melt/inner": 1}
