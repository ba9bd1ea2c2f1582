"""The timers' trees, their flat list and the search."""

from synthetic import Run

from .runs import coupled
from .support import choose, rows_of

TREE, FLAT = "[aria-label='Call tree of air']", "#timers .flat"


def names(page, table):
    return page.texts(f"{table} td:first-child")


def nested(path):
    """`Kernel` has the most exclusive time, but only as the sum of two deep paths."""
    run = Run(path / "run", {"air": 1, "sea": 1})
    air, sea = run.ranks
    for outer in "physics", "dynamics":
        with air.timer(outer), air.timer("loop"):
            air.timed("Kernel", 3)
    air.timed("output", 4)
    sea.timed("currents", 5)
    return run.write()


def test_call_tree_sorts_within_levels_and_folds(show, tmp_path):
    page = show(coupled(tmp_path).write())
    page.click(f"{TREE} [title='Sort by Mean']")
    assert [(row["Timer"], row["Mean"]) for row in rows_of(page, TREE)] == [
        ("step", "10 s"), ("dynamics", "7.8 s"), ("physics", "2 s")]
    page.click(f"{TREE} [title='Sort by Mean']")
    assert names(page, TREE) == ["step", "physics", "dynamics"]
    page.click(f"{TREE} button.fold")
    assert names(page, TREE) == ["step"]


def test_the_flat_list_starts_with_the_most_exclusive_time_of_any_component(show, tmp_path):
    page = show(nested(tmp_path))
    choose(page, "timers.view", "flat")
    assert page.each(f"{TREE}, {FLAT}", "node.offsetHeight > 0") == [False, True]
    rows = rows_of(page, FLAT)[:3]
    assert [(row["Timer"], row["Component"], row["Exclusive"]) for row in rows] == [
        ("Kernel", "air", "6 s"), ("currents", "sea", "5 s"), ("output", "air", "4 s")]


def test_the_search_ignores_case_and_folds_and_keeps_the_callers(show, tmp_path):
    page = show(nested(tmp_path))
    page.click(f"{TREE} button.fold")
    page.click("#timers input")
    page.type("kern")
    assert names(page, TREE) == ["physics", "loop", "Kernel", "dynamics", "loop", "Kernel"]
    assert names(page, FLAT) == ["Kernel"]
    page.type(".*")
    assert names(page, FLAT) == ["No name matches."]


def test_the_search_reaches_the_rows_that_a_long_table_leaves_out(show, tmp_path):
    run = Run(tmp_path / "run", {"air": 1})
    for number in range(600):
        run.ranks[0].timed(f"timer_{number}", 1)
    page = show(run.write())
    assert names(page, TREE)[-2:] == ["timer_499", "Show the other 100 rows"]
    assert names(show(view="#timers.find=_599"), TREE) == ["timer_599"]
    show().click(f"{TREE} td button")
    assert len(names(page, TREE)) == 600
