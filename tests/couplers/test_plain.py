"""Two programs that are coupled by MPI alone."""

import pytest

from harness import BUILD_DIR, App
from preload.support import pak_run

from .support import assert_waiting_is_the_models_own


@pytest.mark.parametrize("how", ["sendrecv", "allreduce", "wildcard", "waitall", "naps"])
def test_waiting_is_what_the_model_has_timed(launcher, how):
    job = launcher.run([
        App(pak_run(BUILD_DIR / "tests" / "couplers" / "plain_model", how, seconds,
                    options=["--component", name]))
        for name, seconds in (("slow", 0.08), ("quick", 0.01))])
    assert_waiting_is_the_models_own(launcher, job, "quick", "slow")
