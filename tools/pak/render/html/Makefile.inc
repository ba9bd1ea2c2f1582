# In the order that embed.sh takes; a script comes after those that it imports.
page_dir = $(srcdir)/tools/pak/render/html/page
page_files = \
	$(page_dir)/page.html \
	$(page_dir)/page.css \
	$(page_dir)/address.js \
	$(page_dir)/dom.js \
	$(page_dir)/format.js \
	$(page_dir)/packed.js \
	$(page_dir)/tree.js \
	$(page_dir)/colours.js \
	$(page_dir)/tip.js \
	$(page_dir)/chart.js \
	$(page_dir)/table.js \
	$(page_dir)/graph.js \
	$(page_dir)/lanes.js \
	$(page_dir)/timeline_view.js \
	$(page_dir)/places.js \
	$(page_dir)/timeline_frame.js \
	$(page_dir)/timeline_marks.js \
	$(page_dir)/timeline_describe.js \
	$(page_dir)/timeline_paint.js \
	$(page_dir)/timeline_axes.js \
	$(page_dir)/timeline_input.js \
	$(page_dir)/timeline.js \
	$(page_dir)/timeline_section.js \
	$(page_dir)/history.js \
	$(page_dir)/findings.js \
	$(page_dir)/diagnosis.js \
	$(page_dir)/stacks.js \
	$(page_dir)/components.js \
	$(page_dir)/balance.js \
	$(page_dir)/steps.js \
	$(page_dir)/timers.js \
	$(page_dir)/flames.js \
	$(page_dir)/mpi.js \
	$(page_dir)/traffic.js \
	$(page_dir)/main.js

EXTRA_DIST += $(page_files) tools/pak/render/html/embed.sh \
	$(page_dir)/data.d.ts $(page_dir)/types.d.ts $(page_dir)/tsconfig.json $(page_dir)/.eslintrc.json

nodist_tools_pak_pak_SOURCES = tools/pak/render/html/embedded.c
CLEANFILES += tools/pak/render/html/embedded.c

tools/pak/render/html/embedded.c: $(srcdir)/tools/pak/render/html/embed.sh $(page_files)
	$(AM_V_GEN)$(MKDIR_P) tools/pak/render/html && \
	$(SHELL) $(srcdir)/tools/pak/render/html/embed.sh $(page_files) >$@.new && mv $@.new $@
