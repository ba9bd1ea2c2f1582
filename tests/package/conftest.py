import os
from pathlib import Path

import pytest

from .installation import SUFFIXES, Installation, make


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """What from_scratch.sh has installed, or else the build under test, staged."""
    if prefix := os.environ.get("PAK_PREFIX"):
        return Installation(Path(prefix), is_staged=False)
    stage = tmp_path_factory.mktemp("stage")
    make("install", stage)
    return Installation(stage, is_staged=True)


@pytest.fixture(params=SUFFIXES)
def linkage(request):
    return request.param
