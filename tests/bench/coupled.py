"""Real couplers under `pak run`: a put's cost, the waiting, and the advice on the split. See
doc/performance.md."""

import pytest

import harness
from bench.cases import goal, new_launcher, parser_for, require, run_cases
from couplers import builds
from couplers.support import Entry, Model, apps, printed, summary_of, write_namcouple
from preload.support import LIBRARY, build, pak_run

SOURCES = harness.SOURCE_DIR / "tests" / "bench"
PERIOD, STEPS = 3600, 10


def cost_flags():
    """To link put_cost.c."""
    target = builds.new_directory() / "put_cost.o"
    build(*harness.MPICC, "-O2", "-D_GNU_SOURCE", f"-I{harness.SOURCE_DIR}/include", "-c",
          SOURCES / "put_cost.c", "-o", target)
    return target, "-O2", f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}", "-lpak", "-ldl"


def put_cost(launcher, command, receiver):
    sender = harness.App(pak_run(*command, options=["--mode", "at_finalize"]))
    job = launcher.run([sender, receiver])
    ((calls, put, added, event, ratio),) = printed(job, "cost")
    counts = {field["name"]: (field["calls"], field["transfers"])
              for field in summary_of(launcher)["fields"]}
    require((counts["AFLUX"], counts["event"]) == ((int(calls) + 1, 1), (int(calls), 0)),
            f"pak did not count each call once: {counts}")
    print(f"  a put takes {float(put):.0f} ns, and pak adds {float(added):.0f} ns; "
          f"an event takes {float(event):.0f} ns")
    goal(f"{float(ratio):.2f} events, goal under 3", float(ratio) < 3)


def oasis_put(options):
    models = [Model("atmos", 1, 1, ""), Model("ocean", 10**6, 1, "get:OFLUX")]
    with new_launcher(options.dir) as launcher:
        write_namcouple(launcher.cwd, models, [Entry("AFLUX", "OFLUX", 10**6)])
        put_cost(launcher, builds.oasis("shared", SOURCES / "oasis_puts.f90", cost_flags()),
                 *apps(builds.oasis("shared"), models[1:]))


def yac_put(which):
    def case(options):
        step, period = 300, 300 * 500000
        ocean = Model("ocean", period, 1,
                      f"get:OFLUX couple:atmos:AFLUX:ocean:OFLUX:{period}:0:0:0")
        with new_launcher(options.dir) as launcher:
            command = builds.yac(which, "relinked", SOURCES / "yac_puts.c", cost_flags())
            (receiver,) = apps(builds.yac(which, "shared"), [ocean])
            put_cost(launcher, [*command, step, period], receiver)
    return case


def run_pair(options, coupler, linkage, atmosphere_ranks):
    """On 4 + 4 ranks, the atmosphere's step takes 0.6 s and the ocean's 0.2 s."""
    models = [Model("atmos", PERIOD, STEPS, "work:2.4 put:AFLUX get:ASST", atmosphere_ranks),
              Model("ocean", PERIOD, STEPS, "work:0.8 put:OSST get:OFLUX", 8 - atmosphere_ranks)]
    if linkage == "static":
        models = [model._replace(options=["--component", model.name]) for model in models]
    with new_launcher(options.dir) as launcher:
        if coupler == "oasis":
            write_namcouple(launcher.cwd, models,
                            [Entry("AFLUX", "OFLUX", PERIOD), Entry("OSST", "ASST", PERIOD)])
            command = builds.oasis(linkage)
        else:
            models[0] = models[0]._replace(actions=(
                f"{models[0].actions} couple:atmos:AFLUX:ocean:OFLUX:{PERIOD}:0:0:0 "
                f"couple:ocean:OSST:atmos:ASST:{PERIOD}:0:0:0"))
            command = builds.yac("real", linkage)
        launcher.run(apps(command, models))
        return summary_of(launcher)


def balance(coupler, linkage):
    def case(options):
        before = run_pair(options, coupler, linkage, 4)
        waiting, planted = before["components"][1]["waiting"]["mean"], STEPS * 0.4
        goal(f"the ocean waits {waiting:.3f} s for a planted {planted:.3f} s, goal within 5 %",
             abs(waiting / planted - 1) <= 0.05)
        advised = before["split"]["components"][0]["advised_ranks"]
        expected = before["split"]["expected_run_time"]
        found = run_pair(options, coupler, linkage, advised)["run_time"]
        goal(f"4 + 4 ranks take {before['run_time']:.2f} s, and the advised {advised} + "
             f"{8 - advised} take {found:.2f} s for an expected {expected:.2f} s, goal within 10 %",
             advised != 4 and abs(found / expected - 1) <= 0.1)
    return case


def unless_absent(case):
    def attempt(options):
        try:
            case(options)
        except pytest.skip.Exception as reason:
            print(f"  left out: {reason}")
    return attempt


CASES = {"oasis-put": oasis_put, "yac-put": yac_put("real"),
         "yac-put-stand-in": yac_put("stand_in"),
         **{f"{coupler}-balance-{linkage}": balance(coupler, linkage)
            for coupler in ("oasis", "yac") for linkage in ("shared", "relinked", "static")}}

if __name__ == "__main__":
    run_cases({name: unless_absent(case) for name, case in CASES.items()},
              parser_for(__doc__).parse_args())
