#include "output/files/history.h"

#include "base/lock.h"
#include "format/comment_parts.h"
#include "observe/proc.h"

#include <unistd.h>

enum { USUAL_LINE_BYTES = 100 };

void pak_history_init(struct pak_history *history, pak_ns_t origin, pak_ns_t interval)
{
    history->origin = origin;
    history->width = history->interval = interval;
    history->page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    history->sums.cpu = pak_ns_read(CLOCK_PROCESS_CPUTIME_ID);
}

static uint64_t resident_pages(void)
{
    char text[128];
    pak_proc_read_task_file(pak_own_tid(), "statm", text, sizeof text);
    char const *resident = pak_proc_skip(text, 1);
    return pak_proc_number(&resident, 10);
}

static pak_ns_t time_in_mpi(struct pak_recorder *recorder)
{
    pak_ticks_t ticks = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        struct pak_mpi_totals *const mpi = PAK_ACQUIRE(thread->mpi);
        for (int id = 0; mpi && id < PAK_MAX_MPI_FUNCTIONS; id++)
            ticks += PAK_GET(mpi->functions[id].ticks);
    }
    return pak_clock_scale(ticks, pak_clock_mean_slope());
}

static void extend(struct pak_history_bin *bin, struct pak_history_bin const *next)
{
    bin->end = next->end;
    bin->mpi += next->mpi;
    bin->cpu += next->cpu;
    bin->memory = next->memory > bin->memory ? next->memory : bin->memory;
}

static void merge_pairs(struct pak_history *history)
{
    history->count /= 2;
    for (size_t i = 0; i < (size_t)history->count; i++) {
        history->bins[i] = history->bins[2 * i];
        extend(&history->bins[i], &history->bins[2 * i + 1]);
    }
    history->width = history->bins[history->count - 1].end / history->count;
    history->unchanged = 0;
}

static struct pak_history_bin *bin_to_extend(struct pak_history *history)
{
    if (history->count > 0) {
        struct pak_history_bin *const last = &history->bins[history->count - 1];
        pak_ns_t const start = history->count > 1 ? last[-1].end : 0;
        if (last->end - start + history->interval / 2 < history->width)
            return last;
    }
    if (history->count == PAK_HISTORY_BINS)
        merge_pairs(history);
    history->bins[history->count] = (struct pak_history_bin){0};
    return &history->bins[history->count++];
}

/* A sum that seems to have fallen stays, and the next bin gets the rest. */
static pak_ns_t advance(pak_ns_t *sum, pak_ns_t now)
{
    pak_ns_t const gain = now > *sum ? now - *sum : 0;
    *sum += gain;
    return gain;
}

void pak_history_measure(struct pak_history *history, struct pak_recorder *recorder)
{
    struct pak_history_bin const gain = {
        .end = pak_clock_now_ns() - history->origin,
        .mpi = advance(&history->sums.mpi, time_in_mpi(recorder)),
        .cpu = advance(&history->sums.cpu, pak_ns_read(CLOCK_PROCESS_CPUTIME_ID)),
        .memory = resident_pages() * history->page_bytes,
    };
    extend(bin_to_extend(history), &gain);
    extend(&history->rest, &gain);
}

static void write_bin(struct pak_history_bin const *bin, int number, struct pak_stream *stream)
{
    char *out = begin_parts(stream->at, "history", (uint64_t)number);
    out = time_part(out, "end", bin->end);
    out = time_part(out, "mpi", bin->mpi);
    out = time_part(out, "cpu", bin->cpu);
    pak_stream_advance(stream, end_parts(count_part(out, "memory", (int64_t)bin->memory)));
}

void pak_history_write(struct pak_history *history, struct pak_stream *stream)
{
    if (history->count == 0)
        return;
    history->written = history->unchanged = history->count - 1;
    history->rest = history->bins[history->written];
    for (int i = 0; i < history->written; i++)
        write_bin(&history->bins[i], i, stream);
}

void pak_history_write_rest(struct pak_history const *history, struct pak_stream *stream)
{
    if (history->count > 0)
        write_bin(&history->rest, history->written, stream);
}

uint64_t pak_history_unwritten_bytes(struct pak_history const *history)
{
    int const full_bins = history->count > 0 ? history->count - 1 : 0;
    return (uint64_t)(full_bins - history->unchanged) * USUAL_LINE_BYTES;
}
