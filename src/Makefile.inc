LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden $(NO_PLT_CFLAGS) $(CJSON_CFLAGS)

# Built without MPI's headers, which keeps MPI out of these layers.
noinst_LTLIBRARIES += src/libcore.la
src_libcore_la_CPPFLAGS = $(AM_CPPFLAGS) -DPAK_WITHOUT_MPI $(LIBUNWIND_CFLAGS) $(NVTX_CFLAGS)
src_libcore_la_CFLAGS = $(LIBRARY_CFLAGS)
src_libcore_la_LIBADD = $(CJSON_LIBS) -lm
src_libcore_la_SOURCES = \
	src/api/settings.c \
	src/api/settings.h \
	src/base/batch_job.h \
	src/base/cancellation.h \
	src/base/compiler.h \
	src/base/guard.c \
	src/base/guard.h \
	src/base/hash.h \
	src/base/lock.c \
	src/base/lock.h \
	src/base/log.c \
	src/base/log.h \
	src/base/memory.c \
	src/base/memory.h \
	src/base/nanoseconds.h \
	src/base/prefix.h \
	src/base/problems.c \
	src/base/problems.h \
	src/base/registry.c \
	src/base/registry.h \
	src/base/signal_action.h \
	src/base/signal_mask.h \
	src/base/time_limits.c \
	src/base/time_limits.h \
	src/base/write_progress.h \
	src/format/changes.c \
	src/format/changes.h \
	src/format/comment_parts.h \
	src/format/comments.c \
	src/format/comments.h \
	src/format/escape.c \
	src/format/escape.h \
	src/format/function_name.c \
	src/format/function_name.h \
	src/format/json.c \
	src/format/json.h \
	src/format/mpi_text.c \
	src/format/mpi_text.h \
	src/format/number.c \
	src/format/number.h \
	src/format/row.c \
	src/format/row.h \
	src/format/signature_rule.c \
	src/format/signature_rule.h \
	src/format/stack_text.c \
	src/format/stack_text.h \
	src/format/step_text.c \
	src/format/step_text.h \
	src/format/wait_text.c \
	src/format/wait_text.h \
	src/handlers/handler.h \
	src/handlers/nvtx.c \
	src/handlers/ranges.c \
	src/handlers/ranges.h \
	src/observe/binaries.c \
	src/observe/binaries.h \
	src/observe/cores.c \
	src/observe/cores.h \
	src/observe/cpu_timer.c \
	src/observe/cpu_timer.h \
	src/observe/cursor.c \
	src/observe/cursor.h \
	src/observe/deadline.h \
	src/observe/ending.c \
	src/observe/ending.h \
	src/observe/frame_pointer.c \
	src/observe/frame_pointer.h \
	src/observe/interrupted.c \
	src/observe/interrupted.h \
	src/observe/look.c \
	src/observe/look.h \
	src/observe/mappings.c \
	src/observe/mappings.h \
	src/observe/own_memory.c \
	src/observe/own_memory.h \
	src/observe/proc.c \
	src/observe/proc.h \
	src/observe/python.c \
	src/observe/python.h \
	src/observe/registers.c \
	src/observe/registers.h \
	src/observe/sample_table.c \
	src/observe/sample_table.h \
	src/observe/sampler.c \
	src/observe/sampler.h \
	src/observe/task.c \
	src/observe/task.h \
	src/observe/threads.c \
	src/observe/threads.h \
	src/observe/unwinder.c \
	src/observe/unwinder.h \
	src/output/files/call_kinds.c \
	src/output/files/call_kinds.h \
	src/output/files/cause.c \
	src/output/files/cause.h \
	src/output/files/checkpoints.c \
	src/output/files/checkpoints.h \
	src/output/files/core_meter.c \
	src/output/files/core_meter.h \
	src/output/files/deferred_signals.c \
	src/output/files/deferred_signals.h \
	src/output/files/file.c \
	src/output/files/file.h \
	src/output/files/history.c \
	src/output/files/history.h \
	src/output/files/launch.c \
	src/output/files/launch.h \
	src/output/files/looks.c \
	src/output/files/looks.h \
	src/output/files/metadata.c \
	src/output/files/metadata.h \
	src/output/files/mirror.c \
	src/output/files/mirror.h \
	src/output/files/newest.c \
	src/output/files/newest.h \
	src/output/files/open_file.c \
	src/output/files/open_file.h \
	src/output/files/plan.h \
	src/output/files/rank_files.c \
	src/output/files/rank_files.h \
	src/output/files/program_name.c \
	src/output/files/program_name.h \
	src/output/files/recent_calls.c \
	src/output/files/recent_calls.h \
	src/output/files/run_directory.c \
	src/output/files/run_directory.h \
	src/output/files/site_lines.c \
	src/output/files/site_lines.h \
	src/output/files/stack_totals.c \
	src/output/files/stack_totals.h \
	src/output/files/step_file.c \
	src/output/files/step_file.h \
	src/output/files/step_history.c \
	src/output/files/step_history.h \
	src/output/files/step_meter.c \
	src/output/files/step_meter.h \
	src/output/files/step_sum.c \
	src/output/files/step_sum.h \
	src/output/files/stream.c \
	src/output/files/stream.h \
	src/output/files/thread_totals.c \
	src/output/files/thread_totals.h \
	src/output/files/totals.c \
	src/output/files/totals.h \
	src/output/files/trace_file.c \
	src/output/files/trace_file.h \
	src/output/files/wait_meter.c \
	src/output/files/wait_meter.h \
	src/output/files/watchdog.c \
	src/output/files/watchdog.h \
	src/output/files/writer.c \
	src/output/files/writer.h \
	src/output/modes/helper.c \
	src/output/modes/helper.h \
	src/output/modes/mode.h \
	src/output/modes/mode_at_finalize.c \
	src/output/modes/mode_flight.c \
	src/output/modes/mode_instant.c \
	src/output/modes/mode_live.c \
	src/output/modes/own_threads.c \
	src/output/modes/own_threads.h \
	src/output/modes/sampler_thread.c \
	src/output/modes/sampler_thread.h \
	src/output/modes/schedule.c \
	src/output/modes/schedule.h \
	src/output/output.c \
	src/output/output.h \
	src/output/signals/signal_save.c \
	src/output/signals/signal_save.h \
	src/output/signals/signal_stack.c \
	src/output/signals/signal_stack.h \
	src/output/signals/signals.c \
	src/output/signals/signals.h \
	src/record/calendar.c \
	src/record/calendar.h \
	src/record/checkpoint.h \
	src/record/clock.c \
	src/record/clock.h \
	src/record/component.h \
	src/record/couplings.c \
	src/record/couplings.h \
	src/record/event.h \
	src/record/extremes.h \
	src/record/fields.c \
	src/record/fields.h \
	src/record/filter.c \
	src/record/filter.h \
	src/record/filter_match.c \
	src/record/literals.c \
	src/record/literals.h \
	src/record/mpi_details.h \
	src/record/mpi_record.c \
	src/record/mpi_record.h \
	src/record/names.c \
	src/record/names.h \
	src/record/native_stack.h \
	src/record/open_events.c \
	src/record/open_events.h \
	src/record/openmp.c \
	src/record/openmp.h \
	src/record/overhead.h \
	src/record/pause.h \
	src/record/recorder.c \
	src/record/recorder.h \
	src/record/ring.c \
	src/record/ring.h \
	src/record/run_facts.c \
	src/record/run_facts.h \
	src/record/sequence_lock.h \
	src/record/site_totals.c \
	src/record/site_totals.h \
	src/record/teams.c \
	src/record/teams.h \
	src/record/thread.c \
	src/record/thread.h \
	src/record/timer_tree.c \
	src/record/timer_tree.h \
	src/record/waits.c \
	src/record/waits.h \
	src/report/baseline.c \
	src/report/baseline.h \
	src/report/flat.c \
	src/report/labels.c \
	src/report/labels.h \
	src/report/options.c \
	src/report/options.h \
	src/report/profile.c \
	src/report/profile.h \
	src/report/rank_profile.c \
	src/report/rank_profile.h \
	src/report/render.c \
	src/report/render.h \
	src/report/render_csv.c \
	src/report/render_json.c \
	src/report/render_text.c \
	src/report/threads.c \
	src/report/threads.h \
	src/report/unmatched_rules.c \
	src/report/unmatched_rules.h

noinst_LTLIBRARIES += src/libcalls.la
# An MPI error handler may throw a C++ exception through the preload library's handlers.
src_libcalls_la_CFLAGS = $(LIBRARY_CFLAGS) -fexceptions $(MPI_CFLAGS)
src_libcalls_la_LIBADD = src/libcore.la $(MPI_LIBS)
src_libcalls_la_SOURCES = \
	src/api/annotations.c \
	src/api/at_exit.c \
	src/api/costs.c \
	src/api/events.c \
	src/api/filter_file.c \
	src/api/forward.c \
	src/api/life_cycle.c \
	src/api/object.h \
	src/api/pak.c \
	src/api/preloaded.c \
	src/api/report.c \
	src/api/run_facts.c \
	src/api/timer_control.c \
	src/api/timers.c \
	src/collective/clock_offset.c \
	src/collective/cross_world_comms.c \
	src/collective/cross_world_comms.h \
	src/collective/deferred_free.c \
	src/collective/deferred_free.h \
	src/collective/filter_matches.c \
	src/collective/foreign_mpi.h \
	src/collective/group.c \
	src/collective/group.h \
	src/collective/membership.c \
	src/collective/membership.h \
	src/collective/reduce_profile.c \
	src/collective/wtime.c \
	src/collective/wtime.h \
	src/intercept/coupler/adapter.c \
	src/intercept/coupler/adapter.h \
	src/intercept/coupler/call.h \
	src/intercept/coupler/field.c \
	src/intercept/coupler/field.h \
	src/intercept/couplers.c \
	src/intercept/couplers.h \
	src/intercept/mpi/attach.c \
	src/intercept/mpi/attach.h \
	src/intercept/mpi/blocking.c \
	src/intercept/mpi/blocking.h \
	src/intercept/mpi/call.h \
	src/intercept/mpi/call_sites.c \
	src/intercept/mpi/call_sites.h \
	src/intercept/mpi/comm_entries.c \
	src/intercept/mpi/comm_entries.h \
	src/intercept/mpi/comms.c \
	src/intercept/mpi/comms.h \
	src/intercept/mpi/datatypes.c \
	src/intercept/mpi/datatypes.h \
	src/intercept/mpi/dispatch.c \
	src/intercept/mpi/dispatch.h \
	src/intercept/mpi/error_names.c \
	src/intercept/mpi/error_names.h \
	src/intercept/mpi/fatal_errors.c \
	src/intercept/mpi/fatal_errors.h \
	src/intercept/mpi/function.h \
	src/intercept/mpi/handles.c \
	src/intercept/mpi/handles.h \
	src/intercept/mpi/life_cycle.c \
	src/intercept/mpi/life_cycle.h \
	src/intercept/mpi/model_handlers.c \
	src/intercept/mpi/model_handlers.h \
	src/intercept/mpi/operation.c \
	src/intercept/mpi/operation.h \
	src/intercept/mpi/pending.h \
	src/intercept/mpi/polls.c \
	src/intercept/mpi/polls.h \
	src/intercept/mpi/probed_messages.c \
	src/intercept/mpi/probed_messages.h \
	src/intercept/mpi/requests.c \
	src/intercept/mpi/requests.h \
	src/intercept/mpi/tracer.c \
	src/intercept/mpi/tracer.h \
	src/intercept/mpi/waits.c \
	src/intercept/mpi/waits.h \
	src/intercept/oasis/namcouple.c \
	src/intercept/oasis/namcouple.h \
	src/intercept/oasis/oasis.c \
	src/intercept/oasis/oasis.h \
	src/intercept/oasis/symbols.def \
	src/intercept/yac/config.c \
	src/intercept/yac/config.h \
	src/intercept/yac/dates.c \
	src/intercept/yac/dates.h \
	src/intercept/yac/symbols.def \
	src/intercept/yac/yac.c \
	src/intercept/yac/yac.h

# nodelete: hooks for exit, fork and thread exit point into the library.
lib_LTLIBRARIES += src/libpak.la
src_libpak_la_SOURCES =
# libtool passes on the libraries of a convenience library, but not their run paths.
src_libpak_la_LIBADD = src/libcalls.la $(CJSON_LIBS)
# Clang 14 ignores -fno-plt on AArch64, and a signal handler must not enter the dynamic linker.
src_libpak_la_LDFLAGS = -version-info $(PAK_LT_VERSION) -no-undefined -Wl,-z,nodelete -Wl,-z,now

# Links neither MPI nor libpak, so that it does nothing to a process until that calls MPI.
if HAVE_SHARED
lib_LTLIBRARIES += src/libpak_mpi.la
endif
src_libpak_mpi_la_CFLAGS = $(LIBRARY_CFLAGS)
COUPLERS_MAP = $(srcdir)/src/intercept/loader/couplers.map
src_libpak_mpi_la_LDFLAGS = -shared -version-info $(PAK_LT_VERSION) -no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(COUPLERS_MAP)
EXTRA_src_libpak_mpi_la_DEPENDENCIES = $(COUPLERS_MAP)
src_libpak_mpi_la_SOURCES = \
	src/base/log.c \
	src/intercept/loader/coupler_entry_points.c \
	src/intercept/loader/coupler_entry_points.h \
	src/intercept/loader/couplers.map \
	src/intercept/loader/entry_points.c \
	src/intercept/loader/exit.c \
	src/intercept/loader/loader.c \
	src/intercept/loader/loader.h \
	src/intercept/loader/words.h \
	src/intercept/mpi/functions.def

# loader.c and commands/launch/environment.c say what these two are for. Neither may lie where
# ldconfig or another program would look.
if HAVE_SHARED
INSTALL_HOOKS += install-preload-link
if HAS_MPICH_ABI
no_mpidir = $(pkglibdir)
no_mpi_DATA = src/.libs/pak/no_mpi.so
CLEANFILES += $(no_mpi_DATA)
endif
endif

src/.libs/pak/no_mpi.so: Makefile
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) -shared -nostdlib -Wl,-soname,$(PAK_MPI_SONAME) -o $@ -x c /dev/null

.PHONY: install-preload-link
install-preload-link:
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)'
	ln -sf ../libpak_mpi.so.0 '$(DESTDIR)$(pkglibdir)/libpak_mpi.so'

# The entry points for a relink. They are archives whatever else is built, since --wrap acts within
# one link, and position-independent, since that link may make a Python module.
if HAVE_SHARED
lib_LIBRARIES = src/libpak_oasis.a src/libpak_yac.a
pkgconfig_DATA += src/intercept/oasis/pak_oasis.pc src/intercept/yac/pak_yac.pc
endif
src_libpak_oasis_a_CFLAGS = $(LIBRARY_CFLAGS) -fPIC
src_libpak_oasis_a_SOURCES = src/intercept/loader/wrap_oasis.c src/intercept/loader/wrappers.h
src_libpak_yac_a_CFLAGS = $(LIBRARY_CFLAGS) -fPIC
src_libpak_yac_a_SOURCES = src/intercept/loader/wrap_yac.c
CONFIG_STATUS_DEPENDENCIES = $(srcdir)/src/intercept/oasis/symbols.def \
	$(srcdir)/src/intercept/yac/symbols.def

include src/bindings/functions/Makefile.inc
