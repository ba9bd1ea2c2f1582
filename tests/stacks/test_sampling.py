"""What the library's sampler puts into the files."""

import pytest

from harness import tracing, wait_until
from pak_tool import PAK, folded, pak

from .support import build, linked, needs_stacks, open_file, sampling, start

pytestmark = needs_stacks

BURN = """static double used(void)
{ struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec + t.tv_nsec * 1e-9; }
#define BURN(seconds) for (double end = used() + seconds; used() < end;) for (volatile int i = 0; i < 99999; i++)
"""  # noqa: E501
TWO_THREADS = BURN + """APART void *worker(void *unused) { BURN(0.6); return NULL; }
int main(void)
{
    pthread_t thread;
    TRACE();
    BURN(0.2);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    usleep(200000);
}
"""


def time_by_root(file):
    """The seconds below each top node, least first."""
    nodes = file.entries("sample")
    times = {}
    for number, node in nodes.items():
        while nodes[number]["parent"]:
            number = int(nodes[number]["parent"])
        times[number] = times.get(number, 0) + float(node.get("self", 0))
    return sorted(times.values())


def test_each_thread_by_its_cpu_time(launcher, mode):
    launcher.run([linked(launcher, TWO_THREADS)], env=tracing(mode, sample="on", stacks="off"))
    trace = launcher.run_dir().trace(0)
    main, worker = time_by_root(trace)
    assert 0.1 < main < 0.22 and 0.4 < worker < 0.62
    totals = sampling(trace)
    assert totals["hertz"] == "100" and 40 < int(totals["count"]) <= 82
    assert 0.8 <= float(totals["cpu"]) < 1 and float(totals["lost"]) == 0


def test_a_rank_that_records_nothing_keeps_its_samples_up_to_date(launcher):
    job = start(launcher, linked(launcher, "int main(void) { TRACE(); for (;;); }"), sample="on")
    counts = set()

    def has_many_updates():
        if (file := open_file(launcher)) and 0.7 < float(file.comments["unchanged_for"]):
            counts.add(sampling(file)["count"])
        assert not file or float(file.comments["unchanged_for"]) < 5
        return len(counts) >= 8
    wait_until(has_many_updates)
    job.kill()


# Each sample has a path of its own, some 100 frames deep.
ENDLESS_PATHS = BURN + """APART void leaf(void) { for (volatile int i = 0; i < 99999; i++); }
APART void left(int depth), right(int depth);
APART void left(int depth) { depth ? (rand() % 2 ? left : right)(depth - 1) : leaf(); }
APART void right(int depth) { depth ? (rand() % 2 ? left : right)(depth - 1) : leaf(); }
int main(void) { TRACE(); while (used() < 1.3) left(100); }
"""


def test_a_full_tree_keeps_each_functions_own_time(launcher):
    launcher.run([linked(launcher, ENDLESS_PATHS)], env=tracing(sample=250))
    trace = launcher.run_dir().trace(0)
    nodes = trace.entries("sample")
    assert 7168 <= len(nodes) <= 8192 and len(trace.data) < 1 << 20
    by_function = {}
    for node in nodes.values():
        start_of = node.get("start")
        by_function[start_of] = by_function.get(start_of, 0) + float(node.get("self", 0))
    assert max(by_function.values()) > 0.8 * float(sampling(trace)["cpu"])


@pytest.mark.parametrize("value, hertz", [("on", 100), ("1", 100), ("1Hz", 1), (" 250 hz", 250),
                                          ("off", 0), ("0", 0), ("1001", None), ("fast", None)])
def test_the_setting(launcher, value, hertz):
    job = launcher.run([linked(launcher, "int main(void) { TRACE(); }")], env=tracing(sample=value))
    run = launcher.run_dir()
    assert run.metadata()["settings"]["sample"] == (hertz or 0)
    assert ("sampling" in run.trace(0).comments) == bool(hertz)
    assert ["is not valid" in line for line in job.messages] == [True] * (hertz is None)


@pytest.mark.parametrize("option, hertz", [("--sample", "100"), ("--sample=1", "1")])
def test_the_option_of_pak_run(launcher, option, hertz):
    program = build(launcher, "plain.c",
                    "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); MPI_Finalize(); }\n")
    assert launcher.run([PAK, "run", option, program], ranks=1).messages == []
    assert sampling(launcher.run_dir().trace(0))["hertz"] == hertz


@pytest.mark.parametrize("words, complaint", [
    (["--sample=0"], "from 1 to 1000"), (["--sample=1e3"], "from 1 to 1000"),
    (["--sample="], "from 1 to 1000"), (["--sample", "200"], "write --sample=200")])
def test_a_bad_rate_is_refused(words, complaint):
    assert complaint in pak("run", *words, "true", status=2).stderr


# Both callers put `kernel` at one place on the stack, so only a return address tells them apart.
TWO_CALLERS = BURN + """APART void kernel(void) { for (volatile int i = 0; i < 99999; i++); }
APART void inner(void) { kernel(); }
APART void first(void) { while (used() < 0.2) inner(); }
APART void second(void) { while (used() < 0.6) inner(); }
int main(void) { TRACE(); first(); second(); }
"""


def test_a_sample_takes_no_outer_frames_from_the_one_before_that_have_changed(launcher):
    launcher.run([linked(launcher, TWO_CALLERS)], env=tracing(sample=250))
    seconds = folded(launcher.run_dir().path)
    assert 0.1 < seconds["main;first;inner;kernel"] < 0.22
    assert 0.3 < seconds["main;second;inner;kernel"] < 0.42
