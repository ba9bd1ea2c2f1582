"""Every link within the manual, and every mention of one of its pages, leads somewhere."""

import re

import harness

DOC = harness.SOURCE_DIR / "doc"
PAGES = [harness.SOURCE_DIR / "README.md", *sorted(DOC.glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)$", prose(page))}


def links(page):
    for link in re.findall(r"\]\(([^):]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield page.parent / name if name else page, anchor


def test_links_and_anchors_resolve():
    assert [f"{page.name}: {target.name}#{anchor}"
            for page in PAGES for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))] == []


def test_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def test_pages_named_in_man_pages_and_sources_exist():
    files = [*DOC.glob("man/*"), *(
        path for directory in ("include", "src", "tests", "tools")
        for path in (harness.SOURCE_DIR / directory).rglob("*")
        if path.suffix in (".c", ".h", ".F90", ".py", ".ts"))]
    named = {(path.name, name) for path in files for name in
             re.findall(r"(?:doc/|\.Pa )([\w-]+\.md)", path.read_text(errors="replace"))}
    assert named
    assert {(source, name) for source, name in named if not (DOC / name).exists()} == set()
