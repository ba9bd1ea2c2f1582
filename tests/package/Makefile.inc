# What `make install` leaves. `make check` stages this build; from_scratch.sh makes its own.
EXTRA_DIST += $(srcdir)/tests/package/*.py tests/package/consumer/CMakeLists.txt \
	tests/package/from_scratch.sh tests/package/forwarded.c tests/package/nvtx_receiver.c \
	tests/package/symbols.txt
