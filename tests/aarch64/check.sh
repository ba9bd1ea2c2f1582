#!/usr/bin/env bash
# check.sh FLAG...: in a build directory, with the flags of `make print-lint-flags`.
# Has a compiler for AArch64 read the library and the tool, and runs under an emulator the two parts
# that depend on the processor and need only the C library. Other headers are this machine's.
set -euo pipefail

source_dir=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
compile=(aarch64-linux-gnu-gcc "$@" -mbranch-protection=standard)

emulate() {
    timeout 60 qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu "$1"
}

# libunwind's headers, which only cursor.c reads, are for one processor.
find "$source_dir/src" "$source_dir/tools" -name '*.c' ! -name cursor.c -print0 |
    xargs -0 -P "$(nproc)" -n 16 "${compile[@]}" -fsyntax-only

"${compile[@]}" -O2 -o "$scratch/clock" "$source_dir"/{tests/aarch64,src/record}/clock.c
emulate "$scratch/clock"

for level in -O0 -O2; do
    "${compile[@]}" "$level" -DPAK_WITHOUT_MPI -finstrument-functions -c -o "$scratch/calls.o" \
        "$source_dir/tests/aarch64/hooks.c"
    "${compile[@]}" "$level" -DPAK_WITHOUT_MPI -o "$scratch/hooks" "$scratch/calls.o" \
        "$source_dir"/src/bindings/functions/*.c "$source_dir/src/format/function_name.c"
    emulate "$scratch/hooks"
done
