"""Small real binaries whose functions give the frames of generated samples, and what pak makes of
those."""

import subprocess

import harness
from pak_tool import samples
from synthetic import Frame


def build_id(binary):
    notes = subprocess.run(["readelf", "-n", binary], capture_output=True, text=True).stdout
    return notes.partition("Build ID: ")[2].partition("\n")[0]


class Binary:
    """Builds `sources`, {path: text}, as a library. binary.solve is a Frame within that symbol."""

    def __init__(self, path, sources, *flags, compiler="gcc"):
        self.path = path
        for name, text in sources.items():
            (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (path.parent / name).write_text(text)
        self._do(compiler, "-shared", "-fPIC", "-nostdlib", "-Wl,--build-id", *flags, "-o", path,
                 *(name for name in sources if not name.endswith(".h")))
        self.build_id = build_id(path)
        rows = [line.split() for line in self._do("nm", "-nS", "--defined-only", path).splitlines()]
        self._symbols = [(row[-1], int(row[0], 16), len(row) == 4) for row in rows]

    def _do(self, *command):
        return subprocess.run(command, cwd=self.path.parent, check=True, stdout=subprocess.PIPE,
                              text=True, timeout=harness.TIMEOUT).stdout

    def frames(self, symbol):
        """One for each symbol of that name, which may be a label that MARK has set."""
        found, start = [], None
        for name, address, has_size in self._symbols:
            start = address if has_size else start
            if name == symbol:
                found.append(Frame(self.path, self.build_id, address + 2, start))
        return found

    def __getattr__(self, symbol):
        (frame,) = self.frames(symbol)
        return frame

    def strip(self):
        self._do("strip", self.path)
        return self


MARK = '#define MARK(label) __asm__ volatile("nop\\n" #label ": nop; nop; nop")\n'


def functions(*names, prefix=""):
    """C source that defines them."""
    return "".join(f'{prefix} void {name}(void) {{ __asm__("nop; nop"); }}\n' for name in names)


def times(run, *words):
    """{function: (self, total)} of the mean rank of the only component, hottest first."""
    (component,) = samples(run, *words)["components"]
    table = {each["name"]: (each["self"]["mean"], each["total"]["mean"])
             for each in component["functions"]}
    assert len(table) == len(component["functions"])
    return table
