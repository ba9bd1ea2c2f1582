"""Models that never mention pak, coupled by our stand-in for YAC and, with --with-yac, by YAC."""

import datetime

import pytest

import harness
from pak_tool import hang
from preload.support import LIBRARY, build

from . import builds
from .support import (Model, apps, arrows_of, assert_waiting_is_the_models_own, events, hung,
                      printed, reason_of, steps_of, summary_of)

NONE, REDUCTION, COUPLING = 0, 1, 2

FLUX = "couple:atmos:flux_out:ocean:flux_in:3600:0:0:1"
SST = "couple:ocean:sst_out:atmos:sst_in:3600:0:0:0"
ATMOSPHERE = Model("atmos", 900, 8, "put:flux_out get:sst_in")
OCEAN = Model("ocean", 1800, 4, "get:flux_in put:sst_out")

each_linkage = pytest.mark.parametrize("linkage", ["shared", "relinked"])


@pytest.fixture(params=["stand_in", *(["real"] if builds.YAC else [])])
def which(request):
    return request.param


def coupled(models, *couplings):
    """The stand-in needs each model to define each coupling."""
    return [model._replace(actions=" ".join([model.actions, *couplings])) for model in models]


PAIR = coupled([ATMOSPHERE, OCEAN], FLUX, SST)


def run(launcher, which, models, linkage="shared", is_traced=True, **options):
    return launcher.run(apps(builds.yac(which, linkage), models, is_traced), **options)


def date(seconds):
    moment = datetime.datetime(2000, 1, 1) + datetime.timedelta(seconds=seconds)
    return moment.isoformat(timespec="milliseconds")


def transfers(launcher):
    return {(each["name"], each["type"], each["put_idx"]): (each["transfers"], each["partners"])
            for each in summary_of(launcher)["fields"]}


@each_linkage
def test_pair_has_events_for_its_calls_and_the_same_results(launcher, which, linkage):
    models = [model._replace(ranks=2) for model in PAIR]
    job = run(launcher, which, models, linkage)
    assert job.messages == []
    trace = launcher.run_dir().trace(1)
    assert [trace.header[f"component{part}"] for part in ("", "_rank", "_size")] == [
        "atmos", "1", "2"]
    assert [(row.type, row.name) for row in events(trace, "INIT", "DEF_COMP", "ENDDEF", "FINALIZE")
            ] == [("INIT", "yac_cinit"), ("DEF_COMP", "yac_cdef_comp"), ("ENDDEF", "yac_cenddef"),
                  ("FINALIZE", "yac_cfinalize")]
    assert steps_of(trace, "flux_out") == [
        (date(time), REDUCTION if time % 3600 else COUPLING) for time in range(0, 7200, 900)]
    assert {(row.grid, row.depth) for row in events(trace, "PUT", "GET")} == {("atmos", 0)}
    assert transfers(launcher) == {
        ("flux_out", "PUT", None): (4, ["ocean"]), ("sst_in", "GET", None): (4, ["ocean"]),
        ("flux_in", "GET", None): (4, ["atmos"]), ("sst_out", "PUT", None): (4, ["atmos"])}
    assert hang(launcher.cwd / "pak_trace").verdict == "finished"

    untraced = run(launcher, which, models, "static", is_traced=False)
    assert len(printed(job, "result")) == 4
    assert printed(job, "result") == printed(untraced, "result")


@pytest.mark.parametrize("step, lag", [(7, 0), (5400, 2), (86400, 1)])
def test_dates_between_transfers_are_those_of_yacs_clock(launcher, which, step, lag):
    models = [Model("atmos", step, 40, "put:flux_out"), Model("ocean", step, 40, "get:flux_in")]
    run(launcher, which, coupled(models, f"couple:atmos:flux_out:ocean:flux_in:{20 * step}:"
                                         f"{lag}:{lag}:0"))
    assert steps_of(launcher.run_dir().trace(0), "flux_out") == [
        (date(count * step), NONE if count % 20 else COUPLING) for count in range(lag, lag + 40)]


def test_exchange_async_get_and_a_field_without_a_coupling(launcher, which):
    models = [ATMOSPHERE._replace(actions="exchange:flux_out:idle exchange:unused:sst_in"),
              OCEAN._replace(actions="aget:flux_in wait put:sst_out")]
    job = run(launcher, which, coupled(models, FLUX, SST))
    assert transfers(launcher) == {
        ("flux_out", "PUT", None): (2, ["ocean"]), ("sst_in", "GET", None): (2, ["ocean"]),
        ("flux_in", "AGET", None): (2, ["atmos"]), ("flux_in", "WAIT", None): (2, ["atmos"]),
        ("sst_out", "PUT", None): (2, ["atmos"])}
    assert arrows_of(launcher) == 2 * [(0, 1)] + 2 * [(1, 0)]
    untraced = run(launcher, which, coupled(models, FLUX, SST), is_traced=False)
    assert printed(job, "result") == printed(untraced, "result")


def test_update_is_a_step_of_its_field(launcher, which):
    models = [Model("atmos", 900, 3, "update:flux_out"), Model("ocean", 900, 3, "update:flux_in")]
    run(launcher, which, coupled(models, "couple:atmos:flux_out:ocean:flux_in:3600:1:1:0"))
    assert [(row.datetime, row.action) for row in events(launcher.run_dir().trace(0), "UPDATE")
            ] == [(date(time), NONE) for time in (900, 1800, 2700)]


def test_put_is_counted_for_each_target_at_its_own_pace(launcher, which):
    models = [ATMOSPHERE._replace(actions="put:flux_out"), OCEAN._replace(actions="get:flux_in"),
              Model("ice", 900, 8, "get:flux_out")]
    run(launcher, which, coupled(models, FLUX, "couple:atmos:flux_out:ice:flux_out:1800:0:0:0"))
    assert sorted(value for (_, type, _), value in transfers(launcher).items() if type == "PUT"
                  ) == [(2, ["ocean"]), (4, ["ice"])]


def test_target_with_a_period_in_months(launcher, which):
    models = [Model(name, 43200, 250, action) for name, action in [
        ("atmos", "put:flux"), ("ocean", "get:flux"), ("output", "get:flux")]]
    run(launcher, which, coupled(models, "couple:atmos:flux:ocean:flux:86400:0:0:0",
                                 "couple:atmos:flux:output:flux:P02M:0:0:0"))
    assert sorted(value for (_, type, _), value in transfers(launcher).items() if type == "PUT"
                  ) == [(3, ["output"]), (125, ["ocean"])]


@each_linkage
def test_emitting_the_configuration_connects_each_field_once(launcher, which, linkage):
    run(launcher, which, PAIR, linkage, env={"EMIT": "1"})
    assert transfers(launcher)["flux_out", "PUT", None] == (2, ["ocean"])


def test_waiting_is_what_the_model_has_timed(launcher, which):
    job = run(launcher, which, [PAIR[0]._replace(actions=f"work:0.1 {PAIR[0].actions}"), PAIR[1]])
    assert_waiting_is_the_models_own(launcher, job, "ocean", "atmos")


def test_component_option_goes_before_the_couplers_name(launcher, which):
    run(launcher, which, [model._replace(options=["--component", model.name.upper()])
                          for model in PAIR])
    assert transfers(launcher)["flux_in", "GET", None] == (2, ["ATMOS"])


def test_static_coupler_is_pointed_out_once(launcher, which):
    models = [model._replace(ranks=2) for model in PAIR]
    (message,) = run(launcher, which, models, "static").messages
    assert "pkg-config --libs pak_yac" in message


@each_linkage
def test_deadlock_is_told_in_the_couplers_words(launcher, which, linkage):
    """With its lag, the atmosphere's first put is for 01:00, and comes after its get."""
    models = coupled([ATMOSPHERE, OCEAN], FLUX.replace(":0:0:", ":1:0:"), SST)
    job = hung(launcher, apps(builds.yac(which, linkage), models), "sst_in flux_in")
    assert job.diagnose().outcome == ("deadlock", [0, 1])
    reason = reason_of(job)
    assert f"ocean rank 1 waits in GET `flux_in` for {date(0)} at " in reason
    assert (f"atmos rank 0 has never put it (as `flux_out`) and has reached {date(900)} (period PT"
            in reason)
    assert "source lag 1, target lag 0)" in reason and "(as `sst_out`)" in reason
    assert "MPI_" not in reason


@pytest.mark.parametrize("source, linkage", [("yac_model.f90", "relinked"),
                                             ("yac_model.f90", "shared"),
                                             ("yac_model.py", "static")])
def test_other_interfaces(launcher, source, linkage):
    commands = [builds.yac("real", linkage, builds.SOURCES / source),
                builds.yac("real", "shared")]
    job = launcher.run(apps(commands, PAIR))
    assert job.messages == []
    assert transfers(launcher)["sst_in", "GET", None] == (2, ["ocean"])
    assert transfers(launcher)["flux_out", "PUT", None] == (2, ["ocean"])
    assert printed(job, "result") == printed(launcher.run(apps(commands, PAIR, False)), "result")

    (launcher.cwd / "pak_trace").rename(launcher.cwd / "healthy")
    job = hung(launcher, apps(commands, [PAIR[0]._replace(actions="get"), PAIR[1]]),
               "sst_in flux_in")
    assert job.diagnose().outcome == ("deadlock", [0, 1])
    assert "(as `flux_out`)" in reason_of(job) and "(as `sst_out`)" in reason_of(job)


def test_models_own_events_and_name_are_not_doubled(launcher):
    (launcher.cwd / "own.c").write_text("""#include <pak.h>
        void yac_cput_(int, int, double *, int *, int *);
        void own_put(int id, int levels, double *values, int *info, int *error) {
            static struct pak *pak;
            pak = pak ? pak : pak_new(MPI_COMM_SELF, 0);
            pak_set_component(pak, "air", 0, 1);
            int put = pak_trace_start_ex(pak, "flux_out", 0, 0, PAK_EVENT_TYPE_PUT, -1, 0, -1, 1);
            yac_cput_(id, levels, values, info, error);
            pak_trace_stop_as(pak, put, *info);
        }""")
    build(*harness.MPICC, f"-I{harness.SOURCE_DIR}/include", "-c", launcher.cwd / "own.c", "-o",
          launcher.cwd / "own.o")
    own = builds.yac("stand_in", "shared", more_flags=(
        "-Dyac_cput_=own_put", launcher.cwd / "own.o", f"-L{LIBRARY.parent}",
        f"-Wl,-rpath,{LIBRARY.parent}", "-lpak"))
    launcher.run(apps([own, builds.yac("stand_in", "shared")], PAIR))
    assert transfers(launcher)["flux_out", "PUT", None] == (2, ["ocean"])
    assert transfers(launcher)["flux_in", "GET", None] == (2, ["air"])


def test_python_module_that_calls_yac_directly_is_pointed_out_once(launcher):
    module = launcher.cwd / "yac" / "_yac.so"
    module.parent.mkdir()
    build(*harness.MPICC, "-shared", "-fPIC", "-Wl,-Bsymbolic-functions", "-Dmain=run",
          builds.SOURCES / "yac_model.c", *builds.STAND_IN, "-o", module)
    (launcher.cwd / "main.c").write_text(
        "int run(int, char **);\nint main(int c, char **v) { return run(c, v); }\n")
    build("cc", *builds.sanitizer_flags(), launcher.cwd / "main.c", module,
          "-o", launcher.cwd / "main")
    (message,) = launcher.run(apps(["./main"], PAIR)).messages
    assert "Python" in message and "pkg-config --libs pak_yac" in message


@each_linkage
def test_unknown_version_passes_through_with_one_line(launcher, linkage):
    which = "stand_in"
    job = run(launcher, which, PAIR, linkage, env={"STAND_IN_VERSION": "v4.0.0"})
    (message,) = job.messages
    assert "v4.0.0" in message
    assert {row.type for row in launcher.run_dir().trace(0).rows} == {"MPI"}
    assert printed(job, "result") == printed(run(launcher, which, PAIR, is_traced=False), "result")
