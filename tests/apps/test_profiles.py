"""The sampler's profile of an unmodified application, against perf's of the same run."""

import re
import subprocess

from pak_tool import PAK, samples

from .support import MELT, installed


def shares_by_perf(directory):
    report = subprocess.run(
        ["perf", "report", "--stdio", "--comm", "lmp", "--sort", "symbol", "--percentage",
         "relative"], cwd=directory, check=True, capture_output=True, text=True, timeout=60).stdout
    return {name: float(share)
            for share, name in re.findall(r"^ *([\d.]+)% +\[.\] (\S+)", report, re.MULTILINE)}


def test_the_hottest_functions_of_lammps_have_perfs_shares(launcher):
    (launcher.cwd / "in.melt").write_text(installed(MELT).read_text() + "run 15000\n")
    launcher.run([installed("perf"), "record", "-e", "cpu-clock", "-F", "997", "--",
                  PAK, "run", "--sample", installed("lmp"), "-in", "in.melt"], 1, timeout=120)
    ours = {function["name"]: 100 * function["self_share"]
            for function in samples(launcher.run_dir().path)["components"][0]["functions"]}
    theirs = shares_by_perf(launcher.cwd)
    hottest = dict.fromkeys([*list(theirs)[:5], *list(ours)[:5]])
    assert len(theirs) >= 5
    for name in hottest:
        print(f"{name}: pak {ours.get(name, 0):.1f} %, perf {theirs.get(name, 0):.1f} %")
    assert all(abs(ours.get(name, 0) - theirs.get(name, 0)) <= 3 for name in hottest)
