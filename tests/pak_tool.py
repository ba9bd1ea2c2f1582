"""Runs the `pak` tool of the build under test.

    pak("hang", "--help").stdout
    hang(launcher.cwd / "pak_trace", after=0.2).outcome == ("deadlock", [0, 1])
"""

import json
import os
import re
import subprocess

from harness import BUILD_DIR, FOREIGN_PREFIXES, TIMEOUT

PAK = BUILD_DIR / "tools" / "pak" / "pak"

HEALTHY_VERDICTS = ("finished", "progressing", "interrupted")
ACCUSING_VERDICTS = ("crashed", "mismatch", "deadlock", "blocked")
VERDICTS = (*HEALTHY_VERDICTS, *ACCUSING_VERDICTS, "stalled")


def pak(*words, status=0, cwd=None, env=None):
    """Runs the tool and checks its exit status, unless that is None. Output must be UTF-8."""
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(FOREIGN_PREFIXES)}
    result = subprocess.run([PAK, *map(str, words)], cwd=cwd, env={**inherited, **(env or {})},
                            stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT)
    # Not text=True, which would turn a stray CR into a line break.
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert status is None or result.returncode == status, f"expected status {status}: {result}"
    return result


class Diagnosis:
    """What `pak hang --json` printed, its keys as attributes, checked for what always holds."""

    def __init__(self, output, status):
        fields = json.loads(output, parse_constant=self._reject)
        vars(self).update(fields)
        self._output = output
        assert self.verdict in VERDICTS, self
        assert status == (0 if self.verdict in HEALTHY_VERDICTS else 1), f"status {status}: {self}"
        assert self.culprits == sorted(set(self.culprits)), self
        assert bool(self.culprits) == (self.verdict in ACCUSING_VERDICTS), self
        assert isinstance(self.reason, str) and self.reason, self
        assert all(group["ranks"] == sorted(group["ranks"]) for group in self.groups), self
        assert len(self.stacks) == sum(len(group["ranks"]) for group in self.groups), self

    def __repr__(self):
        return self._output[:4000]

    @staticmethod
    def _reject(word):
        raise AssertionError(f"{word} is not JSON")

    @property
    def outcome(self):
        return self.verdict, self.culprits

    @property
    def stacks(self):
        """{rank: [(type, name), ...]}, outermost first."""
        return {rank: [(event["type"], event["name"]) for event in group["stack"]]
                for group in self.groups for rank in group["ranks"]}

    @property
    def absent(self):
        """`missing`, without the components that lack nothing."""
        return {component: count for component, count in self.missing.items() if count}


def _run_hang(words, after, options):
    result = pak("hang", *(() if after is None else ("--after", after)), *words, status=None,
                 **options)
    assert result.returncode in (0, 1), result
    return result


def hang(*words, after=None, **options):
    """The Diagnosis of `pak hang --json WORDS`. Takes the `cwd` and `env` of pak()."""
    result = _run_hang(("--json", *words), after, options)
    return Diagnosis(result.stdout, result.returncode)


def hang_text(*words, after=None, **options):
    return _run_hang(words, after, options).stdout


def samples(run, *words):
    return json.loads(pak("summary", "--json", run, *words).stdout)["samples"]


def page_data(text):
    """The JSON document in a page of `pak report`."""
    return json.loads(re.search('(?s)/json">(.*?)</script>', text)[1])


def report_data(run, *words):
    return page_data(pak("report", "-o", "-", *words, run).stdout)


def export_folded(run, *words, status=0):
    return pak("export", "--format", "folded", "-o", "-", run, *words, status=status)


def folded(run, *words):
    """{stack: seconds}"""
    lines = [line.rsplit(" ", 1) for line in export_folded(run, *words).stdout.split("\n")[:-1]]
    assert len(dict(lines)) == len(lines)
    return {stack: int(count) / 1e6 for stack, count in lines}
