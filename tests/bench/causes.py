"""How right the causes of `pak summary` are, on real runs. See doc/performance.md."""

import itertools
import random
import statistics

from apps.support import installed
from bench.cases import goal, new_launcher, parser_for, require, run_cases
from causes import planted
from harness import App
from pak_tool import PAK

STEPS = 300

# The box is half as long again as the atoms reach, so the second of two ranks starts with a
# quarter of them. A wall keeps them there.
LAMMPS_INPUT = """units lj
atom_style atomic
boundary f p p
processors 2 1 1
lattice fcc 0.8442
region box block -0.5 60.5 0 12 0 12
region atoms block 0 40 0 12 0 12
create_box 1 box
create_atoms 1 region atoms
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix move all nve
fix walls all wall/reflect xlo -0.25 xhi 40.25
{balance}
run 1000
"""


def planted_causes(options):
    for (kind, case), ending in itertools.product(planted.cases(STEPS).items(), planted.ENDINGS):
        with new_launcher(options.dir) as launcher:
            error = planted.error_of(case, planted.run_case(launcher, case, STEPS, ending))
        goal(f"{kind}, {ending}: off by {100 * error:+.1f} %, goal 10", abs(error) <= 0.1)


def even_run(launcher, rng):
    """Two ranks that compute on their own cores, or up to eight that sleep."""
    is_busy = rng.random() < 0.5
    words = rng.choice(["", "plain", "steps"])
    ranks = 2 if is_busy else rng.choice([2, 3, 4, 8])
    step = rng.choice([0.003, 0.03, 0.1])
    case = planted.Case(None, [f"{words} busy core={rank}" if is_busy else words
                               for rank in range(ranks)], *[None] * 4,
                        hosts=[f"node{rank // 2}" for rank in range(ranks)])
    ending = rng.choice(planted.ENDINGS[:2] if words == "plain" else planted.ENDINGS)
    return planted.run_case(launcher, case, round(rng.uniform(1.5, 4) / step), ending, step=step,
                            interval=rng.choice([0.1, 0.25, 1]))


def even_runs(options):
    wrong = 0
    for seed in range(options.runs):
        with new_launcher(options.dir) as launcher:
            found = planted.causes_in(even_run(launcher, random.Random(seed)))
        wrong += bool(found)
        for finding in found:
            print(f"  run {seed}: {finding['text']}", flush=True)
    goal(f"{wrong} of {options.runs} even runs have a finding, goal 0", wrong == 0)


def lammps_summary(options, balance):
    with new_launcher(options.dir) as launcher:
        (launcher.cwd / "in.slab").write_text(LAMMPS_INPUT.format(balance=balance))
        launcher.run([App([PAK, "run", "--mode", "flight", "--sample", installed("lmp"), "-in",
                           "in.slab", "-screen", "none"], 2)],
                     env={"OMPI_MCA_hwloc_base_binding_policy": "core"}, timeout=600)
        return planted.summary_of(launcher.cwd / "pak_trace")


def lammps(options):
    predicted, gained = [], []
    for _ in range(options.rounds):
        before = lammps_summary(options, "")
        after = lammps_summary(options, "balance 1.0 shift x 20 1.0")
        found = [each for each in planted.causes_in(before) if each["kind"] == "imbalance"]
        require([each["ranks"] for each in found] == [[0]], f"rank 0 is not named: {found}")
        predicted.append(found[0]["gain"] / before["run_time"])
        gained.append(1 - after["run_time"] / before["run_time"])
        print(f"  {before['run_time']:.2f} s, then {after['run_time']:.2f} s with the findings "
              f"{[each['kind'] for each in planted.causes_in(after)]}: {found[0]['text']}")
    expected, real = statistics.median(predicted), statistics.median(gained)
    goal(f"rebalancing gains {100 * real:.1f} % of the run, and {100 * expected:.1f} % were "
         "predicted; goal within a fifth", abs(real / expected - 1) <= 0.2)


CASES = {"causes-planted": planted_causes, "causes-even": even_runs, "causes-lammps": lammps}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--runs", type=int, default=100, help="how many even runs")
    run_cases(CASES, parser.parse_args())


if __name__ == "__main__":
    main()
