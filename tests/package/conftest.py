import os
from pathlib import Path

import pytest

from .installation import SUFFIXES, Installation


@pytest.fixture(scope="session")
def installed(request):
    """What from_scratch.sh has installed, or else the build under test, staged."""
    if prefix := os.environ.get("PAK_PREFIX"):
        return Installation(Path(prefix), is_staged=False)
    return Installation(request.getfixturevalue("staged"), is_staged=True)


@pytest.fixture(params=SUFFIXES)
def linkage(request):
    return request.param
