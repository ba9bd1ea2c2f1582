"""Generated samples in real binaries: the functions they count to, and each command's view."""

import json
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

from harness import TIMEOUT, require_strace
from pak_tool import PAK, export_folded, folded, pak, samples
from sampled import MARK, Binary, functions, times
from synthetic import Frame, Run
from test_export_hatchet import export, figures

MODEL = MARK + functions("_start", "main", "step", "solve", "mix", "reduce") + """
#include "include/c++/12/vector.h"
static inline __attribute__((always_inline)) void flux(void) { MARK(in_flux); element(); }
void advect(void) { flux(); MARK(in_advect); }
"""
VECTOR = "static inline __attribute__((always_inline)) void element(void) { MARK(in_element); }"
LIBRARIES = {
    "libc.so.6": ["__libc_start_main", "start_thread", "clone", "sched_yield", "exp"],
    "libmpi.so.40": ["PMPI_Allreduce", "PMPI_Wait", "opal_progress"],
    "libpak_mpi.so": ["MPI_Allreduce", "PMPI_Wait", "mpi_wait_f08_", "route", "pak_start"],
    "libgomp.so.1": ["GOMP_parallel", "spin"],
    "libpython3.so": ["interpret"],
    "libtransport.so": ["poll_queue"],
}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    directory = tmp_path_factory.mktemp("code")
    model = Binary(directory / "ocean", {"ocean.c": MODEL, "include/c++/12/vector.h": VECTOR}, "-g")
    return SimpleNamespace(model=model, **{
        name.partition(".")[0][3:]: Binary(directory / name, {"library.c": functions(*names)})
        for name, names in LIBRARIES.items()})


@pytest.fixture
def rank(tmp_path):
    """The only rank of a program that names no component."""
    return Run(tmp_path / "run", {"unnamed": 1}).ranks[0]


@pytest.fixture
def run(tmp_path, code):
    """Rank 1 solves longest, and only rank 2 mixes."""
    model, run = code.model, Run(tmp_path / "run", {"ocean": 3, "ice": 1})
    for rank, seconds in zip(run.ranks, (2, 6, 4, 1)):
        rank.timed("work", 10)
        rank.sample(seconds / 2, model.main, model.step, model.solve)
        rank.sample(seconds / 2, model.main, model.step,
                    model.solve._replace(offset=model.solve.offset + 1))
        rank.sample(0.5, model.main, model.step)
    run.ranks[2].sample(1.5, model.main, model.mix)
    return run


def test_spread_over_the_ranks_of_each_component(run, code):
    ocean, ice = samples(run.write())["components"]
    solve, step, mix, main = ocean.pop("functions")
    assert ocean == dict(name="ocean", ranks=3, hertz=100, count=1500, cpu=15, sampled=15, lost=0,
                         unsampled=0, without_callers=0)
    spread = dict(min=2, mean=4, max=6, max_rank=1)
    assert solve == dict(name="solve", kind="own", file=str(code.model.path) + ".c",
                         binary=str(code.model.path), why_no_name=None, self=spread, total=spread,
                         self_share=0.8, total_share=0.8)
    assert (step["name"], step["total"]) == ("step", dict(min=2.5, mean=4.5, max=6.5, max_rank=1))
    assert (mix["name"], mix["self"]) == ("mix", dict(min=0, mean=0.5, max=1.5, max_rank=2))
    assert (main["name"], main["self_share"], main["total_share"]) == ("main", 0, 1)
    assert [each["name"] for each in ice["functions"]] == ["solve", "step", "main"]
    assert pak("summary", run.path).stdout.split("\n")[1:17] == """
Hottest functions of ocean: CPU seconds per rank
   self   mean    min    max  rank    total   mean    min    max  rank  function
 80.0 %  4.000  2.000  6.000     1   80.0 %  4.000  2.000  6.000     1  solve
 10.0 %  0.500  0.500  0.500     0   90.0 %  4.500  2.500  6.500     1  step
 10.0 %  0.500  0.000  1.500     2   10.0 %  0.500  0.000  1.500     2  mix
  0.0 %  0.000  0.000  0.000     -  100.0 %  5.000  2.500  6.500     1  main
1500 samples on 3 ranks cover 15.000 of 15.000 CPU seconds.

Hottest functions of ice: CPU seconds per rank
   self  seconds    total  seconds  function
 66.7 %    1.000   66.7 %    1.000  solve
 33.3 %    0.500  100.0 %    1.500  step
  0.0 %    0.000  100.0 %    1.500  main
150 samples on 1 rank cover 1.500 of 1.500 CPU seconds.
""".split("\n")
    assert "<html" in pak("report", "-o", "-", run.path).stdout


def test_a_run_without_samples_says_nothing_of_them(rank):
    rank.timed("work", 1)
    path = rank.run.write()
    assert samples(path) is None
    for words in ("summary", "--functions", path), ("diff", "--functions", path, path):
        assert "sample" not in pak(*words).stdout.replace(str(path), "").lower()


def test_recursion_counts_once(rank, code):
    model = code.model
    rank.sample(1, model.main, model.solve)
    rank.sample(2, model.main, model.solve, model.mix, model.solve, model.solve)
    assert times(rank.run.write()) == {"solve": (3, 3), "main": (0, 3), "mix": (0, 2)}


def test_inlined_functions_are_frames_unless_they_are_the_standard_librarys(rank, code):
    model = code.model
    for seconds, frame in (1, model.in_flux), (2, model.in_element), (4, model.in_advect):
        rank.sample(seconds, model.main, frame)
    rank.sample(8, model.main, model.in_element, code.c.exp)
    assert folded(rank.run.write()) == {"main;advect": 4, "main;advect;flux": 3,
                                        "main;advect;flux;exp": 8}


def test_a_coarsened_frame_does_not_count_to_what_is_inlined_at_the_start(rank, tmp_path):
    model = Binary(tmp_path / "ocean", {"ocean.c": MODEL, "include/c++/12/vector.h": VECTOR},
                   "-g", "-O2")
    first_byte = model.advect._replace(offset=model.advect.start + 1)
    rank.sample(1, first_byte)
    rank.sample(2, first_byte._replace(start=None))
    assert folded(rank.run.write()) == {"advect": 1, "advect;flux": 2}


def test_frames_that_start_a_process_or_thread_are_left_out(rank, code):
    model, libc = code.model, code.c
    rank.sample(1, model._start, libc.__libc_start_main, model.main, libc.exp)
    rank.sample(2, libc.clone, libc.start_thread, model.solve)
    rank.sample(4, libc.clone, libc.start_thread)
    rank.sample(8, model.mix._replace(binary="/gone"), libc.__libc_start_main, model.main)
    rank.sample(16, libc.start_thread, code.python3.interpret, libc.exp)
    assert folded(rank.run.write()) == {"main": 8, "main;exp": 1, "solve": 2, "start_thread": 4,
                                        "interpret;exp": 16}
    assert samples(rank.run.path)["notes"] == []


def test_time_in_mpi_counts_to_the_call_and_paks_own_stays_apart(rank, code):
    model, mpi, wrappers, libc = code.model, code.mpi, code.pak_mpi, code.c
    call = model.main, wrappers.MPI_Allreduce, wrappers.route
    rank.sample(1, *call, mpi.PMPI_Allreduce, mpi.opal_progress, libc.sched_yield)
    rank.sample(2, *call, mpi.PMPI_Allreduce, mpi.PMPI_Wait, code.transport.poll_queue)
    rank.sample(4, *call, libc.exp)
    rank.sample(8, *call, mpi.PMPI_Allreduce, model.reduce, libc.exp)
    rank.sample(16, model.main, wrappers.mpi_wait_f08_, wrappers.PMPI_Wait, mpi.opal_progress)
    rank.sample(32, model.main, mpi.PMPI_Wait)
    rank.sample(64, model.main, wrappers.pak_start)
    rank.sample(128, libc.start_thread, mpi.opal_progress)
    assert folded(rank.run.write()) == {
        "main;MPI_Allreduce": 3, "main;MPI_Allreduce;[pak]": 4, "main;MPI_Allreduce;reduce;exp": 8,
        "main;MPI_Wait": 48, "main;[pak]": 64, "[MPI]": 128}
    table = times(rank.run.path)
    assert (table["MPI_Allreduce"], table["[pak]"]) == ((3, 15), (68, 68))


def test_a_callback_without_lines_is_known_by_its_binary(rank, code):
    library = code.transport
    rank.sample(1, library.poll_queue, code.mpi.PMPI_Wait, library.poll_queue)
    assert folded(rank.run.write()) == {"poll_queue;MPI_Wait;poll_queue": 1}


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_an_openmp_region_counts_to_its_function(rank, code, tmp_path, debug):
    model = Binary(tmp_path / "ocean", {"ocean.c": MARK + "void solve(void) {\n"
                                        "#pragma omp parallel\nMARK(in_region);\n}"},
                   "-fopenmp", debug)
    thread = code.c.start_thread, code.gomp.spin
    rank.sample(1, model.solve, code.gomp.GOMP_parallel, model.in_region)
    rank.sample(2, *thread, model.in_region)
    rank.sample(4, *thread, code.c.sched_yield)
    assert times(rank.run.write()) == {"[OpenMP]": (4, 4), "solve": (3, 3)}


def namesakes(directory, *flags, files=("sea/init.c", "ice/init.c", "air.c")):
    text = functions("setup", prefix="static __attribute__((used))")
    return Binary(directory / "model", dict.fromkeys(files, text), *flags).frames("setup")


def test_static_functions_of_one_name_stay_apart(rank, tmp_path):
    for seconds, frame in enumerate(namesakes(tmp_path, "-g"), 1):
        rank.sample(seconds, frame)
    assert folded(rank.run.write()) == {"setup (sea/init.c)": 1, "setup (ice/init.c)": 2,
                                        f"setup ({tmp_path.name}/air.c)": 3}


def test_the_symbols_alone_tell_static_functions_apart(rank, tmp_path):
    for seconds, frame in enumerate(namesakes(tmp_path, files=("sea.c", "ice.c")), 1):
        rank.sample(seconds, frame)
    assert folded(rank.run.write()) == {"setup (sea.c)": 1, "setup (ice.c)": 2}


def test_copies_of_a_function_from_a_header_are_one(rank, tmp_path):
    model = Binary(tmp_path / "model", {
        "flux.h": functions("flux", prefix="static __attribute__((used))"),
        "sea/a.c": '#include "../flux.h"', "b.c": '#include "flux.h"'}, "-g")
    for frame in model.frames("flux"):
        rank.sample(1, frame)
    assert times(rank.run.write()) == {"flux": (2, 2)}


PRIVATE_CXX = MARK + """namespace sea {
namespace { struct Cell { __attribute__((always_inline)) void mix() { MARK(in_mix); } }; }
template <class T> static inline __attribute__((always_inline)) void flux(T) { MARK(in_flux); }
void step(int) {
    Cell().mix(), flux(1), [](int) __attribute__((always_inline)) { MARK(in_it); }(1);
}
void step(double) { MARK(in_overload); }
}"""
PRIVATE_FORTRAN = """module sea
  private
  public step
contains
  subroutine flux(a)
    a = sqrt(a) / (a + 3)
  end subroutine
  subroutine step(a)
    call flux(a)
    call keep(flux)
  end subroutine
end module
"""


def test_private_cplusplus_functions_have_their_whole_names_when_inlined(rank, tmp_path):
    model = Binary(tmp_path / "model", {"sea.cc": PRIVATE_CXX}, "-g", compiler="g++")
    for frame in model.in_mix, model.in_flux, model.in_it, model.in_overload:
        rank.sample(1, frame)
    assert folded(rank.run.write()) == {
        "sea::step": 1, "sea::step;sea::(anonymous)::Cell::mix": 1, "sea::step;sea::flux": 1,
        "sea::step;sea::step::(lambda)": 1}


@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
def test_a_private_fortran_procedure_is_one_function_inlined_or_not(rank, tmp_path):
    model = Binary(tmp_path / "model", {"sea.f90": PRIVATE_FORTRAN}, "-g", "-O3",
                   compiler="gfortran")
    for symbol in "__sea_MOD_flux", "__sea_MOD_step":
        (frame,) = model.frames(symbol)
        for byte in range(24):
            rank.sample(1, frame._replace(offset=frame.offset + byte))
    assert set(folded(rank.run.write())) - {"sea::step"} == {"sea::flux", "sea::step;sea::flux"}


def test_code_without_a_name_is_one_function_for_each_start(rank, tmp_path):
    hidden = functions("first", "second", prefix='__attribute__((visibility("hidden")))')
    model = Binary(tmp_path / "libsea.so", {"sea.c": functions("solve") + hidden}).strip()
    rank.sample(8, model.solve, model.first)
    rank.sample(8, model.solve, model.first._replace(offset=model.first.offset + 1))
    rank.sample(4, model.solve, model.second)
    rank.sample(2, model.second._replace(start=None))
    rank.sample(1, Frame("[vdso]", "", 0x900, 0x8f0))
    rank.sample(0.5, Frame(None, "", 0x7f0000001234, None))
    assert times(rank.run.write()) == {
        f"libsea.so+{model.first.start:#x}": (16, 16), f"libsea.so+{model.second.start:#x}": (4, 4),
        "[libsea.so]": (2, 2), "[vdso]": (1, 1), "[unknown]": (0.5, 0.5), "solve": (0, 20)}
    (note,) = samples(rank.run.path)["notes"]
    assert note.startswith(f"Some functions have no names: {model.path} is stripped")


def test_a_rebuilt_binary_gives_no_names_and_a_copy_brings_them_back(rank, tmp_path):
    model = Binary(tmp_path / "ocean", {"ocean.c": functions("solve")}, "-g")
    rank.sample(1, model.solve)
    path, copy = rank.run.write(), shutil.copy(model.path, tmp_path / "kept")
    Binary(model.path, {"ocean.c": functions("impostor")}, "-g")
    for words in ["summary"], ["diff", path], ["export", "--format", "folded", "-o", "-"]:
        result = pak(*words, path)
        assert f"ocean+{model.solve.start:#x}" in result.stdout and "impostor" not in result.stdout
        assert "has been rebuilt since the run" in " ".join((result.stdout + result.stderr).split())
        result = pak(*words, path, "--binaries", copy)
        assert "solve" in result.stdout and "names:" not in result.stdout + result.stderr
        assert "--binaries" in pak(*words, path, "--binaries", tmp_path / "no", status=2).stderr


def test_what_the_samples_lack_is_said(tmp_path, code):
    run = Run(tmp_path / "run", {"ocean": 3})
    first, second, _ = run.ranks
    first.sample(4, code.model.main)
    first.sample(2, None, code.model.solve)
    first.sampling = dict(cpu=8.0, lost=1.0)
    second.sampling = dict(cpu=2.0, lacks="signal")
    found = samples(run.write())
    del found["components"][0]["functions"]
    assert found["components"][0] == dict(
        name="ocean", ranks=2, hertz=100, count=600, cpu=10, sampled=6, lost=1, unsampled=3,
        without_callers=2)
    assert times(run.path) == {"main": (2, 2), "solve": (1, 1)}
    assert folded(run.path) == {"ocean;main": 4, "ocean;[unknown callers];solve": 2}
    expected = ["Of the 3 ranks with files, only 2 left samples.", "on 1 rank: the model handles",
                "3 s of CPU time (30.0 %) were not sampled", "1 s of CPU time (10.0 %) were lost",
                "2 s of CPU time (20.0 %) lack their outer callers"]
    assert len(found["notes"]) == len(expected)
    for text in (" ".join(found["notes"]), " ".join(pak("summary", run.path).stdout.split()),
                 pak("diff", run.path, run.path).stdout, export(run.path).stderr):
        assert all(words in text for words in expected), text


def test_a_run_too_short_for_a_sample(rank):
    rank.sampling = dict(cpu=0.004)
    assert samples(rank.run.write())["notes"] == [] and times(rank.run.path) == {}
    assert "0 samples on 1 rank cover 0.000 of 0.004" in pak("summary", rank.run.path).stdout


def test_of_a_processs_paks_the_one_with_most_samples_counts(rank, code):
    rank.sample(1, code.model.solve)
    path = rank.run.write()
    for number, seconds in (2, 3), (3, 2):
        later = Run(path / f"pak-{number}", {"unnamed": 1})
        later.ranks[0].sample(seconds, code.model.solve)
        later.write()
    assert times(path) == {"solve": (3, 3)}


def test_a_killed_rank_has_its_samples_in_its_open_file(rank, code):
    rank.begin("REGION", "step")
    rank.sample(1, code.model.solve)
    assert times(rank.run.write()) == {"solve": (1, 1)}
    assert "did not finish" in export_folded(rank.run.path).stderr


def test_damaged_lines_cost_only_their_own_time(rank, code):
    model = code.model
    rank.sample(1, model.main)
    at = f"0@{model.solve.offset:#x}"
    rank.totals["sample"] = [
        dict(parent=None, frame="0@junk", self=64.0), dict(parent=0, frame=at, self=1.0),
        dict(parent=2, frame=at, self=2.0), dict(parent=99, frame=at, self=4.0),
        dict(parent=None, frame="7@0x10", self=8.0), dict(parent=None, frame=at, self=-5.0),
        dict(parent=None, frame="0@0x0", start="0x0"), dict(parent=1, self=16.0)]
    assert folded(rank.run.write()) == {"[unknown callers];solve": 7, "[unknown]": 8,
                                        "[unknown callers]": 16}
    assert "Damaged lines or files were skipped: 1." in pak("summary", rank.run.path).stdout


def test_absurd_times_and_depths(rank, code):
    for depth in (3000, *range(1, 12)):
        rank.sample(9e8, *[code.model.solve] * depth)
    rank.sampling = dict(cpu=9e8, lost=9e8, count=2 ** 62)
    path = rank.run.write()
    assert list(times(path)) == ["solve"] and len(folded(path)) == 12
    assert "solve" in pak("diff", path, path).stdout


def test_names_stay_text(tmp_path):
    run = Run(tmp_path / "run", {"a;b\n": 1})
    run.ranks[0].sample(1, Frame('/gone/x;y\n\x1b[2J"%s', "", 0x12, 0x10))
    path, name = run.write(), 'x;y\n\x1b[2J"%s+0x10'
    assert times(path) == {name: (1, 1)}
    assert ("[samples]/" + name, 0) in figures(path)
    assert folded(path) == {r'a\x3Bb\x0A;x\x3By\x0A\x1B[2J"%s+0x10': 1}
    for result in pak("summary", path), pak("diff", path, path), export_folded(path):
        assert r"y\x0A\x1B[2J" in result.stdout and "\x1b" not in result.stdout + result.stderr


def test_long_lists_are_cut_unless_all_functions_are_asked_for(rank):
    for number in range(1, 21):
        rank.sample(number, Frame("/gone/sea", "", 16 * number + 2, 16 * number))
    path = rank.run.write()
    assert len(times(path)) == 20
    for words, shown, rest, everything in (["summary"], 15, 5, 20), (["diff", path], 20, 10, 40):
        text = pak(*words, path).stdout
        assert text.count("sea+0x") == shown and f"and {rest} more: see --functions" in text
        assert "sea+0x140" in text and "sea+0x10\n" not in text
        assert pak(*words, path, "--functions").stdout.count("sea+0x") == everything


def test_hatchet_has_the_sampled_tree_beside_the_timers(run):
    assert figures(run.write(), "--ranks", 2) == {
        ("ocean", 2): (0, 10, 0), ("ocean/work", 2): (10, 10, 1), ("[samples]", 2): (0, 6, 0),
        ("[samples]/main", 2): (0, 6, 0), ("[samples]/main/mix", 2): (1.5, 1.5, 0),
        ("[samples]/main/step", 2): (0.5, 4.5, 0), ("[samples]/main/step/solve", 2): (4, 4, 0)}
    assert figures(run.path)["[samples]/main/step/solve", 3] == (1, 1, 0)
    result = export(run.path, "--from", 1)
    assert "[samples]" not in result.stdout and "samples have no times" in result.stderr


def test_folded_stacks_sum_the_selected_ranks(run):
    assert folded(run.write()) == {
        "ocean;main;step;solve": 12, "ocean;main;step": 1.5, "ocean;main;mix": 1.5,
        "ice;main;step;solve": 1, "ice;main;step": 0.5}
    assert export_folded(run.path).stderr == ""
    assert folded(run.path, "--ranks", "0-1") == {"ocean;main;step;solve": 8, "ocean;main;step": 1}
    assert folded(run.path, "--from", 9) == {"ocean;work": 3, "ice;work": 1}


def test_without_samples_the_timers_are_folded(rank):
    rank.get("sst", 1)
    result = export_folded(rank.run.write(), status=2)
    assert result.stdout == "" and "pak run --sample" in result.stderr
    with rank.timer("time step"):
        rank.timed("level 1", 2)
        rank.get("sst", 1)
    assert folded(rank.run.write()) == {"time step": 1, r"time step;level\x201": 2}
    assert "these stacks are the timers" in export_folded(rank.run.path).stderr


def compared(*words):
    """{function: [A's self time, B's, ...]}, in the order of the output."""
    document = json.loads(pak("diff", "--json", *words).stdout)
    return [(each["name"], [run and run["seconds"] for run in each["self"]])
            for each in document["functions"]]


def test_diff_pairs_the_functions_of_different_builds(tmp_path):
    paths = []
    for build, seconds in ("a", dict(solve=2, mix=1, old=0.5)), ("b", dict(mix=1, solve=4)):
        model = Binary(tmp_path / build / "ocean", {"ocean.c": functions(*seconds, "main")}, "-g")
        run = Run(tmp_path / build / "run", {"ocean": 2})
        for rank, factor in zip(run.ranks, (0.5, 1.5)):
            for name in seconds:
                rank.sample(factor * seconds[name], model.main, getattr(model, name))
        paths.append(run.write())
    assert compared(*paths) == [("solve", [2, 4]), ("old", [0.5, None]), ("mix", [1, 1]),
                                ("main", [0, 0])]
    assert compared(*paths, "--metric", "max")[0] == ("solve", [3, 6])
    assert json.loads(pak("diff", "--json", *paths).stdout)["functions"][3]["total"][1] == dict(
        seconds=5, difference=1.5, ratio=pytest.approx(5 / 3.5))
    _, own, total = pak("diff", "--fail-over", 1, *paths).stdout.split("Sampled CPU seconds: ")
    assert [line.split() for line in own.split("\n")[2:4]] == [
        "2.000000 4.000000 +2.000000 2.000 solve".split(), "0.500000 - - - old (only in A)".split()]
    assert total.split("\n")[3].split() == "3.500000 5.000000 +1.500000 1.429 main".split()

    unsampled = Run(tmp_path / "unsampled", {"ocean": 2}).write()
    assert compared(paths[0], unsampled) == compared(unsampled, *paths) == []
    assert compared(paths[0], unsampled, paths[1])[0] == ("solve", [2, None, 4])
    assert "B has no samples to compare." in pak("diff", paths[0], unsampled).stdout


def test_diff_pairs_namesakes_by_file_and_offsets_only_within_a_build(tmp_path):
    first, second = (Run(tmp_path / name, {"ocean": 1}) for name in ("first", "second"))
    sea, ice = namesakes(tmp_path / "a", "-g", files=("sea.c", "ice.c"))
    first.ranks[0].sample(1, sea)
    first.ranks[0].sample(8, ice)
    second.ranks[0].sample(10, namesakes(tmp_path / "b", "-g", files=("sea.c", "ice.c"))[1])
    first.ranks[0].sample(16, Frame("/gone/sea", "aa", 0x12, 0x10))
    second.ranks[0].sample(32, Frame("/gone/sea", "bb", 0x12, 0x10))
    assert compared(first.write(), second.write()) == [
        ("sea+0x10", [None, 32]), ("sea+0x10", [16, None]), ("setup (ice.c)", [8, 10]),
        ("setup (sea.c)", [1, None])]


def test_a_look_up_does_not_go_through_all_symbols(rank, tmp_path):
    count = 40000
    model = Binary(tmp_path / "large", {"large.s": "".join(
        f"f{number}: .skip 4\n.size f{number}, 4\n" for number in range(count))})
    first = model.f0
    for number in range(0, count, 5):
        rank.sample(1, first._replace(offset=first.offset + 4 * number, start=None))
    path, began = rank.run.write(), time.monotonic()
    assert set(folded(path)) == {f"f{number}" for number in range(0, count, 5)}
    assert time.monotonic() - began < 5  # going through them takes over twice that


def test_many_binaries_are_not_opened_over_and_over(rank, tmp_path):
    require_strace()
    model = Binary(tmp_path / "sea", {"sea.c": functions("solve")}, "-Wl,--build-id=none")
    copies = [shutil.copy(model.path, tmp_path / f"copy{number}") for number in range(60)]
    for byte in range(4):
        for copy in copies:
            rank.sample(1, model.solve._replace(binary=copy, offset=model.solve.offset + byte))
    assert len(times(rank.run.write())) == 60
    log = subprocess.run(["strace", "-e", "trace=openat", PAK, "summary", rank.run.path],
                         capture_output=True, text=True, timeout=TIMEOUT).stderr
    # Once to find it, once to read it, and once in libdw's search for a debug file.
    assert 0 < log.count(f'"{copies[0]}"') <= 3
