# For .ci/run alone: it needs a cross compiler and an emulator.
EXTRA_DIST += tests/aarch64/check.sh tests/aarch64/clock.c tests/aarch64/hooks.c
