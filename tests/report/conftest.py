import pytest

from browser import HEIGHT, WIDTH, Chromium, Firefox
from pak_tool import pak


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    if not request.param.find():
        pytest.skip(f"{request.param.NAMES[0]} is not on the PATH")
    with request.param(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report, or without a run the last one again. No test may make the page throw
    or fetch anything."""
    page = tmp_path / "report.html"

    def open_report(run=None, *words, view="", width=WIDTH, scheme="light"):
        if run:
            pak("report", "-o", page, *words, run)
        browser.resize(width, HEIGHT)
        browser.open(page, view)
        browser.prefer(scheme)
        browser.settle()
        return browser

    yield open_report
    assert not browser.errors
