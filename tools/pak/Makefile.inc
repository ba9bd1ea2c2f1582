# The tool links no MPI, and the library nothing of the tool.
TOOL_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tools/pak -DPAK_WITHOUT_MPI $(CJSON_CFLAGS) \
	$(LIBDW_CFLAGS) $(ZLIB_CFLAGS)
MODEL_LIBS = $(CJSON_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) -lstdc++

# The layers up to the model, which some tests link too.
MODEL_FILES = \
	%D%/model/anchors.c %D%/model/anchors.h \
	%D%/model/binaries.c %D%/model/binaries.h \
	%D%/model/binary.c %D%/model/binary.h \
	%D%/model/code_kind.c %D%/model/code_kind.h \
	%D%/model/communicators.c %D%/model/communicators.h \
	%D%/model/counterparts.c %D%/model/counterparts.h \
	%D%/model/couplings.c %D%/model/couplings.h \
	%D%/model/declarations.c %D%/model/declarations.h \
	%D%/model/elapsed.c %D%/model/elapsed.h \
	%D%/model/events.c %D%/model/events.h \
	%D%/model/filters.c %D%/model/filters.h \
	%D%/model/frame_rules.c %D%/model/frame_rules.h \
	%D%/model/history.c %D%/model/history.h \
	%D%/model/listing.c %D%/model/listing.h \
	%D%/model/lost_rows.c %D%/model/lost_rows.h \
	%D%/model/memory_growth.c %D%/model/memory_growth.h \
	%D%/model/metadata.c %D%/model/metadata.h \
	%D%/model/missing_ranks.c %D%/model/missing_ranks.h \
	%D%/model/mpi_traits.c %D%/model/mpi_traits.h \
	%D%/model/open.c %D%/model/open.h \
	%D%/model/partners.c %D%/model/partners.h \
	%D%/model/polyline.c %D%/model/polyline.h \
	%D%/model/processes.c %D%/model/processes.h \
	%D%/model/profile.c %D%/model/profile.h \
	%D%/model/rank_components.c %D%/model/rank_components.h \
	%D%/model/run.c %D%/model/run.h \
	%D%/model/sample_tree.c %D%/model/sample_tree.h \
	%D%/model/sampled_functions.c %D%/model/sampled_functions.h \
	%D%/model/samples.c %D%/model/samples.h \
	%D%/model/scopes.c %D%/model/scopes.h \
	%D%/model/sites.c %D%/model/sites.h \
	%D%/model/snapshot.c %D%/model/snapshot.h \
	%D%/model/stacks.c %D%/model/stacks.h \
	%D%/model/steps.c %D%/model/steps.h \
	%D%/model/symbol_table.c %D%/model/symbol_table.h \
	%D%/model/symbols.c %D%/model/symbols.h \
	%D%/model/time_axis.c %D%/model/time_axis.h \
	%D%/read/buffer.c \
	%D%/read/checkpoint_parser.c %D%/read/checkpoint_parser.h \
	%D%/read/checksums.c \
	%D%/read/columns.c %D%/read/columns.h \
	%D%/read/comments.c %D%/read/comments.h \
	%D%/read/compressed.c %D%/read/compressed.h \
	%D%/read/csv.c %D%/read/csv.h \
	%D%/read/file.c %D%/read/file.h \
	%D%/read/json_file.c %D%/read/json_file.h \
	%D%/read/mpi.c %D%/read/mpi.h \
	%D%/read/opener.c %D%/read/opener.h \
	%D%/read/opener_budget.c %D%/read/opener_budget.h \
	%D%/read/quick.h \
	%D%/read/record.c \
	%D%/read/row.h \
	%D%/read/row_parser.c %D%/read/row_parser.h \
	%D%/read/stacks.c %D%/read/stacks.h \
	%D%/read/step_rows.c %D%/read/step_rows.h \
	%D%/read/tail.c \
	%D%/read/value.c %D%/read/value.h \
	%D%/read/wait_parser.c %D%/read/wait_parser.h \
	%D%/read/waits.h \
	%D%/util/intervals.c %D%/util/intervals.h \
	%D%/util/memory.c %D%/util/memory.h \
	%D%/util/message.c %D%/util/message.h \
	%D%/util/numbering.c %D%/util/numbering.h \
	%D%/util/numbers.h \
	%D%/util/pool.c %D%/util/pool.h \
	%D%/util/ranks.c %D%/util/ranks.h \
	%D%/util/sort.c %D%/util/sort.h \
	%D%/util/sorter.c %D%/util/sorter.h \
	%D%/util/spread.h \
	%D%/util/terminal.c %D%/util/terminal.h \
	%D%/util/text.c %D%/util/text.h

noinst_LIBRARIES = tools/pak/libmodel.a
tools_pak_libmodel_a_CPPFLAGS = $(TOOL_CPPFLAGS)
tools_pak_libmodel_a_SOURCES = $(MODEL_FILES)
WITH_MODEL = tools/pak/libmodel.a src/libcore.la $(MODEL_LIBS)

bin_PROGRAMS += tools/pak/pak
tools_pak_pak_CPPFLAGS = $(TOOL_CPPFLAGS) -DPAK_BINDIR='"$(bindir)"' -DPAK_LIBDIR='"$(libdir)"'
tools_pak_pak_LDADD = $(WITH_MODEL) -lm
tools_pak_pak_SOURCES = \
	%D%/main.c \
	%D%/analysis/balance/causes/binding.c \
	%D%/analysis/balance/causes/causes.c %D%/analysis/balance/causes/causes.h \
	%D%/analysis/balance/causes/contrast.c %D%/analysis/balance/causes/contrast.h \
	%D%/analysis/balance/causes/core_use.c %D%/analysis/balance/causes/core_use.h \
	%D%/analysis/balance/causes/finders.h \
	%D%/analysis/balance/causes/imbalance.c \
	%D%/analysis/balance/causes/inquiry.c %D%/analysis/balance/causes/inquiry.h \
	%D%/analysis/balance/causes/memory.c \
	%D%/analysis/balance/causes/pace.c %D%/analysis/balance/causes/pace.h \
	%D%/analysis/balance/causes/slow_host.c \
	%D%/analysis/balance/causes/slowdown.c \
	%D%/analysis/balance/causes/workloads.c %D%/analysis/balance/causes/workloads.h \
	%D%/analysis/balance/compute.c %D%/analysis/balance/compute.h \
	%D%/analysis/balance/exchanges.c %D%/analysis/balance/exchanges.h \
	%D%/analysis/balance/field_totals.c %D%/analysis/balance/field_totals.h \
	%D%/analysis/balance/filter_findings.c \
	%D%/analysis/balance/findings.c \
	%D%/analysis/balance/history_waits.c %D%/analysis/balance/history_waits.h \
	%D%/analysis/balance/mpi.c \
	%D%/analysis/balance/mpi_waits.c %D%/analysis/balance/mpi_waits.h \
	%D%/analysis/balance/other_ranks.c %D%/analysis/balance/other_ranks.h \
	%D%/analysis/balance/partners.c \
	%D%/analysis/balance/regions.c %D%/analysis/balance/regions.h \
	%D%/analysis/balance/scan.c %D%/analysis/balance/scan.h \
	%D%/analysis/balance/site_costs.c %D%/analysis/balance/site_costs.h \
	%D%/analysis/balance/split.c \
	%D%/analysis/balance/stages.h \
	%D%/analysis/balance/summary.c %D%/analysis/balance/summary.h \
	%D%/analysis/diff/comparison.c %D%/analysis/diff/comparison.h \
	%D%/analysis/diff/facts.c \
	%D%/analysis/diff/functions.c \
	%D%/analysis/diff/input.c %D%/analysis/diff/input.h \
	%D%/analysis/diff/report_file.c \
	%D%/analysis/hang/activity.c %D%/analysis/hang/activity.h \
	%D%/analysis/hang/alike.c %D%/analysis/hang/alike.h \
	%D%/analysis/hang/answer.c %D%/analysis/hang/answer.h \
	%D%/analysis/hang/awaited_transfer.c %D%/analysis/hang/awaited_transfer.h \
	%D%/analysis/hang/calls.c %D%/analysis/hang/calls.h \
	%D%/analysis/hang/collectives.c %D%/analysis/hang/collectives.h \
	%D%/analysis/hang/consequences.c %D%/analysis/hang/consequences.h \
	%D%/analysis/hang/crashes.c %D%/analysis/hang/crashes.h \
	%D%/analysis/hang/diagnosis.h \
	%D%/analysis/hang/drawing.c %D%/analysis/hang/drawing.h \
	%D%/analysis/hang/edges.h \
	%D%/analysis/hang/edges_exchange.c \
	%D%/analysis/hang/edges_finalize.c \
	%D%/analysis/hang/edges_init.c \
	%D%/analysis/hang/edges_mpi.c \
	%D%/analysis/hang/edges_own_calls.c \
	%D%/analysis/hang/edges_setup.c \
	%D%/analysis/hang/explain_chain.c \
	%D%/analysis/hang/explain_coupling.c %D%/analysis/hang/explain_coupling.h \
	%D%/analysis/hang/explain_memory.c %D%/analysis/hang/explain_memory.h \
	%D%/analysis/hang/explain_mpi.c %D%/analysis/hang/explain_mpi.h \
	%D%/analysis/hang/explain_rank.c %D%/analysis/hang/explain_rank.h \
	%D%/analysis/hang/explain_stack.c %D%/analysis/hang/explain_stack.h \
	%D%/analysis/hang/explain_wait.c %D%/analysis/hang/explain_wait.h \
	%D%/analysis/hang/fate.c %D%/analysis/hang/fate.h \
	%D%/analysis/hang/graph.c %D%/analysis/hang/graph.h \
	%D%/analysis/hang/groups.c %D%/analysis/hang/groups.h \
	%D%/analysis/hang/job.c %D%/analysis/hang/job.h \
	%D%/analysis/hang/linker.h \
	%D%/analysis/hang/livelock.c %D%/analysis/hang/livelock.h \
	%D%/analysis/hang/liveness.c %D%/analysis/hang/liveness.h \
	%D%/analysis/hang/locks.c %D%/analysis/hang/locks.h \
	%D%/analysis/hang/messages.c %D%/analysis/hang/messages.h \
	%D%/analysis/hang/mismatch.c %D%/analysis/hang/mismatch.h \
	%D%/analysis/hang/near_miss.c \
	%D%/analysis/hang/notes.c \
	%D%/analysis/hang/operations.c %D%/analysis/hang/operations.h \
	%D%/analysis/hang/pauses.c %D%/analysis/hang/pauses.h \
	%D%/analysis/hang/phrase.c %D%/analysis/hang/phrase.h \
	%D%/analysis/hang/process.c \
	%D%/analysis/hang/reason.c %D%/analysis/hang/reason.h \
	%D%/analysis/hang/sample.c %D%/analysis/hang/sample.h \
	%D%/analysis/hang/senders.c %D%/analysis/hang/senders.h \
	%D%/analysis/hang/side_threads.c %D%/analysis/hang/side_threads.h \
	%D%/analysis/hang/stack_tree.c %D%/analysis/hang/stack_tree.h \
	%D%/analysis/hang/threads.c %D%/analysis/hang/threads.h \
	%D%/analysis/hang/transfer_counts.c %D%/analysis/hang/transfer_counts.h \
	%D%/analysis/hang/verdict.c %D%/analysis/hang/verdict.h \
	%D%/analysis/hang/waits.c %D%/analysis/hang/waits.h \
	%D%/analysis/hang/watch.c %D%/analysis/hang/watch.h \
	%D%/analysis/hang/watch_find.c %D%/analysis/hang/watch_find.h \
	%D%/analysis/hang/watch_limit.c %D%/analysis/hang/watch_limit.h \
	%D%/analysis/steps/table.c %D%/analysis/steps/table.h \
	%D%/analysis/timeline/call_tree.c %D%/analysis/timeline/call_tree.h \
	%D%/analysis/timeline/causality.c %D%/analysis/timeline/causality.h \
	%D%/analysis/timeline/cells.c %D%/analysis/timeline/cells.h \
	%D%/analysis/timeline/heat_map.c %D%/analysis/timeline/heat_map.h \
	%D%/analysis/timeline/lanes.c %D%/analysis/timeline/lanes.h \
	%D%/analysis/timeline/links.c %D%/analysis/timeline/links.h \
	%D%/analysis/timeline/match_fields.c \
	%D%/analysis/timeline/match_mpi.c \
	%D%/analysis/timeline/nest.c %D%/analysis/timeline/nest.h \
	%D%/analysis/timeline/selection.h \
	%D%/analysis/timeline/sources.c %D%/analysis/timeline/sources.h \
	%D%/analysis/timeline/timeline.c %D%/analysis/timeline/timeline.h \
	%D%/commands/commands.h \
	%D%/commands/diff.c \
	%D%/commands/export.c \
	%D%/commands/hang.c \
	%D%/commands/launch/couplers.c \
	%D%/commands/launch/environment.c \
	%D%/commands/launch/execute.c \
	%D%/commands/launch/launch.h \
	%D%/commands/launch/library.c \
	%D%/commands/options.c %D%/commands/options.h \
	%D%/commands/report.c \
	%D%/commands/run.c \
	%D%/commands/steps.c \
	%D%/commands/summary.c \
	%D%/render/csv.c %D%/render/csv.h \
	%D%/render/diff.h \
	%D%/render/diff_json.c \
	%D%/render/diff_text.c \
	%D%/render/export/destination.c \
	%D%/render/export/export.h \
	%D%/render/export/events.c \
	%D%/render/export/folded.c \
	%D%/render/export/formats.h \
	%D%/render/export/hatchet.c \
	%D%/render/export/history.c \
	%D%/render/export/steps.c \
	%D%/render/export/timers.c \
	%D%/render/export/notes.c \
	%D%/render/export/perfetto.c \
	%D%/render/export/profile.c %D%/render/export/profile.h \
	%D%/render/filter_file.c \
	%D%/render/hang.h \
	%D%/render/hang_dot.c \
	%D%/render/hang_json.c \
	%D%/render/hang_stacks.c %D%/render/hang_stacks.h \
	%D%/render/hang_text.c \
	%D%/render/html/data.h \
	%D%/render/html/diagnosis.c \
	%D%/render/html/history.c \
	%D%/render/html/lanes.c %D%/render/html/lanes.h \
	%D%/render/html/links.c \
	%D%/render/html/marks.c %D%/render/html/marks.h \
	%D%/render/html/packed.c %D%/render/html/packed.h \
	%D%/render/html/page.c %D%/render/html/page.h \
	%D%/render/html/samples.c \
	%D%/render/html/source.h \
	%D%/render/html/stacks.c \
	%D%/render/html/steps.c \
	%D%/render/html/timeline.c \
	%D%/render/html/traffic.c \
	%D%/render/json.c %D%/render/json.h \
	%D%/render/steps.h \
	%D%/render/steps_csv.c \
	%D%/render/steps_json.c \
	%D%/render/summary.h \
	%D%/render/summary_json.c \
	%D%/render/summary_text.c \
	%D%/render/table.c %D%/render/table.h

if HAVE_OTF2
tools_pak_pak_CPPFLAGS += $(OTF2_CFLAGS)
tools_pak_pak_LDADD += $(OTF2_LIBS)
tools_pak_pak_SOURCES += \
	%D%/render/export/otf2.c \
	%D%/render/export/otf2_archive.c %D%/render/export/otf2_archive.h \
	%D%/render/export/otf2_calls.c %D%/render/export/otf2_calls.h \
	%D%/render/export/otf2_files.c %D%/render/export/otf2_files.h \
	%D%/render/export/otf2_records.c %D%/render/export/otf2_records.h
endif

include tools/pak/render/html/Makefile.inc
