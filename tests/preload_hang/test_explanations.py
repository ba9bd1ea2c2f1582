"""What `pak hang` says beyond the verdict: near misses, call sites and the graph."""

import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import succeeds
from pak_tool import pak

from .jobs import AFTER, Job, killed, program, traced

OTHER_TAG = 42

needs_graphviz = pytest.mark.skipif(not succeeds("dot", "-V"), reason="needs graphviz")


def near_misses(job):
    diagnosis = job.diagnose()
    return [line for text in (diagnosis.reason, *diagnosis.notes) for line in text.split("\n")
            if "near miss" in line.lower()]


@pytest.mark.parametrize("name, scenario, calls, difference", [
    ("deadlocks", "wrong_tag", "Ssend Recv", f"tag {OTHER_TAG}"),
    ("stragglers", "buffered_wrong_tag", "Finalize Recv", f"tag {OTHER_TAG}"),
    ("deadlocks", "wrong_communicator", "Ssend Recv", "communicator"),
])
def test_near_miss(launcher, name, scenario, calls, difference):
    job = killed(launcher, name, scenario, calls)
    (line,) = near_misses(job)
    assert difference in line and "rank 0" in line
    assert " ".join(line.split()) in " ".join(job.text().split())


def test_messages_that_were_received_are_no_near_miss(launcher):
    assert near_misses(killed(launcher, "deadlocks", "reply_forgotten_late", "Recv Recv")) == []


def assert_site(job, source, function):
    lines = Path(__file__).with_name(source).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if f"site: {function}" in line)
    sites = [group["stack"][-1]["mpi"]["site"] for group in job.diagnose().groups]
    assert sites
    for site in sites:
        assert re.search(rf"\b{function}\b.*{re.escape(source)}:{number}\b", site)
        assert site in job.text()


@pytest.mark.parametrize("scenario, calls", [("both_receive", "Recv Recv"),
                                             ("wait_before_send", "Wait Wait")])
def test_call_site(launcher, scenario, calls):
    assert_site(killed(launcher, "deadlocks", scenario, calls), "deadlocks.c", scenario)


@pytest.mark.skipif(not program("exchange").exists(), reason="needs Fortran")
def test_fortran_deadlock(launcher):
    job = Job(launcher, traced("exchange")).hang_in("Recv Recv").kill(signal.SIGKILL)
    assert job.diagnose().outcome == ("deadlock", [0, 1])
    assert_site(job, "exchange.f90", "swap_halo")


def graph(job):
    """As Graphviz has read it."""
    source = pak("hang", "--dot", "--after", AFTER, job.dir, status=1).stdout
    result = subprocess.run(["dot", "-Tjson"], input=source, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, ""), source
    return json.loads(result.stdout)


@needs_graphviz
def test_graph_has_who_waits_for_whom(launcher):
    names = ["atmosphere", "ocean", "ice"]
    job = Job(launcher, *(traced("deadlocks", "queue_behind_cycle", ranks=1,
                                 options=("--component", name)) for name in names))
    drawn = graph(job.hang_in("Recv Recv Recv").kill(signal.SIGKILL))
    nodes = {node["_gvid"]: name for node in drawn["objects"] for name in names
             if name in node["label"]}
    assert {(nodes[edge["tail"]], nodes[edge["head"]]) for edge in drawn["edges"]} == {
        ("atmosphere", "ocean"), ("ocean", "atmosphere"), ("ice", "atmosphere")}


@needs_graphviz
def test_names_stay_text_in_the_graph(launcher):
    name = 'sea" -> x; \\N <b>{é}&amp;\\'
    job = Job(launcher, traced("deadlocks", "both_receive", options=("--component", name)))
    drawn = graph(job.hang_in("Recv Recv").kill(signal.SIGKILL))
    assert any(name in step.get("text", "") for node in drawn["objects"]
               for step in node["_ldraw_"])
