"""The includes follow the layers and form no cycle. includes.py has the order of the layers."""

import pytest

from harness import SOURCE_DIR

from .includes import LIBRARY, TOOL, Tree, violations


def test_the_library_and_the_tool():
    assert violations(SOURCE_DIR, [LIBRARY, TOOL]) == []


def test_the_real_sources_are_understood():
    """A checker that found no include, or no definition, would find no violation either."""
    tree = Tree(SOURCE_DIR, [LIBRARY])
    assert "src/base/lock.h" in tree.includes["src/base/registry.h"]
    assert tree.headers_implemented_by("src/report/render_csv.c") == ["src/report/render.h"]
    assert tree.headers_implemented_by("src/output/modes/mode_live.c") == [
        "src/output/modes/mode.h"]


def includes(*names):
    return "".join(f'#include "{name}"\n' for name in names)


# It has an include of each kind that is allowed.
SOUND_TREE = {
    "include/pak.h": "",
    "src/base/log.h": '#include <stdio.h>\n/* Not #include "api/object.h", and not\n'
                      '#include "api/object.h" */\n' + includes("pak.h") + "void log_it(void);\n",
    "src/base/log.c": includes("base/log.h") + "void log_it(void)\n{\n}\n",
    "src/record/ring.h": includes("base/log.h") + "extern int rings[2];\nint push(int event);\n",
    "src/record/thread.h": includes("record/ring.h"),
    "src/record/thread.c": includes("thread.h") + "static int push(int event)\n{\n}\n",
    "src/output/files/file.h": includes("record/thread.h"),
    "src/output/signals/signals.h": includes("output/files/file.h"),
    "src/output/output.h": includes("output/signals/signals.h"),
    "src/api/object.h": includes("output/output.h"),
    "src/intercept/mpi/function.h": includes("record/ring.h"),
    "src/intercept/mpi/tracer.h": includes("api/object.h", "intercept/mpi/function.h"),
    "tools/pak/util/text.h": includes("base/log.h"),
    "tools/pak/model/run.h": includes("util/text.h", "intercept/mpi/function.h"),
    "tools/pak/analysis/hang/waits.h": includes("model/run.h"),
    "tools/pak/main.c": includes("analysis/hang/waits.h"),
}

LATER = "which is of a later layer, or of none"
RING_CYCLE = "cycle: {} includes src/record/thread, src/record/thread.h includes src/record/ring"

# {name: (the text that is added to each file, what the checker must say)}
PLANTED = {
    "nothing": ({}, None),
    "upwards": (
        {"src/base/lock.h": includes("record/ring.h")},
        f"src/base/lock.h includes src/record/ring.h, {LATER}"),
    "upwards_within_output": (
        {"src/output/files/writer.c": includes("output/signals/signals.h")},
        f"src/output/files/writer.c includes src/output/signals/signals.h, {LATER}"),
    "by_relative_path": (
        {"src/base/lock.c": includes("../api/object.h")},
        f"src/base/lock.c includes src/api/object.h, {LATER}"),
    "in_angle_brackets": (
        {"src/base/lock.c": "#  include <api/object.h>\n"},
        f"src/base/lock.c includes src/api/object.h, {LATER}"),
    "upwards_in_the_tool": (
        {"tools/pak/read/row.c": includes("model/run.h")},
        f"tools/pak/read/row.c includes tools/pak/model/run.h, {LATER}"),
    "library_includes_tool": (
        {"src/api/pak.c": includes("util/text.h")},
        f"src/api/pak.c includes tools/pak/util/text.h, {LATER}"),
    "tool_includes_mpi": (
        {"tools/pak/main.c": includes("intercept/mpi/tracer.h")},
        "tools/pak/main.c includes src/intercept/mpi/tracer.h, whose layer needs MPI"),
    "table_includes_mpi": (
        {"src/intercept/mpi/function.h": includes("api/object.h")},
        "src/intercept/mpi/function.h includes src/api/object.h, whose layer needs MPI"),
    "unknown_header": (
        {"src/api/pak.c": includes("gone.h")},
        "src/api/pak.c includes gone.h, which is not in the tree"),
    "loose_file": ({"src/events.c": ""}, "src has no place among the layers"),
    "new_directory": ({"src/output/net/a.c": ""}, "src/output/net has no place among the layers"),
    "new_directory_in_the_tool": (
        {"tools/pak/hang/a.h": ""}, "tools/pak/hang has no place among the layers"),
    "implemented_from_above": (
        {"src/api/pak.c": includes("record/ring.h") + "int push(int event)\n{\n}\n"},
        "src/api/pak.c implements src/record/ring.h, which is of another layer"),
    "cycle_of_headers": (
        {"src/record/ring.h": includes("record/thread.h")}, RING_CYCLE.format("src/record/ring.h")),
    "cycle_through_a_source": (
        {"src/record/ring.c": includes("record/thread.h")}, RING_CYCLE.format("src/record/ring.c")),
    "cycle_through_a_function_of_a_shared_header": (
        {"src/record/push.c": includes("record/thread.h") + "int\npush(int event)\n{\n}\n"},
        RING_CYCLE.format("src/record/push.c")),
    "cycle_through_a_variable_of_a_shared_header": (
        {"src/record/push.c": includes("record/thread.h") + "int rings[2] = {1, 2};\n"},
        RING_CYCLE.format("src/record/push.c")),
    "cycle_of_three": (
        {f"src/format/{a}.h": includes(f"format/{b}.h") for a, b in ("ab", "bc", "ca")},
        "cycle: src/format/a.h includes src/format/b, src/format/b.h includes src/format/c, "
        "src/format/c.h includes src/format/a"),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_violation_is_found(tmp_path, name):
    added, message = PLANTED[name]
    for path in {*SOUND_TREE, *added}:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(SOUND_TREE.get(path, "") + added.get(path, ""))
    assert violations(tmp_path, [LIBRARY, TOOL]) == ([message] if message else [])
