LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-plt $(CJSON_CFLAGS)

# Built without MPI's headers, which keeps MPI out of these layers.
noinst_LTLIBRARIES += src/libcore.la
src_libcore_la_CPPFLAGS = $(AM_CPPFLAGS) -DPAK_WITHOUT_MPI
src_libcore_la_CFLAGS = $(LIBRARY_CFLAGS)
src_libcore_la_LIBADD = $(CJSON_LIBS) -lm
src_libcore_la_SOURCES = \
	src/base/compiler.h \
	src/base/guard.c \
	src/base/guard.h \
	src/base/hash.h \
	src/base/lock.c \
	src/base/lock.h \
	src/base/log.c \
	src/base/log.h \
	src/base/memory.h \
	src/base/nanoseconds.h \
	src/base/problems.c \
	src/base/problems.h \
	src/base/pulse.h \
	src/base/registry.c \
	src/base/registry.h \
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
	src/format/step_text.c \
	src/format/step_text.h \
	src/output/cause.c \
	src/output/cause.h \
	src/output/file.c \
	src/output/file.h \
	src/output/helper.c \
	src/output/helper.h \
	src/output/jobs.c \
	src/output/launch.c \
	src/output/launch.h \
	src/output/metadata.c \
	src/output/metadata.h \
	src/output/mode.h \
	src/output/mode_at_finalize.c \
	src/output/mode_instant.c \
	src/output/mode_live.c \
	src/output/open_file.c \
	src/output/open_file.h \
	src/output/orphan.c \
	src/output/orphan.h \
	src/output/output.c \
	src/output/output.h \
	src/output/plan.h \
	src/output/rescue.c \
	src/output/rescue.h \
	src/output/run_directory.c \
	src/output/run_directory.h \
	src/output/signal_stack.c \
	src/output/signal_stack.h \
	src/output/signals.c \
	src/output/signals.h \
	src/output/step_file.c \
	src/output/step_file.h \
	src/output/stream.c \
	src/output/stream.h \
	src/output/totals.c \
	src/output/totals.h \
	src/output/trace_file.c \
	src/output/trace_file.h \
	src/output/watchdog.c \
	src/output/watchdog.h \
	src/output/writer.c \
	src/output/writer.h \
	src/record/calendar.c \
	src/record/calendar.h \
	src/record/clock.c \
	src/record/clock.h \
	src/record/component.h \
	src/record/couplings.c \
	src/record/couplings.h \
	src/record/event.h \
	src/record/fields.c \
	src/record/fields.h \
	src/record/filter.c \
	src/record/filter.h \
	src/record/literals.c \
	src/record/literals.h \
	src/record/mpi_details.h \
	src/record/mpi_record.c \
	src/record/mpi_record.h \
	src/record/names.c \
	src/record/names.h \
	src/record/open_events.c \
	src/record/open_events.h \
	src/record/recorder.c \
	src/record/recorder.h \
	src/record/ring.c \
	src/record/ring.h \
	src/record/run_facts.c \
	src/record/run_facts.h \
	src/record/sequence_lock.h \
	src/record/thread.h \
	src/record/timer_tree.c \
	src/record/timer_tree.h \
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
	src/settings.c \
	src/settings.h

noinst_LTLIBRARIES += src/libcalls.la
# An MPI error handler may throw a C++ exception through the preload library's handlers.
src_libcalls_la_CFLAGS = $(LIBRARY_CFLAGS) -fexceptions $(MPI_CFLAGS)
src_libcalls_la_LIBADD = src/libcore.la $(MPI_LIBS)
src_libcalls_la_SOURCES = \
	src/annotations.c \
	src/at_exit.c \
	src/collective/bridges.c \
	src/collective/bridges.h \
	src/collective/clock_offset.c \
	src/collective/foreign_mpi.h \
	src/collective/group.c \
	src/collective/group.h \
	src/collective/reduce_profile.c \
	src/collective/retired.c \
	src/collective/retired.h \
	src/collective/wtime.c \
	src/collective/wtime.h \
	src/events.c \
	src/filter_file.c \
	src/life_cycle.c \
	src/object.h \
	src/pak.c \
	src/pmpi/blocking.c \
	src/pmpi/call.h \
	src/pmpi/call_sites.c \
	src/pmpi/comm_entries.c \
	src/pmpi/comm_entries.h \
	src/pmpi/comms.c \
	src/pmpi/comms.h \
	src/pmpi/datatypes.c \
	src/pmpi/datatypes.h \
	src/pmpi/handles.c \
	src/pmpi/handles.h \
	src/pmpi/life_cycle.c \
	src/pmpi/operation.c \
	src/pmpi/operation.h \
	src/pmpi/polls.c \
	src/pmpi/polls.h \
	src/pmpi/requests.c \
	src/pmpi/requests.h \
	src/pmpi/tracer.c \
	src/pmpi/tracer.h \
	src/pmpi/waits.c \
	src/preloaded.c \
	src/report.c \
	src/run_facts.c \
	src/timers.c

# nodelete: hooks for exit, fork and thread exit point into the library.
lib_LTLIBRARIES += src/libpak.la
src_libpak_la_SOURCES =
src_libpak_la_LIBADD = src/libcalls.la
# Clang 14 ignores -fno-plt on AArch64, and a signal handler must not enter the dynamic linker.
src_libpak_la_LDFLAGS = -version-info $(PAK_LT_VERSION) -no-undefined -Wl,-z,nodelete -Wl,-z,now

# Links neither MPI nor libpak, so that it does nothing to a process until that calls MPI.
if HAVE_SHARED
lib_LTLIBRARIES += src/libpak_mpi.la
endif
src_libpak_mpi_la_CFLAGS = $(LIBRARY_CFLAGS)
src_libpak_mpi_la_LDFLAGS = -shared -version-info $(PAK_LT_VERSION) -no-undefined -Wl,-z,nodelete
src_libpak_mpi_la_SOURCES = src/base/log.c src/pmpi/entry_points.c src/pmpi/functions.def \
	src/pmpi/loader.c src/pmpi/loader.h src/pmpi/pmix_abort.c

include src/functions/Makefile.inc
