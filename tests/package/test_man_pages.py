"""The installed man pages are sound, and lack nothing that the programs have."""

import re
import shutil

import pytest

import harness

from . import help_texts
from .installation import attempt, output_of

pytestmark = pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")


def page(installed, name):
    return installed.file(f"man{name[-1]}/{name}")


def shown(path):
    return re.sub(".\b", "", output_of("mandoc", "-Tascii", "-Owidth=1000", path))


def items(path, macro):
    """The heads of the list items that start with this macro."""
    return re.findall(rf"^\.It {macro} (.*)", path.read_text(), re.MULTILINE)


def options_in(path):
    return {f"-{word}" for head in items(path, "Fl")
            for word in re.split(" Ar | Ns ", head)[0].split(" , ")}


def test_pages_are_clean_and_refer_to_each_other(installed):
    pages = list(installed.root.rglob("man[1-8]/*"))
    result = attempt("mandoc", "-Tlint", "-Wstyle", *pages)
    # These two depend on the machine.
    assert [line for line in (result.stdout + result.stderr).splitlines()
            if not re.search("date in the future|referenced manual not found", line)] == []
    referenced = {f"{name}.{section}" for path in pages for name, section in
                  re.findall(r"^\.Xr (\S+) (\d)", path.read_text(), re.MULTILINE)}
    assert referenced == {path.name for path in pages}


def test_every_command_option_and_choice(installed):
    tool, overview = installed.tool, page(installed, "pak.1")
    assert set(items(overview, "Cm")) == set(help_texts.commands(tool))
    assert options_in(overview) == set(help_texts.options(tool))
    for command in help_texts.commands(tool):
        path = page(installed, f"pak-{command}.1")
        options = help_texts.options(tool, command)
        assert options_in(path) == set(options), command
        synopsis = shown(path).partition("SYNOPSIS")[2].partition("DESCRIPTION")[0]
        assert set(options) - set(re.findall(r"-[\w-]+", synopsis)) <= {"--help", "--output"}
        for option in filter(options.get, options):
            assert help_texts.choices(tool, command, option) <= set(re.findall(r"\w+", shown(path)))


def test_pages_say_all_that_the_help_says(installed):
    def words(text):
        return " ".join(re.findall(r"[a-z0-9]+", text.lower().replace("exit status:", "")))

    overview = words(shown(page(installed, "pak.1")))
    for command in help_texts.commands(installed.tool):
        text = words(shown(page(installed, f"pak-{command}.1")))
        purpose = re.search(f"^  {command} .*", output_of(installed.tool, "--help"), re.MULTILINE)
        assert words(purpose[0]) in overview and words(purpose[0]) in text
        lines = output_of(installed.tool, command, "--help").splitlines()[1:]
        assert [line for line in lines if words(line) not in text
                and not line.startswith(("Options:", "  --help"))] == []


def test_a_table_that_the_generator_cannot_read_stops_the_build(tmp_path):
    def generate(help):
        (tmp_path / "walk.c").write_text(
            'static char const description[] = "Walks.\\n"; /* "not this" */\n'
            f'struct pak_option const options[] = {{{{"far", NULL, {help}, .flag = &far}}}};\n')
        scripts = harness.SOURCE_DIR / "tools" / "generate"
        return attempt("awk", "-f", scripts / "tables.awk", "-f", scripts / "man.awk",
                       *(tmp_path / name for name in ("main.c", "walk.c", "pak-walk.1.in")))

    (tmp_path / "main.c").write_text('commands[] = {{"walk", walk, "go"}};\n')
    (tmp_path / "pak-walk.1.in").write_text("@OPTIONS@\n")
    assert '.It Fl -far\nGo "far", {away}.\n' in generate(r'"go \"far\", " "{away}"').stdout
    result = generate("HELP")
    assert result.returncode == 1 and "HELP in walk.c is not a string literal" in result.stderr


def test_every_function_with_its_prototype(installed):
    def squeezed(text):
        return re.sub(r"\s", "", text)

    synopsis, _, description = shown(page(installed, "pak.3")).partition("DESCRIPTION")
    prototypes = re.findall(r"^PAK_API ([^(]*\b(pak_\w+)\([^;]*;)",
                            installed.file("pak.h").read_text(), re.MULTILINE)
    assert set(re.findall(r"\b(pak_\w+)\(", synopsis)) == {name for _, name in prototypes}
    for prototype, name in prototypes:
        assert squeezed(prototype) in squeezed(synopsis) and f"{name}()" in description


def test_every_setting(installed):
    table = (harness.SOURCE_DIR / "src" / "api" / "settings.c").read_text()
    variables = {f"YAC_PAK_{name}" for name in re.findall(r'\{PREFIX "(\w+)"', table)}
    variables |= {f"YAC_PAK_TRACE{name}" for name in re.findall(r'\{SETTING\("(\w*)"', table)}
    assert {head.split()[0] for head in items(page(installed, "pak-settings.7"), "Ev")} == variables
