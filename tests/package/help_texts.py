"""What the tool says of itself."""

import re

from .installation import attempt, output_of


def commands(tool):
    listing = output_of(tool, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def options(tool, *command):
    """{option: the name of its value, or ""}, for short and long forms."""
    listing = output_of(tool, *command, "--help").partition("Options:\n")[2].partition("\n\n")[0]
    found = {}
    for line in re.findall(r"^  -.*", listing, re.MULTILINE):
        spellings, value = re.match(r"  ((?:-\w, )?--[\w-]+) ?([A-Z]+\b)?", line).groups("")
        found.update(dict.fromkeys(spellings.split(", "), value))
    assert "--help" in found
    return found


def choices(tool, command, option):
    """The words that an option takes, by the complaint about another; none if it takes any."""
    complaint = attempt(tool, command, option, "?", "/nonexistent").stderr
    words = re.search(r" takes ((?:\w+, )*\w+ or \w+), not '\?'", complaint)
    return set(re.split(", | or ", words[1])) if words else set()
