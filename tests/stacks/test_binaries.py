"""Stacks through binaries as compilers and sites really make them."""

import os
import shutil
import subprocess

import pytest

from pak_tool import pak

from .support import build, groups, linked, needs_stacks, own_frames, stood_still, text

pytestmark = needs_stacks

# The thread that sleeps is unwound from two registers, and the busy one from all.
LAYERS = """volatile int spins;
static inline __attribute__((always_inline)) void settle(void) { if (spins) for (;;); pause(); }
APART void column(int n) { settle(); spins = n; }
APART void grid(int n) { volatile char work[n]; work[0] = 1; column(n); work[1] = 1; }
APART void step(int n) { grid(n + 500); spins = 0; }
int main(int argc, char **argv) { TRACE(); spins = argv[1][0] == 'b'; step(argc); return 1; }
"""
THROUGH_LAYERS = ["settle:3", "column:4", "grid:5", "step:6", "main:7"]
each_state = pytest.mark.parametrize("state", ["busy", "asleep"])


def frames_of(launcher, program, state, *options):
    stood_still(launcher, program, state)
    (group,) = groups(launcher, *options)
    assert group["threads"][0]["state"] == state and group["threads"][0]["whole"]
    return own_frames(group)


@each_state
@pytest.mark.parametrize("flags", [
    "-O0", "-O2 -fomit-frame-pointer", "-O2 -fno-omit-frame-pointer -fno-plt -fcf-protection",
    "-O0 -fno-pie -no-pie", "-O0 clang", "-O2 clang", "-O2 -Wl,-z,noseparate-code,--build-id=none"])
def test_c(launcher, state, flags):
    program = linked(launcher, LAYERS, *flags.replace("clang", "").split(), clang="clang" in flags)
    assert frames_of(launcher, program, state) == THROUGH_LAYERS


# The array that `wait_for` never fills still holds the frames of the calls before.
STALE_FRAMES = """APART void wait_for(int n)
{ char work[n]; __asm__("" : : "r"(work)); if (n > 16) pause(); __asm__(""); }
APART int read_input(int depth) { return depth ? read_input(depth - 1) + 1 : (wait_for(16), 0); }
APART void initialise(void) { read_input(10); __asm__(""); }
void (*volatile pointer)(int) = wait_for;
APART void step(int n) { WAIT(n); __asm__(""); }
void (*volatile phases[])() = {initialise, step};
int main(int argc, char **argv) { int n = atoi(argv[1]); TRACE(); usleep(1); PHASES; return 1; }
"""
TRUE_STACK = ["wait_for:3", "step:7", "main:9"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("wait, phases, may_be_cut", [
    ("wait_for", "initialise(); step(n)", False), ("pointer", "initialise(); step(n)", True),
    ("wait_for", "phases[0](); phases[1](n)", True)], ids=["direct", "pointer", "table"])
def test_stale_frames_in_an_automatic_array_are_not_believed(launcher, level, wait, phases,
                                                             may_be_cut):
    program = linked(launcher, STALE_FRAMES, level, f"-DWAIT={wait}", f"-DPHASES={phases}",
                     "-Wl,-z,now", "-fno-optimize-sibling-calls")
    for size in 208, 224, 8000:
        stood_still(launcher, program, size, looks=1)
        frames = own_frames(groups(launcher)[0])
        assert frames == TRUE_STACK or (may_be_cut and frames == TRUE_STACK[:1]), size
        shutil.rmtree(launcher.cwd / "pak_trace")


RECURSES = """APART void descend(int depth)
{ volatile char work[depth + 100]; depth ? descend(depth - 1) : pause(); *work = 1; }
APART void solve(int depth) { descend(depth); }
int main(int argc, char **argv) { TRACE(); solve(argc + 1); return 1; }
"""


def test_a_recursion_with_automatic_arrays_that_a_tail_call_has_entered(launcher):
    program = linked(launcher, RECURSES, "-O1", "-foptimize-sibling-calls")
    assert frames_of(launcher, program, "asleep") == ["descend:3"] * 4 + ["main:5"]


CXX = """#include <mutex>
namespace ocean {
struct Solver { virtual void solve(std::mutex &) = 0; };
template <typename T> struct Direct : Solver {
    APART void solve(std::mutex &m) override { std::lock_guard<std::mutex> held(m); puts("in"); } };
}
ocean::Solver *volatile solver = new ocean::Direct<double>;
int main() { static std::mutex m; TRACE(); m.lock(); solver->solve(m); return 1; }
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx(launcher, level):
    program = linked(launcher, CXX, level, name="model.cpp")
    assert frames_of(launcher, program, "asleep") == ["ocean::Direct<double>::solve:6", "main:9"]
    assert "is asleep in ocean::Direct::solve (model.cpp:6), called from main" in text(launcher)


FORTRAN = """module land
contains
  subroutine read_soil(n)
    real :: work(n)
    open(newunit=iunit, file='soil', action='read', status='old')
    read(iunit, *) work
    print *, sum(work)
  end subroutine
end module
subroutine land_step() bind(c)
  use land
  call read_soil(100000 + command_argument_count())
  print *, 'done'
end subroutine
"""
LOADS = """int main(void)
{
    TRACE();
    usleep(100000);
    ((void (*)(void))dlsym(dlopen("./libland.so", RTLD_NOW), "land_step"))();
    return 1;
}
"""


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fstack-arrays -fno-inline"])
def test_fortran_in_a_library_that_is_loaded_later(launcher, flags):
    os.mkfifo(launcher.cwd / "soil")
    build(launcher, "land.f90", FORTRAN, "-shared", "-fPIC", *flags.split(), output="libland.so")
    job = stood_still(launcher, linked(launcher, LOADS), looks=5)
    (group,) = groups(launcher)
    assert own_frames(group) == ["land::read_soil:5", "land_step:12", "main:6"], job
    assert group["threads"][0]["file"] == "soil"


def test_a_library_in_the_place_of_an_unloaded_one(launcher):
    for name in "first", "other":
        build(launcher, f"{name}.c", f"#include <unistd.h>\nvoid {name}(int n) {{ usleep(n); }}",
              "-shared", "-fPIC", output=f"lib{name}.so")
    program = linked(launcher, """int main(void) { TRACE();
        void *library = dlopen("./libfirst.so", RTLD_NOW);
        ((void (*)(int))dlsym(library, "first"))(100000);
        dlclose(library);
        ((void (*)(int))dlsym(dlopen("./libother.so", RTLD_NOW), "other"))(100000000); }""")
    stood_still(launcher, program, looks=5)
    assert own_frames(groups(launcher)[0]) == ["other:2", "main:6"]


def test_a_stripped_binary_gives_offsets_that_its_original_explains(launcher):
    program = linked(launcher, LAYERS, "-O2")
    (launcher.cwd / "kept").mkdir()
    subprocess.run(["objcopy", "--only-keep-debug", program, "kept/model.debug"], check=True,
                   cwd=launcher.cwd)
    subprocess.run(["strip", program], check=True)
    assert set(frames_of(launcher, program, "asleep")) == {":None"}
    assert "is asleep in model+0x" in text(launcher) and "is stripped" in text(launcher)
    assert own_frames(groups(launcher, "--binaries", launcher.cwd / "kept")[0]) == THROUGH_LAYERS


def test_a_rebuilt_binary_gives_no_lines_but_a_copy_of_the_old_one_does(launcher):
    program = linked(launcher, LAYERS)
    copy = launcher.cwd / "copies" / "bin" / "model"
    copy.parent.mkdir(parents=True)
    shutil.copy(program, copy)
    stood_still(launcher, program, "busy")
    linked(launcher, "\n\n" + LAYERS.replace("500", "600"))
    said = text(launcher)
    assert "model.c" not in said and "column" not in said
    assert f"{program} has been rebuilt since the run; --binaries says" in said

    renamed = shutil.copy(copy, launcher.cwd / "model.old")
    for places in copy.parent.parent, f"{launcher.cwd / 'pak_trace'}:{copy.parent}", renamed:
        assert own_frames(groups(launcher, "--binaries", places)[0]) == THROUGH_LAYERS
    shutil.move(program, copy)
    assert f"{copy} has been rebuilt" in text(launcher, "--binaries", copy.parent)
    assert "has no copy of it" in text(launcher, "--binaries", launcher.cwd / "pak_trace")
    result = pak("hang", "--binaries", "nowhere", cwd=launcher.cwd, status=2)
    assert "cannot read nowhere: No such file" in result.stderr
