#include "output/files/stack_totals.h"

#include "format/stack_text.h"
#include "observe/binaries.h"
#include "observe/look.h"
#include "observe/sample_table.h"
#include "observe/sampler.h"

static void write_stack(struct pak_stack_totals const *totals, struct pak_recorder *recorder,
                        uint64_t number, struct pak_stream *stream)
{
    struct pak_thread *const own = pak_recorder_find_thread(recorder, totals->scratch->tid);
    int64_t const thread = own ? (int64_t)PAK_GET(own->number) : -1;
    pak_stream_advance(
        stream, pak_put_thread_stack(stream->at, number, totals->scratch, thread, totals->origin));
}

static void write_samples(struct pak_stream *stream)
{
    struct pak_sampling const sampling = pak_sampler_totals();
    pak_stream_advance(stream, pak_put_sampling(stream->at, &sampling));
    struct pak_sample_node node;
    for (int i = 0, size = pak_sample_table_size(); i < size; i++)
        if (pak_sample_table_read(i, &node))
            pak_stream_advance(stream, pak_put_sample_node(stream->at, (uint64_t)i, &node));
}

/* They come last, so that they include all that the lines before refer to. */
static void write_binaries(struct pak_stream *stream)
{
    struct pak_known_binary *binary = NULL;
    for (unsigned i = 0; (binary = pak_known_binary(i)); i++)
        if (PAK_GET(binary->is_used))
            pak_stream_advance(stream, pak_put_binary(stream->at, i, binary->path, binary->build_id,
                                                      binary->function));
}

void pak_stack_totals_write(struct pak_stack_totals const *totals, struct pak_recorder *recorder,
                            struct pak_stream *stream)
{
    uint64_t count = 0;
    if (pak_cause_read_stack(totals->cause, totals->scratch))
        write_stack(totals, recorder, count++, stream);
    struct pak_look look;
    if (totals->has_look && pak_look_read(&look)) {
        pak_stream_advance(stream,
                           pak_put_look(stream->at, &look, totals->progress, totals->origin));
        for (int position = 0; pak_look_read_thread(&position, totals->scratch);)
            write_stack(totals, recorder, count++, stream);
    }
    if (totals->has_samples)
        write_samples(stream);
    if (count > 0 || totals->has_samples)
        write_binaries(stream);
}
