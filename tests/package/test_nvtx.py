"""YAC_PAK_FORWARD=nvtx, as a profiler's receiver sees it."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

import harness

from .installation import COMPILERS, STRICT, output_of

HERE = Path(__file__).parent
each_tracing = pytest.mark.parametrize(
    "tracing", [{}, harness.tracing(), harness.tracing("instant")], ids=["off", "on", "instant"])


@pytest.fixture(scope="module")
def built(installed, tmp_path_factory):
    directory = tmp_path_factory.mktemp("nvtx")
    output_of("cc", *STRICT, "-shared", "-fPIC", HERE / "nvtx_receiver.c",
              "-o", directory / "receiver.so")
    output_of(*COMPILERS["C"], HERE / "forwarded.c", *installed.flags(), "-pthread",
              "-o", directory / "forwarded")
    return directory


@pytest.fixture
def forward(built, launcher):
    def forward(command, env, **keywords):
        job = launcher.run(command, **keywords, env={
            "YAC_PAK_FORWARD": "nvtx", "NVTX_INJECTION64_PATH": str(built / "receiver.so"), **env})
        if "built without NVTX" in job.stderr:
            assert len(job.messages) == 1 and "nvtx 1" not in job.stdout
            pytest.skip("needs --with-nvtx")
        return job
    return forward


@pytest.fixture
def play(built, forward):
    return lambda words, env: forward([built / "forwarded", *words], env)


def ranges(job, thread=1):
    """Such as "a(b())"."""
    assert "failed" not in job.stdout and job.messages == []
    return "".join(f"{title}(" if verb == "push" else ")" for verb, title in
                   re.findall(rf"^nvtx {thread} (push|pop) (.*)", job.stdout, re.MULTILINE))


@each_tracing
@pytest.mark.parametrize("words, expected", [
    ("+step psst s0 gflux rinner s2 s1 -step", "step(PUT sst()GET flux(inner()))"),
    ("+a +a -a -a +a -a", "a(a())a()"),
    ("+a +b -a -b", "a(b())b()"),
    ("pa gb +c s0 -c s1", "PUT a(GET b(c()))GET b(c())"),
    ("istart s0 ffine s1", "INIT start()"),
    ("+left pleft", "left(PUT left())"),
    (f"+{'é' * 999} -{'é' * 999} +%s -%s", f"{'é' * 999}()%s()")],
    ids=["nested", "recursive", "crossed", "mixed", "levels", "left_open", "names"])
def test_ranges(play, tracing, words, expected):
    assert ranges(play(words.split(), tracing)) == expected


@each_tracing
def test_each_thread_has_its_own_ranges(play, tracing):
    job = play("+main t +work psst s0 -work".split(), tracing)
    assert (ranges(job, 1), ranges(job, 2)) == ("main(work(PUT sst()))", "work(PUT sst())")


@each_tracing
def test_level_and_filter_apply(play, launcher, tracing):
    (launcher.cwd / "rules").write_text(
        "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE tiny\nSCOREP_REGION_NAMES_END\n")
    job = play("ffine +tiny rtiny s1 -tiny s0".split(),
               {**tracing, **harness.settings(level="fine", filter="rules")})
    assert ranges(job) == "fine()"


@each_tracing
def test_level_none_leaves_the_exchanges(play, tracing):
    job = play("+a rb psst s1 -a".split(), {**tracing, **harness.settings(level="none")})
    assert ranges(job) == "PUT sst()"


@each_tracing
def test_wrong_stops_pop_nothing(play, tracing):
    job = play("+outer +a -a -a psst s0 s0 -outer".split(), tracing)
    assert re.findall(r"failed (\S+): (\S+),", job.stdout) == [("-a", "-4"), ("s0", "-5")]
    assert job.stdout.count(" push ") == job.stdout.count(" pop ") == 3


@each_tracing
def test_open_ranges_are_always_those_that_pak_has_open(play, tracing):
    chance, words, is_open, expected, events = random.Random(18), [], {}, [], 0
    while events < 200:
        if is_open and chance.random() < 0.5:
            words.append(chance.choice(list(is_open)))
            del is_open[words[-1]]
        elif chance.random() < 0.5:
            words.append(f"+t{len(words)}")
            is_open["-" + words[-1][1:]] = words[-1][1:]
        else:
            words.append(f"re{events}")
            is_open[f"s{events}"] = f"e{events}"
            events += 1
        words += ["+mark", "-mark"]
        expected.append(list(is_open.values()))
    stack, seen = [], []
    for title in re.findall(r"(\w+)\(|\)", ranges(play(words, tracing))):
        seen += [stack.copy()] * (title == "mark")
        stack = [*stack, title] if title else stack[:-1]
    assert seen == expected and stack == []


def test_nothing_is_forwarded_unless_asked_for(play):
    assert play("+a psst s0 -a".split(), {"YAC_PAK_FORWARD": "", **harness.tracing()}).stdout == ""


def test_without_a_profiler_the_trace_is_as_ever(play, launcher):
    job = play("+a psst s0 -a".split(), {"NVTX_INJECTION64_PATH": "", **harness.tracing()})
    assert job.stdout == "" and launcher.run_dir().trace(0).names == ["sst", "a"]


@pytest.mark.parametrize("tracing", [{}, harness.tracing()], ids=["off", "on"])
def test_fortran(installed, launcher, forward, tracing):
    launcher.run([*installed.wrapper("Fortran"), installed.file("examples/atmosphere.f90"),
                  *installed.flags("pak_fortran"), "-o", "model"], timeout=300)
    titles = Counter(re.findall(r"([\w ]+)\(", ranges(forward(["./model"], tracing, ranks=1))))
    assert titles["physics"] == titles["radiation"] > 0
    assert sum(count for title, count in titles.items() if re.fullmatch(r"PUT \w+", title)) == 5
