"""The installed completion, typed into an interactive bash on a terminal."""

import os
import pty
import re
import select
import shlex
import subprocess
from pathlib import Path

import pytest

import harness

from . import help_texts

FRAMEWORK = Path("/usr/share/bash-completion/bash_completion")
INSERT_ALL, SHOW_LINE = "\x0f", "\x14"
# The last binding prints the line being edited, and empties it.
STARTUP = r"""bind '"\C-o": insert-completions'
bind -x '"\C-t": printf "<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
"""


class Shell:
    def __init__(self, cwd, startup, env):
        (cwd.parent / "bashrc").write_text(STARTUP + startup)
        self._terminal, inside = pty.openpty()
        self._process = subprocess.Popen(
            ["bash", "--rcfile", cwd.parent / "bashrc", "-i"], cwd=cwd, stdin=inside,
            stdout=inside, stderr=inside, start_new_session=True,
            env={"TERM": "dumb", "HOME": str(cwd), "INPUTRC": os.devnull, "HISTFILE": "", **env})
        os.close(inside)
        self.line_after("")

    def line_after(self, keys):
        os.write(self._terminal, (keys + SHOW_LINE).encode())
        output = ""
        while not (line := re.search("<<(.*)>>", output)):
            assert select.select([self._terminal], [], [], harness.TIMEOUT)[0], output
            output += os.read(self._terminal, 4096).decode()
        assert not keys or "bash: " not in output, output
        return line[1]

    def offers(self, typed):
        kept = typed[:max(typed.rfind(" "), typed.rfind("=")) + 1]
        line = self.line_after(typed + INSERT_ALL)
        assert line.startswith(kept), line
        return set() if line == typed else set(shlex.split(line[len(kept):]))

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)


@pytest.fixture(scope="module", params=["alone", "with bash-completion"])
def shell(request, installed, tmp_path_factory):
    cwd = tmp_path_factory.mktemp("shell") / "home"
    (cwd / "my run").mkdir(parents=True)
    (cwd / "notes.txt").touch()
    script = installed.file("pak.bash")
    if request.param != "alone" and not FRAMEWORK.exists():
        pytest.skip("needs bash-completion")
    shell = Shell(cwd, f"source '{script if request.param == 'alone' else FRAMEWORK}'\n",
                  {"PATH": f"{installed.tool.parent}:/usr/bin:/bin",
                   "XDG_DATA_DIRS": str(script.parents[2])})
    yield shell
    shell.close()


def test_commands(shell, installed):
    assert shell.offers("pak ") == set(help_texts.commands(installed.tool))
    assert shell.offers("pak -") == set(help_texts.options(installed.tool))


def test_every_option_and_its_values(shell, installed):
    with_choices = 0
    for command in help_texts.commands(installed.tool):
        options = help_texts.options(installed.tool, command)
        assert shell.offers(f"pak {command} -") == {name for name in options if name[1] == "-"}
        for option in filter(options.get, options):
            choices = help_texts.choices(installed.tool, command, option)
            with_choices += bool(choices)
            expected = {"DIR": {"my run"}, "FILE": {"my run", "notes.txt"},
                        "OUTPUT": {"my run", "notes.txt"}}.get(options[option], choices)
            assert shell.offers(f"pak {command} {option} ") == expected, (command, option)
    assert with_choices >= 4


@pytest.mark.parametrize("typed, completed", [
    ("pak su", "pak summary "),
    ("pak hang --wa", "pak hang --watch "),
    ("pak hang ", r"pak hang my\ run/"),
    ("pak hang --after 3 --json m", r"pak hang --after 3 --json my\ run/"),
    ("pak hang no", "pak hang no"),
    ("pak hang -- --wa", "pak hang -- --wa"),
    ("pak diff a no", "pak diff a notes.txt "),
    ("pak export --format=pe", "pak export --format=perfetto "),
    ("pak export --ranks 0-8:2 m", r"pak export --ranks 0-8:2 my\ run/"),
    ("pak run --dir=m", r"pak run --dir=my\ run/"),
    ("pak run --mode=live --sy", "pak run --mode=live --sync "),
    ("pak run --mode=live --dir d printen", "pak run --mode=live --dir d printenv "),
    ("pak run ./model no", "pak run ./model notes.txt "),
    ("pak run ./model --sy", "pak run ./model --sy"),
    ("pak nonsense --", "pak nonsense --")])
def test_tab(shell, typed, completed):
    assert shell.line_after(typed + "\t") == completed


def test_values_right_after_an_equals_sign(shell):
    assert shell.offers("pak run --mode=") == {"flight", "live", "instant", "at_finalize"}
