"""What runs in a signal handler calls only what is safe there, going by the library's machine code.

A function reaches all that it calls or takes the address of, also through a table in the library.
"""

import bisect
import platform
import re
import subprocess
from collections import defaultdict

import pytest

from harness import BUILD_DIR, TIMEOUT

LIBRARY = BUILD_DIR / "src" / ".libs" / "libpak.so"

# The part of signal-safety(7) that we use, or that a compiler may use for us.
POSIX = set("""clock_gettime close fcntl fdatasync fstat ftruncate getpid memchr memcmp memcpy
    memmove memset open pselect pthread_sigmask raise sigaction sigaddset sigdelset sigemptyset
    sigfillset sigismember sigpending stpcpy strchr strcmp strcpy strlen strnlen strrchr
    timer_settime write""".split())
# doc/architecture.md says why these are safe.
SYSTEM_CALLS = {"pwrite", "syscall"}
OWN_THREAD = {"errno_location", "pthread_setcancelstate", "pthread_setcanceltype"}
IN_HANDLER = POSIX | SYSTEM_CALLS | OWN_THREAD | {"stack_chk_fail"}
IN_FLUSH = IN_HANDLER | set("""access getrlimit sigtimedwait strerrordesc_np uselocale feholdexcept
    fesetenv fesetround pthread_once""".split())

# A flush asks for none of the jobs that these do, and pak_new has made the locale.
NOT_IN_FLUSH = {"pak_step_file_write", "pak_writer_follow_component", "pak_writer_close",
                "pak_document_write", "pak_document_delete", "pak_metadata_write",
                "create_c_locale"}


def output_of(*command):
    return subprocess.check_output([*command, LIBRARY], text=True, timeout=TIMEOUT)


class CallGraph:
    """Its nodes are the addresses of the library's symbols, and the names of what it imports."""

    def __init__(self):
        symbols = re.findall(r"^(\w+) (\w+) \w (\S+)$", output_of("nm", "-S"), re.MULTILINE)
        self.names = {int(start, 16): name for start, _, name in symbols}
        self._ends = {int(start, 16): int(start, 16) + int(size, 16) for start, size, _ in symbols}
        self._starts = sorted(self._ends)
        self.edges = defaultdict(set)
        pointers = self._read_pointers()
        for place, target in pointers.items():
            self.edges[self._owner(place)].add(target)
        for place, target, label in re.findall(
                r"^ *(\w+):\t.*\s([0-9a-f]+) <(.*)>$",
                output_of("objdump", "-d", "--no-show-raw-insn"), re.MULTILINE):
            address = int(target, 16)
            self.edges[self._owner(int(place, 16))].add(
                label if label.endswith("@plt") else self._owner(address) or pointers.get(address))

    def _owner(self, address):
        start = self._starts[bisect.bisect(self._starts, address) - 1]
        return start if start <= address < self._ends[start] else None

    def _read_pointers(self):
        pointers = {}
        for place, value, name in re.findall(r"^(\w+) +\w+ R_X86_64_(?!TPOFF)\w+ +(\w+) *([\w.]*)",
                                             output_of("readelf", "-rW"), re.MULTILINE):
            pointers[int(place, 16)] = self._owner(int(value, 16)) if int(value, 16) else name
        return pointers

    def imports(self, roots, stops=()):
        """{imported name: a chain of calls that leads to it}"""
        assert {*roots, *stops} <= set(self.names.values())
        chains = {node: name for node, name in self.names.items() if name in roots}
        queue = list(chains)
        for node in queue:
            for target in self.edges[node] - chains.keys() - {None}:
                name = self.names.get(target, target)
                if name not in stops:
                    chains[target] = f"{chains[node]} > {name}"
                    queue.append(target)
        # _FORTIFY_SOURCE and large files give a function other names.
        return {re.sub(r"^_+|(_chk|64)$", "", node): chain
                for node, chain in chains.items() if isinstance(node, str)}


@pytest.fixture(scope="module")
def graph():
    if platform.machine() != "x86_64" or not LIBRARY.exists():
        pytest.skip("only a shared library for x86-64 can be read")
    if re.search(r"__(asan|tsan|ubsan|gcov)_", output_of("nm")):
        pytest.skip("the library is instrumented")
    return CallGraph()


def unsafe(imports, allowed):
    """A name with @plt is never allowed: its first call would run the dynamic linker."""
    return [chain for name, chain in imports.items() if name not in allowed]


def test_the_handler(graph):
    imports = graph.imports({"on_signal"})
    assert {"pwrite", "raise", "timer_settime"} <= imports.keys()
    assert unsafe(imports, IN_HANDLER) == []


def test_the_handler_that_takes_a_busy_threads_stack(graph):
    imports = graph.imports({"on_timer"})
    assert "syscall" in imports
    assert unsafe(imports, IN_HANDLER) == []


def test_a_flush_from_a_handler_of_the_model(graph):
    imports = graph.imports({"pak_flush_trace"}, NOT_IN_FLUSH)
    assert {"pwrite", "write"} <= imports.keys()
    old_libc = set() if "strerrordesc_np" in imports else {"strerror"}
    assert unsafe(imports, IN_FLUSH | old_libc) == []


def test_the_fork_handlers_which_a_handlers_fork_would_run(graph):
    imports = graph.imports({"leave_child_alone", "on_fork_in_child", "forget_parents_paks",
                             "forget_parents_timers", "forget_parents_thread"})
    assert "sigaction" in imports
    assert unsafe(imports, IN_HANDLER | {"pthread_mutex_init"}) == []


def test_the_walk_finds_what_is_unsafe(graph):
    assert {"malloc", "vsnprintf"} <= graph.imports({"pak_rank_files_perform"}).keys()


def test_handlers_and_exit_hooks_cannot_be_unloaded(graph):
    assert "NODELETE" in output_of("readelf", "-d")
