#include "output/files/totals.h"

#include "format/mpi_text.h"
#include "format/step_text.h"
#include "output/files/thread_totals.h"

void pak_clock_log_add(struct pak_clock_log *log, struct pak_clock_reading reading)
{
    struct pak_clock_reading *const readings = log->readings;
    int count = log->count;
    if (count >= 2 && readings[count - 1].time - readings[count - 2].time < log->spacing)
        count--;
    if (count == PAK_CLOCK_LOG_SIZE) {
        count /= 2;
        for (size_t i = 1; i < (size_t)count; i++)
            readings[i] = readings[2 * i];
        log->spacing = (reading.time - readings[0].time) / count;
    }
    readings[count] = reading;
    log->count = count + 1;
}

/* Numbers the thread's call paths from `first`, and returns the next free number. */
static int64_t write_timers(struct pak_thread *thread, int64_t first, uint64_t slope, bool has_mpi,
                            struct pak_stream *stream)
{
    pak_ticks_t const now = pak_clock_now();
    int64_t number = first;
    PAK_FOR_EACH_TIMER_NODE (node, &thread->timers) {
        struct pak_timer_totals const timer = {
            .parent = node->parent->index < 0 ? -1 : first + node->parent->index,
            .thread = PAK_GET(thread->number),
            .figures = pak_thread_timer_figures(thread, node, now, slope),
            .has_mpi = has_mpi,
            .name = node->name,
        };
        pak_stream_advance(stream, pak_put_timer_totals(stream->at, (uint64_t)number++, &timer));
    }
    return number;
}

static uint64_t write_fields(struct pak_thread *thread, uint64_t number, uint64_t slope,
                             bool has_coupler, struct pak_stream *stream)
{
    for (struct pak_field *field = PAK_ACQUIRE(thread->fields.first); field;
         field = PAK_ACQUIRE(field->next)) {
        struct pak_field_totals const totals = pak_field_sample(field);
        pak_stream_advance(stream, pak_put_field_totals(stream->at, number++, &field->label,
                                                        &totals, slope, has_coupler));
    }
    return number;
}

static void write_mpi_totals(struct pak_recorder *recorder, uint64_t slope,
                             struct pak_stream *stream)
{
    uint64_t functions = 0;
    uint64_t peers = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        struct pak_mpi_totals *const totals = PAK_ACQUIRE(thread->mpi);
        if (!totals)
            continue;
        for (int id = 0; id < PAK_MAX_MPI_FUNCTIONS; id++) {
            struct pak_function_totals const sum = pak_site_table_sum(&totals->sites, id);
            if (sum.calls > 0 || sum.bytes > 0)
                pak_stream_advance(stream,
                                   pak_put_function_totals(stream->at, functions++,
                                                           recorder->mpi->functions[id],
                                                           PAK_GET(thread->number), &sum, slope));
        }
        for (struct pak_peer_totals *peer = PAK_ACQUIRE(totals->newest_peer); peer;
             peer = peer->older)
            pak_stream_advance(stream, pak_put_peer_totals(stream->at, peers++, peer));
    }
}

static void write_mpi_record(struct pak_mpi_record *record, struct pak_stream *stream)
{
    uint64_t number = 0;
    struct pak_comm_summary comm;
    for (struct pak_comm_entry *entry = PAK_ACQUIRE(record->newest_comm); entry;
         entry = entry->older)
        if (pak_sequence_read(&entry->version, &comm, &entry->summary, sizeof comm))
            pak_stream_advance(stream, pak_put_comm(stream->at, number++, &comm));
    number = 0;
    for (struct pak_module *module = PAK_ACQUIRE(record->newest_module); module;
         module = module->older)
        if (module->path[0])
            pak_stream_advance(stream, pak_put_module(stream->at, number++, module));
}

static void write_run_facts(struct pak_run_facts *facts, pak_ns_t origin, struct pak_stream *stream)
{
    struct pak_step_summary const steps = pak_run_facts_steps(facts);
    if (steps.count > 0)
        pak_stream_advance(stream, pak_put_step_summary(stream->at, &steps, origin));
    uint64_t number = 0;
    /* The value is copied into the far end of the line's room, as a signal's stack is small. */
    PAK_FOR_EACH_METADATA (entry, facts) {
        char *const value = stream->at + PAK_LINE_BYTES - PAK_METADATA_VALUE_BYTES;
        pak_stream_advance(stream, pak_put_metadata(stream->at, number++, entry->key,
                                                    pak_metadata_value(entry, value)));
    }
}

static void write_clock_log(struct pak_clock_log const *log,
                            char *(*put)(char *, uint64_t, struct pak_clock_reading const *),
                            struct pak_stream *stream)
{
    for (int i = 0; i < log->count; i++)
        pak_stream_advance(stream, put(stream->at, (uint64_t)i, &log->readings[i]));
}

void pak_totals_write(struct pak_totals const *totals, struct pak_stream *stream)
{
    uint64_t const slope = pak_clock_mean_slope();
    pak_history_write_rest(totals->history, stream);
    pak_stream_advance(stream, pak_put_counts(stream->at, &totals->counts));
    pak_core_meter_write(&totals->history->cores, stream);

    pak_ns_t const origin = totals->stacks.origin;
    if (totals->recorder->mpi)
        pak_stream_advance(stream, pak_put_mpi_span(stream->at, totals->recorder->mpi, origin));
    if (totals->recorder->names.filter)
        pak_stream_advance(stream, pak_put_filter(stream->at, totals->recorder->names.filter));
    write_run_facts(&totals->recorder->facts, origin, stream);
    struct pak_own_collectives *const own = &totals->recorder->own_collectives;
    if (PAK_GET(own->group) != 0 || PAK_GET(own->changed) != 0)
        pak_stream_advance(stream, pak_put_own_collectives(stream->at, own, origin));
    pak_thread_totals_write(totals->recorder, origin, stream);

    int64_t timers = 0;
    PAK_FOR_EACH_THREAD (thread, totals->recorder)
        timers = write_timers(thread, timers, slope, totals->recorder->mpi, stream);
    uint64_t fields = 0;
    PAK_FOR_EACH_THREAD (thread, totals->recorder)
        fields = write_fields(thread, fields, slope, totals->counts.coupler, stream);
    uint64_t couplings = 0;
    for (struct pak_coupling *coupling = PAK_ACQUIRE(totals->recorder->couplings.first); coupling;
         coupling = PAK_ACQUIRE(coupling->next))
        pak_stream_advance(stream, pak_put_coupling(stream->at, couplings++, coupling));
    if (totals->recorder->mpi) {
        write_mpi_totals(totals->recorder, slope, stream);
        write_mpi_record(totals->recorder->mpi, stream);
    }

    write_clock_log(totals->clock_checks, pak_put_clock_check, stream);
    write_clock_log(totals->wall_clock, pak_put_wall_clock, stream);
    pak_stack_totals_write(&totals->stacks, totals->recorder, stream);
}
