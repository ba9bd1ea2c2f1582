"""Models that never mention pak, coupled by the real OASIS3-MCT."""

import json
import re

import pytest

import harness
from pak_tool import hang, samples
from preload.support import build, pak_run

from . import builds
from .support import (Entry, Model, apps, arrows_of, assert_waiting_is_the_models_own, events, hung,
                      printed, reason_of, steps_of, summary_of, write_namcouple)

NONE, REDUCTION, COUPLING, FOR_RESTART, OUT_OF_BOUND = 0, 1, 2, 5, 8

ATMOSPHERE = Model("atmos", 900, 8, "put:AFLUX get:ASST")
OCEAN = Model("ocean", 1800, 4, "get:OFLUX put:OSST")
ENTRIES = [Entry("AFLUX", "OFLUX", 3600), Entry("OSST", "ASST", 3600)]

INIT_COMP = "__mod_oasis_method_MOD_oasis_init_comp"

each_linkage = pytest.mark.parametrize("linkage", ["shared", "relinked"])


def run(launcher, models, entries, linkage="shared", is_traced=True, **options):
    write_namcouple(launcher.cwd, models, entries)
    return launcher.run(apps(builds.oasis(linkage), models, is_traced), **options)


def run_to_hang(launcher, models, entries, places, linkage="shared"):
    write_namcouple(launcher.cwd, models, entries)
    return hung(launcher, apps(builds.oasis(linkage), models), places)


def transfers(launcher):
    return {(field["name"], field["put_idx"]): (field["transfers"], field["partners"])
            for field in summary_of(launcher)["fields"]}


@each_linkage
def test_pair_has_events_for_its_calls_and_the_same_results(launcher, linkage):
    models = [ATMOSPHERE._replace(ranks=2), OCEAN]
    job = run(launcher, models, ENTRIES, linkage)
    assert job.messages == []
    files = launcher.run_dir()
    assert files.files("*_*_0*.csv") == [
        "trace_atmos_000000.csv", "trace_atmos_000001.csv", "trace_ocean_000002.csv"]
    trace = files.trace(1)
    assert (trace.header["component_rank"], trace.header["component_size"]) == ("1", "2")
    assert [(row.type, row.name) for row in events(trace, "DEF_COMP", "ENDDEF", "FINALIZE")] == [
        ("DEF_COMP", "oasis_init_comp"), ("ENDDEF", "oasis_enddef"),
        ("FINALIZE", "oasis_terminate")]
    assert steps_of(trace, "AFLUX") == steps_of(trace, "ASST") == [
        (f"{time} s", NONE if time % 3600 else COUPLING) for time in range(0, 7200, 900)]
    assert {row.grid for row in events(trace, "PUT")} == {"from"}
    assert {row.depth for row in events(trace, "MPI") if row.role == "irecv"} == {1}
    assert transfers(launcher) == {
        ("AFLUX", None): (4, ["ocean"]), ("ASST", None): (4, ["ocean"]),
        ("OFLUX", None): (2, ["atmos"]), ("OSST", None): (2, ["atmos"])}
    assert hang(launcher.cwd / "pak_trace").verdict == "finished"

    untraced = run(launcher, models, ENTRIES, "static", is_traced=False)
    assert len(printed(job, "result")) == 3
    assert printed(job, "result") == printed(untraced, "result")


@pytest.mark.parametrize("form", ["r14", "r24", "r28", "bundle"])
def test_each_form_of_put_and_get(launcher, form):
    if form == "bundle" and not builds.OASIS:
        pytest.skip("needs configure's --with-oasis, of version 4 or later")
    models = [ATMOSPHERE._replace(actions=f"put:AFLUX:{form}"),
              OCEAN._replace(actions=f"get:OFLUX:{form}")]
    job = run(launcher, models, ENTRIES[:1])
    assert transfers(launcher) == {("AFLUX", None): (2, ["ocean"]), ("OFLUX", None): (2, ["atmos"])}
    untraced = run(launcher, models, ENTRIES[:1], is_traced=False)
    assert printed(job, "result") == printed(untraced, "result")


def test_lag_has_a_put_from_the_restart_file_and_none_into_it(launcher):
    run(launcher, [ATMOSPHERE, OCEAN], [ENTRIES[0]._replace(lag=900), ENTRIES[1]])
    moved = [step for step in steps_of(launcher.run_dir().trace(0), "AFLUX") if step[1] != NONE]
    assert moved == [("-900 s", FOR_RESTART), ("2700 s", COUPLING), ("6300 s", OUT_OF_BOUND)]
    assert transfers(launcher)["AFLUX", None] == (2, ["ocean"])
    assert transfers(launcher)["OFLUX", None] == (2, ["atmos"])


def test_negative_lag_has_no_restart(launcher):
    run(launcher, [ATMOSPHERE._replace(actions="put:AFLUX"), OCEAN._replace(actions="get:OFLUX")],
        [ENTRIES[0]._replace(lag=-900)])
    moved = [step for step in steps_of(launcher.run_dir().trace(0), "AFLUX") if step[1] != NONE]
    assert moved == [("900 s", COUPLING), ("4500 s", COUPLING)]
    assert arrows_of(launcher) == [(0, 1)] * 2


def test_calls_that_move_no_data_are_no_transfers_and_no_waiting(launcher):
    models = [ATMOSPHERE._replace(actions="put:AFLUX put:ALOG put:UNLISTED"),
              OCEAN._replace(actions="get:OFLUX")]
    run(launcher, models, [ENTRIES[0]._replace(transform="AVERAGE"),
                           Entry("ALOG", "ALOG", 900, status="OUTPUT")])
    trace = launcher.run_dir().trace(0)
    assert [action for _, action in steps_of(trace, "AFLUX")] == 2 * [COUPLING, *3 * [REDUCTION]]
    assert [action for _, action in steps_of(trace, "ALOG")] == 8 * [NONE]
    assert transfers(launcher)["ALOG", None] == (0, [])
    assert [wait["components"] for wait in summary_of(launcher)["components"][0]["waits_for"]] == [
        ["ocean"]]


def test_put_that_is_also_written_to_a_file_is_a_transfer(launcher):
    run(launcher, [ATMOSPHERE._replace(actions="put:AFLUX"), OCEAN._replace(actions="get:OFLUX")],
        [ENTRIES[0]._replace(status="EXPOUT"), Entry("AFLUX", "AFLUX", 900, status="OUTPUT")])
    assert transfers(launcher) == {("AFLUX", None): (2, ["ocean"]), ("OFLUX", None): (2, ["atmos"])}


def test_rank_that_is_not_coupled_has_no_fields(launcher):
    if not builds.OASIS:
        pytest.skip("needs configure's --with-oasis, of version 4 or later")
    source = launcher.cwd / "uncoupled.f90"
    text = (builds.SOURCES / "oasis_model.f90").read_text()
    for call, more in [("trim(name), status", ", coupled=name /= 'server')\nactions%id = (1"),
                       ("oasis_terminate(status", ")\nif (name == 'server') call MPI_Finalize(i")]:
        text = text.replace(call, call + more)
    source.write_text(text)
    models = [ATMOSPHERE, OCEAN, ATMOSPHERE._replace(name="server")]
    write_namcouple(launcher.cwd, models, ENTRIES)
    launcher.run(apps(builds.oasis("shared", source), models))
    assert events(launcher.run_dir().trace(2), "PUT", "GET") == []
    assert transfers(launcher)["OSST", None] == (2, ["atmos"])


def test_fields_of_one_entry_are_each_a_transfer(launcher):
    models = [ATMOSPHERE._replace(actions="put:AU put:AV"), OCEAN._replace(actions="get:OU get:OV")]
    run(launcher, models, [Entry("AU:AV", "OU:OV", 3600, lag=900)])
    assert {count for count, _ in transfers(launcher).values()} == {2}
    assert {(each["source_field"], each["target_field"])
            for each in launcher.run_dir().trace(1).entries("coupling").values()} == {
                ("AU", "OU"), ("AV", "OV")}


def test_put_is_counted_for_each_target_at_its_own_pace(launcher):
    models = [ATMOSPHERE._replace(actions="put:AFLUX"), OCEAN._replace(actions="get:OFLUX"),
              Model("icemod", 900, 8, "get:IFLUX")]
    run(launcher, models, [ENTRIES[0], Entry("AFLUX", "IFLUX", 1800)])
    assert transfers(launcher) == {
        ("AFLUX", 0): (2, ["ocean"]), ("AFLUX", 1): (4, ["icemod"]),
        ("OFLUX", None): (2, ["atmos"]), ("IFLUX", None): (4, ["atmos"])}
    assert arrows_of(launcher) == 2 * [(0, 1)] + 4 * [(0, 2)]


@each_linkage
def test_waiting_is_what_the_model_has_timed(launcher, linkage):
    job = run(launcher, [ATMOSPHERE._replace(actions="work:0.1 put:AFLUX get:ASST"), OCEAN],
              ENTRIES, linkage)
    assert_waiting_is_the_models_own(launcher, job, "ocean", "atmos")


def test_component_option_goes_before_the_couplers_name(launcher):
    run(launcher, [ATMOSPHERE._replace(options=["--component", "air"]), OCEAN], ENTRIES)
    assert launcher.run_dir().trace(0).header["component"] == "air"
    assert transfers(launcher)["OFLUX", None] == (2, ["air"])


def test_stride_counts_within_each_component(launcher):
    run(launcher, [ATMOSPHERE._replace(ranks=3), OCEAN], ENTRIES, env=harness.settings(stride=2))
    assert sorted(launcher.run_dir().traces()) == [0, 2, 3]
    assert [each["ranks"] for each in summary_of(launcher)["components"]] == [3, 1]


def test_relinked_model_needs_no_pak_run(launcher):
    run(launcher, [ATMOSPHERE, OCEAN], ENTRIES, "relinked", is_traced=False)
    assert not (launcher.cwd / "pak_trace").exists()
    run(launcher, [ATMOSPHERE, OCEAN], ENTRIES, "relinked", is_traced=False, env=harness.tracing())
    assert transfers(launcher)["OFLUX", None] == (2, ["atmos"])


def test_static_coupler_is_pointed_out_once_and_its_waiting_still_found(launcher):
    models = [ATMOSPHERE._replace(ranks=2, actions="work:0.2 put:AFLUX get:ASST",
                                  options=["--component", "atmos"]),
              OCEAN._replace(options=["--component", "ocean"])]
    job = run(launcher, models, ENTRIES, "static")
    (message,) = job.messages
    assert "oasis_model" in message and "pkg-config --libs pak_oasis" in message
    assert transfers(launcher) == {}
    (wait,) = summary_of(launcher)["components"][1]["waits_for"]
    (own,) = (float(time) for name, _, time in printed(job, "exchanging") if name == "ocean")
    assert wait["components"] == ["atmos"] and wait["seconds"] > 0.95 * own


def test_linking_libpak_mpi_leaves_a_static_coupler_in_place(launcher):
    job = run(launcher, [ATMOSPHERE, OCEAN], ENTRIES, "with_libpak_mpi", is_traced=False,
              env=harness.tracing())
    assert (job.messages, len(printed(job, "result"))) == ([], 2)
    assert "MPI_Waitall" in launcher.run_dir().trace(0).names


def run_with_other_oasis(launcher, symbol, more=""):
    """Runs a model that only calls `symbol`, which a shared library of that source has."""
    (launcher.cwd / "other.c").write_text(
        f"#include <mpi.h>\nvoid {symbol}(int *id) {{ MPI_Init(0, 0); *id = 7; }}\n{more}\n")
    (launcher.cwd / "model.c").write_text(
        f"#include <mpi.h>\nvoid {symbol}(int *, char *, int *, long);\n"
        f'int main(void) {{ int id; {symbol}(&id, "sea", 0, 3);\n'
        "return MPI_Finalize() + id - 7; }\n")
    build(*harness.MPICC, "-shared", "-fPIC", launcher.cwd / "other.c", "-o", launcher.cwd / "o.so")
    build(*harness.MPICC, *builds.sanitizer_flags(), launcher.cwd / "model.c",
          launcher.cwd / "o.so", "-o", launcher.cwd / "model")
    (message,) = launcher.run(pak_run("./model"), ranks=2).messages
    assert launcher.run_dir().trace(1).header["component"] == "model"
    return message


def test_version_that_lacks_a_symbol_passes_through_with_one_line(launcher):
    assert "it has no __mod_oasis_namcouple" in run_with_other_oasis(launcher, INIT_COMP)
    assert launcher.run_dir().trace(1).names == ["MPI_Init", "MPI_Finalize"]


def test_version_with_other_arrays_passes_through_with_one_line(launcher):
    table = (harness.SOURCE_DIR / "src" / "intercept" / "oasis" / "symbols.def").read_text()
    variables = "".join(f"long {name}[8] = {{1}};" for name in re.findall(r"USE\((\w+),", table))
    assert "another layout" in run_with_other_oasis(launcher, INIT_COMP, variables)


def test_oasis_of_another_compiler_is_pointed_out_once(launcher):
    assert "gfortran" in run_with_other_oasis(launcher, "mod_oasis_method_mp_oasis_init_comp_")


def test_samples_in_the_coupler_are_not_paks_overhead(launcher):
    models = [Model("atmos", 1, 200000, "put:AFLUX", options=["--sample=1000"]),
              Model("ocean", 200000, 1, "get:OFLUX")]
    run(launcher, models, [Entry("AFLUX", "OFLUX", 200000)], env=harness.settings(max_bytes="1M"))
    assert "mod_oasis_advance::oasis_advance_run" in json.dumps(samples(launcher.cwd / "pak_trace"))


@each_linkage
def test_deadlock_is_told_in_the_couplers_words(launcher, linkage):
    models = [ATMOSPHERE._replace(actions="get:ASST put:AFLUX", ranks=2), OCEAN]
    job = run_to_hang(launcher, models, ENTRIES, "ASST ASST OFLUX", linkage)
    assert job.diagnose().outcome == ("deadlock", [0, 1, 2])
    reason = re.sub(r"\.f90:\d+", "", reason_of(job))
    assert ("atmos ranks 0-1 wait in GET `ASST` for 0 s at exchange (oasis_model); ocean rank 2 "
            "has never put it (as `OSST`) and has reached 0 s (period 3600 s, lag 0 s).") in reason
    assert "ocean rank 2 waits in GET `OFLUX`" in reason and "(as `AFLUX`)" in reason
    assert not re.search("MPI_|tag|communicator", reason)


def test_wrong_lag_is_evident(launcher):
    job = run_to_hang(launcher, [ATMOSPHERE, OCEAN], [ENTRIES[0]._replace(lag=-900), ENTRIES[1]],
                      "ASST OFLUX")
    assert job.diagnose().outcome == ("deadlock", [0, 1])
    assert ("atmos rank 0 has never put it (as `AFLUX`) and has reached 0 s "
            "(period 3600 s, lag -900 s, so the put is due at 900 s)") in reason_of(job)


def test_get_waits_for_all_fields_of_its_entry(launcher):
    models = [Model("atmos", 3600, 2, "put:AU get:ASST put:AV"),
              Model("ocean", 3600, 2, "get:OU get:OV put:OSST")]
    job = run_to_hang(launcher, models, [Entry("AU:AV", "OU:OV", 3600), ENTRIES[1]], "ASST OU")
    assert job.diagnose().outcome == ("deadlock", [0, 1])
    assert "atmos rank 0 has never put `AV`, which goes with it," in reason_of(job)


def test_component_that_stands_still_is_named_with_its_model_time(launcher):
    job = run_to_hang(launcher, [ATMOSPHERE._replace(actions="stop:3 put:AFLUX get:ASST"), OCEAN],
                      ENTRIES, "- OFLUX")
    assert job.diagnose().outcome == ("blocked", [0])
    assert "last put it, as `AFLUX`, for 0 s and has reached 1800 s" in reason_of(job)


def test_component_that_ends_early_is_in_oasis_terminate(launcher):
    job = run_to_hang(launcher, [ATMOSPHERE._replace(steps=4), OCEAN], ENTRIES,
                      "oasis_terminate OFLUX")
    assert job.diagnose().culprits[0] == 0
    assert "oasis_terminate" in reason_of(job) and "has reached 2700 s" in reason_of(job)
