# `make fuzz` needs clang with libFuzzer. What it finds is left in tests/fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 60
FUZZ_CFLAGS = -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_FILES = tests/fuzz/reader.c $(MODEL_FILES) \
	tools/pak/analysis/balance/causes/core_use.c tools/pak/analysis/balance/causes/pace.c \
	tools/pak/analysis/balance/causes/workloads.c \
	src/format/comments.c src/format/escape.c src/format/number.c src/format/row.c

EXTRA_DIST += tests/fuzz/reader.c $(srcdir)/tests/fuzz/seeds/*.csv
CLEANFILES += tests/fuzz/reader

# The sources that the sanitizers need not watch come from the ordinary build.
tests/fuzz/reader: $(FUZZ_FILES) src/libcore.la
	@$(MKDIR_P) tests/fuzz/corpus
	$(AM_V_CCLD)$(FUZZ_CC) -std=c11 -pthread $(FUZZ_CFLAGS) $(TOOL_CPPFLAGS) -o $@ \
		$$(for file in $(FUZZ_FILES); do case $$file in *.c) echo $(srcdir)/$$file;; esac; done) \
		src/.libs/libcore.a $(MODEL_LIBS) -lm

fuzz: tests/fuzz/reader
	tests/fuzz/reader -max_total_time=$(FUZZ_SECONDS) -max_len=40000 -timeout=10 \
		-artifact_prefix=tests/fuzz/ -print_final_stats=1 \
		tests/fuzz/corpus $(srcdir)/tests/fuzz/seeds

distclean-local:
	rm -rf tests/fuzz/corpus

.PHONY: fuzz
