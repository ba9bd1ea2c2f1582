"""How `pak hang` folds and merges stacks, on generated runs over a real binary."""

import random
import re
import subprocess

import pytest

import synthetic
from pak_tool import hang, hang_text, pak

FUNCTIONS = "main step ocean ice global_sum flux limiter read_input".split()
LINES = 20  # of each function
LIBRARIES = ["/lib/libc.so.6", "/lib/libmpi.so.40", "/lib/libgni.so", "/lib/libhdf5.so.103",
             "/lib/libnetcdf.so.19"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """(the binary, {"function.N": the frame of a call from its Nth line})"""
    directory = tmp_path_factory.mktemp("model")
    (directory / "model.c").write_text("".join(
        f"int {name}(void) {{\n" + "".join(f'__asm__("nop; at_{name}.{line}:");\n'
                                           for line in range(LINES)) + "return 0; }\n"
        for name in FUNCTIONS))
    subprocess.run(["gcc", "-g", "-Wl,--build-id=none", "model.c", "-o", "model"], cwd=directory,
                   check=True)
    symbols = subprocess.check_output(["nm", directory / "model"], text=True)
    return directory / "model", {name: f"0@0x{address}" for address, name in
                                 re.findall(r"^(\w+) t at_(\S+)", symbols, re.MULTILINE)}


class Job:
    """Ranks that have all stood still in one region for a minute."""

    def __init__(self, path, model, components, **options):
        self.binary, self.frames = model
        self.run = synthetic.Run(path, components, **options)
        for rank in self.run.ranks:
            rank.begin("REGION", "step")
            rank.compute(60)
            rank.totals["binary"] = [dict(path=each, build_id="")
                                     for each in (self.binary, *LIBRARIES)]

    def frame(self, word):
        return self.frames.get(word) or next(
            f"{number}@0x100" for number, path in enumerate(LIBRARIES, 1) if word in path)

    def place(self, rank, calls, state="busy", progress=1, **parts):
        """Adds a thread. `calls` is outermost first, and has frames or words for libraries."""
        frames = [self.frame(word) for word in reversed(calls.split())]
        stacks = self.run.ranks[rank].totals.setdefault("stack", [])
        stacks.append({**dict(tid=100 + len(stacks), state=state, time=32.0, looks=6, whole=1,
                              steady=len(frames) - 1, frames="+".join(frames)), **parts})
        self.run.ranks[rank].records["look"] = dict(first=1.0, time=32.0, progress=progress)

    def groups(self):
        return [group["ranks"] for group in hang(self.run.write()).groups]

    def text(self, *options):
        return hang_text(self.run.write(), *options)


@pytest.fixture
def job(tmp_path, model):
    return lambda ranks: Job(tmp_path / "run", model, {"model": ranks})


def test_ten_thousand_ranks_fit_one_screen_with_the_odd_one_on_top(job):
    job, chance = job(10_000), random.Random(1)
    for rank in range(10_000):
        if rank == 7321:
            job.place(rank, "main.0 step.1 ice.2 limiter.3")
        else:  # 400 places, most of them with few ranks
            job.place(rank, f"main.0 step.0 ocean.{int(chance.expovariate(0.5)) % LINES} "
                      f"flux.{int(chance.expovariate(0.5)) % LINES} global_sum.0 libmpi libgni")
    said = hang_text(path := job.run.write())
    assert len(said.splitlines()) <= 24
    assert re.match(r"stalled.*\n  model rank 7321 is busy in limiter \(model.c:137\),\s+called "
                    r"from ice \(model.c:70\)", said), said
    assert re.search(r"\n\nmodel rank 7321 on", said)
    assert sum(len(group["ranks"]) for group in hang(path).groups) == 10_000


def test_the_thinnest_branch_comes_first_and_not_just_the_smallest_group(job):
    job = job(8)
    for rank in range(6):
        job.place(rank, f"main.0 ocean.{rank} flux.0")
    for rank in 6, 7:
        job.place(rank, "main.1 ice.0")
    assert job.groups()[0] == [6, 7]


def test_ranks_in_one_loop_merge_wherever_they_were_caught(job):
    job = job(5)
    job.place(0, "main.0 ocean.3")
    job.place(1, "main.0 ocean.4")
    job.place(2, "main.0 ocean.5 flux.1", steady=1)
    job.place(3, "main.0 ocean.6 limiter.1 libc", steady=1)
    job.place(4, "main.0 ocean.5 flux.1")
    assert job.groups() == [[4], [0, 1, 2, 3]]
    assert "stayed within flux, in 6 looks, the last after 32 s" in job.text()


def test_whether_mpi_spins_or_sleeps_makes_no_difference(job):
    job = job(2)
    job.place(0, "main.0 global_sum.0 libmpi libgni libc", "asleep", call="poll")
    job.place(1, "main.0 global_sum.0 libmpi")
    assert job.groups() == [[0, 1]]
    assert "libgni" not in job.text() and "libgni.so+0x100" in job.text("--all")


def test_ranks_that_poll_within_a_get_stay_one_group_unless_one_is_stuck(job):
    job = job(4)
    for rank in job.run.ranks:
        rank.until(0)
        rank.begin("GET", "sst")
        rank.until(60)
    polling = dict(thread=0, progress=2)
    job.place(0, "main.0 flux.1 libc", "asleep", call="clock_nanosleep", **polling)
    job.place(1, "main.0 flux.2 limiter.0", looks=1, **polling)
    job.place(2, "main.0 flux.3 read_input.0 libc", "asleep", call="openat", **polling)
    job.place(3, "main.0 flux.3", looks=1, **polling)
    assert job.groups() == [[2], [0, 1, 3]]


def test_an_io_library_is_folded_into_the_call_that_the_model_made(job):
    job = job(1)
    job.place(0, "main.0 ocean.1 libnetcdf libhdf5 libhdf5 libmpi")
    assert re.search(r"waits: ocean \(model.c:47\) < main \(model.c:2\)\n +in libnetcdf\n",
                     job.text())


def test_threads_that_are_alike_are_counted_and_the_odd_one_leads(job):
    job = job(1)
    job.place(0, "libc libmpi libc", "asleep", call="epoll_wait")
    for line in range(5):
        job.place(0, f"libc step.0 flux.{line}")
    job.place(0, "libc step.1 limiter.0")
    said = job.text()
    assert "A thread of model rank 0 is busy in limiter" in said
    assert re.search(r"busy:  flux .*\n +5 threads", said) and "epoll_wait" not in said


def test_a_look_from_before_the_last_event_is_ignored(job):
    job = job(1)
    job.place(0, "main.0 ocean.1", progress=0)
    assert "ocean" not in job.text("--all")


def test_hostile_texts_stay_text(job):
    job = job(1)
    job.place(0, "main.0 read_input.0 libc", "asleep", call="x\x1b[2J", file="a\nb\x1b]0;\x07",
              name="\x1b[1m", wchan="\r", fault="\x1b")
    assert not re.search("[\x00-\x09\x0b-\x1f]", job.text() + job.text("--all"))
    assert hang(job.run.path).groups[0]["threads"][0]["file"] == "a\nb\x1b]0;\x07"


@pytest.mark.parametrize("parts", [dict(frames="0@"), dict(frames="0@0x1+"), dict(state="dozing"),
                                   dict(frames="+".join(["0@0x1"] * 129))])
def test_a_damaged_stack_is_named_and_the_rest_is_used(job, parts):
    job = job(2)
    job.place(0, "main.0 ocean.1", **parts)
    job.place(1, "main.0 ice.1")
    result = pak("hang", job.run.write(), status=1)
    assert "open_model_000000.csv" in result.stderr and "is busy in ice" in result.stdout
