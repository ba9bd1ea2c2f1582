"""Checks the includes of a source tree against the order of its layers, and for cycles.

It reads only the text of the sources, which must be laid out as clang-format has them.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

# Includes are looked up beside the including file, and then in these directories.
LIBRARY, TOOL, PUBLIC = "src", "tools/pak", "include"

# A file may include those of its own layer, and of the layers before it. A layer is one or more
# patterns for directories, and each directory with sources must match one.
MPI_FREE_LAYERS = [
    "src/base",
    "src/record",
    "src/format",
    "src/observe",
    "src/output/files",
    "src/output/modes",
    "src/output/signals",
    "src/output",
    "src/report",
]
LIBRARY_LAYERS = MPI_FREE_LAYERS + [
    "src/collective",
    "src/handlers",
    "src/api",
    "src/intercept/mpi",
    "src/intercept/coupler",
    "src/intercept/oasis src/intercept/yac",
    "src/intercept",
    "src/intercept/loader",
    "src/bindings/fortran src/bindings/functions",
]
TOOL_LAYERS = [
    "tools/pak/util",
    "tools/pak/read",
    "tools/pak/model",
    "tools/pak/analysis tools/pak/analysis/*",
    "tools/pak/render tools/pak/render/*",
    "tools/pak/commands tools/pak/commands/*",
    "tools/pak",
]
LAYERS = [PUBLIC] + LIBRARY_LAYERS + TOOL_LAYERS

# The tool links no MPI. Of the layers that need it, it may include only the wrappers' table.
MPI_FREE_FILES = {"src/intercept/mpi/function.h", "src/intercept/mpi/functions.def"}

SUFFIXES = {".c", ".h", ".def", ".F90"}

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">]+)', re.MULTILINE)
EXTERNAL = r"^(?!static\b|PAK_INLINE\b|typedef\b)(?=\w)"
FUNCTION_DEFINITION = re.compile(EXTERNAL + r"[^;{}(]*?(\w+)\([^;{}]*\)\n\{", re.MULTILINE)
VARIABLE_DEFINITION = re.compile(EXTERNAL + r".*?(\w+)(?:\[\w*\])*(?: =|;$)", re.MULTILINE)
DECLARATION = re.compile(EXTERNAL + r"[^;{}]*;", re.MULTILINE)


def layer_of(path: str) -> int | None:
    directory = str(PurePosixPath(path).parent)
    return next((index for index, patterns in enumerate(LAYERS)
                 if any(fnmatchcase(directory, pattern) for pattern in patterns.split())), None)


def module_of(path: str) -> str:
    return str(PurePosixPath(path).with_suffix(""))


def declared_names(text: str) -> set[str]:
    names: set[str] = set()
    for statement in DECLARATION.findall(text):
        names.update(re.findall(r"(\w+)\(", statement))
        if statement.startswith("extern"):
            names.update(re.findall(r"(\w+)(?:\[[^]]*\])*[,;]", statement))
    return names


class Tree:
    """The sources in some directories under a root. Paths are relative to the root."""

    def __init__(self, root: Path, tops: list[str]) -> None:
        self._root = root.resolve()
        self.texts = {
            path.relative_to(root).as_posix(): COMMENT.sub("", path.read_text(encoding="utf-8"))
            for top in tops for path in sorted((root / top).rglob("*"))
            if path.suffix in SUFFIXES}
        self.includes: dict[str, list[str]] = {path: [] for path in self.texts}
        self.not_found: list[tuple[str, str]] = []
        for path, text in self.texts.items():
            for quote, name in INCLUDE.findall(text):
                if found := self._look_up(path, name, quote == '"'):
                    self.includes[path].append(found)
                elif quote == '"':
                    self.not_found.append((path, name))

    def _look_up(self, includer: str, name: str, is_quoted: bool) -> str | None:
        beside = [str(PurePosixPath(includer).parent)] if is_quoted else []
        for directory in (*beside, PUBLIC, LIBRARY, TOOL):
            path = (self._root / directory / name).resolve()
            if path.is_file():
                return path.relative_to(self._root).as_posix()
        return None

    def _headers_seen_by(self, path: str) -> set[str]:
        seen = [path]
        for includer in seen:
            seen.extend({*self.includes[includer]} & self.texts.keys() - {*seen})
        return set(seen[1:])

    def headers_implemented_by(self, path: str) -> list[str]:
        if not path.endswith(".c"):
            return []
        text = self.texts[path]
        defined = {*FUNCTION_DEFINITION.findall(text), *VARIABLE_DEFINITION.findall(text)}
        return sorted(header for header in self._headers_seen_by(path)
                      if defined & declared_names(self.texts[header]))

    def modules_of(self, path: str) -> set[str]:
        """x.c is part of module x, and of that of any other header which it helps to implement.

        So a cycle cannot be hidden by declaring a function in a header further down."""
        return {module_of(name) for name in (path, *self.headers_implemented_by(path))}


def misplaced_directories(tree: Tree) -> list[str]:
    directories = {PurePosixPath(path).parent for path in tree.texts if layer_of(path) is None}
    return [f"{directory} has no place among the layers" for directory in sorted(directories)]


def needs_mpi(path: str) -> bool:
    layer = layer_of(path)
    return (layer is not None and LAYERS[layer] in LIBRARY_LAYERS
            and LAYERS[layer] not in MPI_FREE_LAYERS and path not in MPI_FREE_FILES)


def forbidden_includes(tree: Tree) -> list[str]:
    found = [f"{path} includes {name}, which is not in the tree" for path, name in tree.not_found]
    for path, includes in tree.includes.items():
        if (own := layer_of(path)) is None:
            continue
        found += [f"{path} implements {header}, which is of another layer"
                  for header in tree.headers_implemented_by(path) if layer_of(header) != own]
        for included in includes:
            other = layer_of(included)
            if other is None or other > own:
                found.append(f"{path} includes {included}, which is of a later layer, or of none")
            elif (path.startswith(TOOL) or path in MPI_FREE_FILES) and needs_mpi(included):
                found.append(f"{path} includes {included}, whose layer needs MPI")
    return found


def cycles(tree: Tree) -> list[str]:
    """Gives at least one cycle for each group of modules that include each other."""
    edges: dict[str, dict[str, str]] = {}  # {module: {included module: a file that includes it}}
    for path, includes in tree.includes.items():
        for module in tree.modules_of(path):
            for included in {module_of(name) for name in includes} - {module}:
                edges.setdefault(module, {}).setdefault(included, path)

    found: list[str] = []
    done: set[str] = set()

    def visit(chain: list[str]) -> None:
        for module in sorted(edges.get(chain[-1], {})):
            if module in chain:
                cycle = chain[chain.index(module):]
                first = cycle.index(min(cycle))
                cycle = cycle[first:] + cycle[:first]
                steps = [f"{edges[start][end]} includes {end}"
                         for start, end in zip(cycle, cycle[1:] + cycle[:1])]
                found.append(f"cycle: {', '.join(steps)}")
            elif module not in done:
                visit(chain + [module])
        done.add(chain[-1])

    for module in sorted(edges):
        if module not in done:
            visit([module])
    return found


def violations(root: Path, tops: list[str]) -> list[str]:
    tree = Tree(root, tops)
    return misplaced_directories(tree) + forbidden_includes(tree) + cycles(tree)
