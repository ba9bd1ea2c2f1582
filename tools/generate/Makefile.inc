# The commands' man pages and the bash completion, made from the tool's option tables.
generate_dir = $(srcdir)/tools/generate
table_files = $(srcdir)/tools/pak/main.c $(srcdir)/tools/pak/commands/*.c
generator_files = $(generate_dir)/tables.awk $(generate_dir)/man.awk $(generate_dir)/completion.awk
generate = $(AWK) -f $(generate_dir)/tables.awk

command_pages = \
	doc/man/pak.1 \
	doc/man/pak-diff.1 \
	doc/man/pak-export.1 \
	doc/man/pak-hang.1 \
	doc/man/pak-report.1 \
	doc/man/pak-run.1 \
	doc/man/pak-steps.1 \
	doc/man/pak-summary.1
nodist_man_MANS = $(command_pages)

$(command_pages): $(generator_files) $(table_files) $(srcdir)/doc/man/*.1.in
	$(AM_V_GEN)$(MKDIR_P) doc/man && \
	$(generate) -f $(generate_dir)/man.awk $(table_files) $(srcdir)/$@.in >$@.new && mv $@.new $@

# bash-completion looks there under each of XDG_DATA_DIRS.
bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = tools/generate/pak.bash

tools/generate/pak.bash: $(generator_files) $(table_files) $(generate_dir)/template.bash
	$(AM_V_GEN)$(MKDIR_P) tools/generate && \
	$(generate) -f $(generate_dir)/completion.awk $(table_files) $(generate_dir)/template.bash \
		>$@.new && mv $@.new $@

EXTRA_DIST += $(generator_files) $(generate_dir)/template.bash $(srcdir)/doc/man/*.1.in
CLEANFILES += $(command_pages) $(bashcompletion_DATA)
