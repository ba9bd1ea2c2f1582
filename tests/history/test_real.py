"""The histories of real jobs, whose waits the model has timed itself."""

import signal

import pytest

from couplers import builds
from couplers.support import Entry, Model, apps, printed, write_namcouple
from harness import BUILD_DIR, App, require_strace, settings, tracing, wait_until
from pak_tool import pak
from preload.support import pak_run

from .support import history, summary_waits

MODEL = BUILD_DIR / "tests" / "history" / "model"
INTERVAL = 0.05


def plain(*words):
    return [App(pak_run(MODEL, *words, options=["--component", name]))
            for name in ("slow", "quick")]


def bins_of(launcher, rank=1):
    return history(launcher.cwd / "pak_trace", "--ranks", rank)


def assert_found(launcher, job, tolerance=0.03):
    bins = bins_of(launcher)
    assert bins.waiting_for_slow.sum() == pytest.approx(float(job.stdout), rel=tolerance)
    assert bins.waiting.sum() == pytest.approx(bins.waiting_for_slow.sum())
    return bins


def assert_waits_fit_their_bins(bins):
    assert (bins.waiting <= bins.tend - bins.tstart + INTERVAL / 2).all(), bins


@pytest.mark.parametrize("calls", [0, 20000])
def test_gets_of_a_model_that_links_pak(launcher, mode, calls):
    job = launcher.run([MODEL, "get", 6, 0.2, calls // (20 if mode == "instant" else 1)], ranks=2,
                       env=tracing(mode, interval=INTERVAL, capacity=256))
    bins = assert_found(launcher, job)
    assert len(bins) > 5
    assert_waits_fit_their_bins(bins)
    assert bins_of(launcher, 0).waiting.sum() < 0.05


def test_get_that_is_reported_afterwards_counts_whole(launcher):
    assert_found(launcher, launcher.run([MODEL, "reported", 4, 0.2, 0], ranks=2,
                                        env=tracing("live", interval=INTERVAL)))


def test_mpi_within_a_get_counts_once(launcher):
    assert_found(launcher, launcher.run(pak_run(MODEL, "get", 4, 0.2, 0), ranks=2,
                                        env=settings(interval=INTERVAL)), 0.06)


@pytest.mark.parametrize("how", ["recv", "wildcard", "waitall", "barrier", "naps"])
def test_plain_mpi(launcher, mode, how):
    job = launcher.run(plain(how, 6, 0.2, 10), env=settings(write_mode=mode, interval=INTERVAL))
    bins = assert_found(launcher, job, 0.08 if how == "naps" else 0.03)
    assert_waits_fit_their_bins(bins)
    assert bins_of(launcher, 0).waiting.sum() < 0.05
    if how != "naps":
        assert bins.mpi.sum() >= 0.97 * bins.waiting.sum()
        assert (bins.mpi >= bins.waiting - INTERVAL / 2).all(), bins


def test_helper_that_is_held_up_in_a_measurement_moves_no_time_to_another_bin(launcher):
    require_strace("-f", "--seccomp-bpf", "--trace=none")
    hold_up = ["strace", "-f", "--seccomp-bpf", "-o", "calls", "-P", "/proc/uptime",
               "--trace=openat", "--inject=openat:delay_exit=100000:when=2+3"]
    slow, quick = plain("recv", 4, 0.4, 0)
    job = launcher.run([slow, App([*hold_up, *quick.command])],
                       env={**settings(interval=INTERVAL), "LSAN_OPTIONS": "detect_leaks=0"})
    assert (launcher.cwd / "calls").read_text().count("DELAYED") > 2
    bins = assert_found(launcher, job)
    assert_waits_fit_their_bins(bins)
    assert (bins.mpi >= bins.waiting - INTERVAL / 2).all(), bins


def test_computing_between_polls_is_no_waiting(launcher):
    job = launcher.run(plain("computes", 4, 0.5, 0), env=settings(interval=INTERVAL))
    assert bins_of(launcher).waiting.sum() < 0.3 * float(job.stdout)


@pytest.mark.parametrize("how", ["recv", "waitall", "barrier"])
@pytest.mark.parametrize("mode", ["flight", "at_finalize"])
def test_summary_finds_the_waiting_of_a_run_that_dropped_nearly_all_rows(launcher, mode, how):
    job = launcher.run(plain(how, 10, 0.3, 3000),
                       env=settings(write_mode=mode, interval=INTERVAL, capacity=256))
    assert int(launcher.run_dir().trace(1).comments["dropped"]) > 80000
    assert assert_found(launcher, job, 0.05).unattributed.sum() < 0.15
    assert summary_waits(launcher.cwd / "pak_trace", "quick") == pytest.approx(
        {"slow": float(job.stdout)}, rel=0.05)


def test_oasis(launcher, mode):
    models = [Model("atmos", 900, 8, "work:0.2 put:AFLUX get:ASST"),
              Model("ocean", 1800, 4, "get:OFLUX put:OSST")]
    write_namcouple(launcher.cwd, models,
                    [Entry("AFLUX", "OFLUX", 1800), Entry("OSST", "ASST", 1800)])
    job = launcher.run(apps(builds.oasis("shared"), models),
                       env=settings(write_mode=mode, interval=INTERVAL))
    (own,) = (float(time) for name, _, time in printed(job, "exchanging") if name == "ocean")
    found = bins_of(launcher).waiting_for_atmos.sum()
    # pak also counts the waits in setting up and ending, which the model has not timed.
    assert found > 0.97 * own
    assert found == pytest.approx(summary_waits(launcher.cwd / "pak_trace", "ocean")["atmos"],
                                  rel=0.05)


def test_growing_memory_shows(launcher, mode):
    launcher.run([MODEL, "grow", 10, 0.1, 0], ranks=2, env=tracing(mode, interval=INTERVAL))
    leaking, steady = (bins_of(launcher, rank).memory / 2**20 for rank in (1, 0))
    assert 48 < leaking.iloc[-1] - leaking.iloc[0] < 120
    assert leaking.iloc[0] + 8 < leaking.iloc[len(leaking) // 2] < leaking.iloc[-1] - 8
    assert steady.max() - steady.min() < 16


@pytest.mark.slow
def test_merging_keeps_the_sums_and_the_whole_run(launcher):
    job = launcher.run(plain("recv", 20, 0.4, 0), env=settings(interval=0.01))
    bins = assert_found(launcher, job)
    assert 100 < len(bins) <= 256
    assert (bins.tend - bins.tstart).median() > 0.018
    assert list(bins.tstart[1:]) == list(bins.tend[:-1])
    in_totals = sum(float(entry["seconds"])
                    for entry in launcher.run_dir().trace(1).entries("mpi").values())
    assert bins.mpi.sum() == pytest.approx(in_totals, abs=0.15)


@pytest.mark.parametrize("how, column", [("recv", "waiting_for_slow"),
                                         ("waitall", "waiting_for_slow"),
                                         ("wildcard", "unattributed")])
@pytest.mark.parametrize("mode", ["flight", "live"])
def test_sigkill_leaves_the_history_of_a_wait_that_never_ended(launcher, mode, how, column):
    job = launcher.start(plain(how, 1, 100, 0), env=settings(write_mode=mode, interval=INTERVAL))
    words = "export", "--format", "history", "-o", "-", launcher.cwd / "pak_trace"
    wait_until(lambda: pak(*words, "--ranks", 1, "--from", 1.5, status=None).returncode == 0
               and bins_of(launcher)[column].sum() > 1, "a second of waiting")
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    bins = bins_of(launcher)
    assert bins[column].sum() > 1
    last = bins[bins.tstart > bins.tend.max() - 0.8]
    for figure in (column, "mpi"):
        assert last[figure].sum() == pytest.approx((last.tend - last.tstart).sum(), rel=0.1)
