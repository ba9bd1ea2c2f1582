#include "output/files/history.h"

#include "base/lock.h"
#include "format/comment_parts.h"
#include "format/wait_text.h"
#include "observe/proc.h"

#include <unistd.h>

enum { USUAL_LINE_BYTES = 105, USUAL_WAIT_BYTES = 20 };

/* A time below one in so many of its bin is not worth its bytes. */
enum { WAIT_RESOLUTION = 1000, QUEUE_RESOLUTION = 50 };

void pak_history_init(struct pak_history *history, pak_ns_t origin, pak_ns_t interval,
                      int world_rank)
{
    /* Touched now, the bins do not show in themselves as a slow leak. */
    memset(history->bins, 0, sizeof history->bins);
    history->world_rank = world_rank;
    history->origin = origin;
    history->width = history->interval = interval;
    history->page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    history->cpu = pak_ns_read(CLOCK_PROCESS_CPUTIME_ID);
    pak_core_meter_init(&history->cores, pak_clock_now_ns() - origin);
}

static void measure_memory(struct pak_history_bin *bin, uint64_t page_bytes)
{
    char text[128];
    pak_proc_read_task_file(pak_own_tid(), "statm", text, sizeof text);
    char const *at = pak_proc_skip(text, 1);
    bin->memory = pak_proc_number(&at, 10) * page_bytes;
    bin->mapped = pak_proc_number(&at, 10) * page_bytes;
}

struct mpi_total {
    pak_ticks_t ticks;
    unsigned threads;
};

static struct mpi_total total_in_mpi(struct pak_recorder *recorder)
{
    struct mpi_total total = {0};
    PAK_FOR_EACH_THREAD (thread, recorder) {
        total.ticks += pak_thread_mpi_ticks(thread);
        total.threads += PAK_ACQUIRE(thread->mpi) != NULL;
    }
    return total;
}

/* A call that is just ending can make the total seem to fall, or leap by all its length. So the
 * gain is kept to what is possible. */
static pak_ns_t gain_in_mpi(struct pak_history *history, struct mpi_total total, pak_ns_t now)
{
    pak_ticks_t const possible =
        total.threads * pak_clock_ticks_in(pak_ns_max(now - history->measured, 0));
    pak_ticks_t gain = total.ticks > history->mpi_ticks ? total.ticks - history->mpi_ticks : 0;
    gain = gain < possible || history->count == 0 ? gain : possible;
    history->mpi_ticks = total.ticks;
    return pak_clock_scale(gain, pak_clock_mean_slope());
}

static void extend(struct pak_history_bin *bin, struct pak_history_bin const *next)
{
    bin->end = next->end;
    bin->mpi += next->mpi;
    bin->cpu += next->cpu;
    bin->queued += next->queued;
    if (next->memory > bin->memory) {
        bin->memory = next->memory;
        bin->mapped = next->mapped;
    }
    pak_waits_add_all(&bin->waits, &next->waits);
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

static pak_ns_t start_of(struct pak_history const *history, int number)
{
    return number > 0 ? history->bins[number - 1].end : 0;
}

static struct pak_history_bin *bin_to_extend(struct pak_history *history)
{
    if (history->count > 0) {
        struct pak_history_bin *const last = &history->bins[history->count - 1];
        if (last->end - start_of(history, history->count - 1) + history->interval / 2 <
            history->width)
            return last;
    }
    if (history->count == PAK_HISTORY_BINS)
        merge_pairs(history);
    history->bins[history->count] = (struct pak_history_bin){0};
    return &history->bins[history->count++];
}

/* A bin ends where its waits do. A system call may hold this thread up for long, so none comes
 * before the figures that are in memory. */
void pak_history_measure(struct pak_history *history, struct pak_recorder *recorder)
{
    struct pak_history_bin gain = {0};
    struct mpi_total const in_mpi = total_in_mpi(recorder);
    pak_ns_t const until = pak_wait_meter_measure(&history->meter, recorder, history->world_rank,
                                                  history->origin, &gain.waits);
    pak_ns_t const now = until - history->origin;
    gain.end = now;
    gain.mpi = gain_in_mpi(history, in_mpi, now);
    if (pak_checkpoints_take(&history->checkpoints, recorder, now, history->interval))
        history->unchanged = history->checkpoints_written = 0;

    gain.cpu = pak_ns_max(pak_ns_read(CLOCK_PROCESS_CPUTIME_ID) - history->cpu, 0);
    gain.queued = pak_core_meter_measure(&history->cores, now);
    measure_memory(&gain, history->page_bytes);
    history->measured = now;
    history->cpu += gain.cpu;
    extend(bin_to_extend(history), &gain);
    extend(&history->rest, &gain);
}

/* Each wait may have a name of any length, so the stream takes them one by one. */
static void write_waits(struct pak_waits waits, pak_ns_t bin_length, struct pak_stream *stream)
{
    pak_waits_trim(&waits, PAK_WAITS_WRITTEN, bin_length / WAIT_RESOLUTION);
    if (waits.rest >= PAK_MICROSECOND / 2)
        waits.items[waits.count++] = (struct pak_wait){.time = waits.rest};
    for (size_t i = 0; i < waits.count; i++)
        pak_stream_advance(
            stream, pak_put_wait(pak_put_string(stream->at, i ? "+" : " waits:"), &waits.items[i]));
}

static void write_bin(struct pak_history_bin const *bin, int number, pak_ns_t start,
                      struct pak_stream *stream)
{
    char *out = begin_parts(stream->at, "history", (uint64_t)number);
    out = time_part(out, "end", bin->end);
    out = time_part(out, "mpi", bin->mpi);
    out = time_part(out, "cpu", bin->cpu);
    if (bin->queued > (bin->end - start) / QUEUE_RESOLUTION)
        out = time_part(out, "queued", bin->queued);
    out = count_part(out, "mapped", (int64_t)bin->mapped);
    pak_stream_advance(stream, pak_put_uint(begin_part(out, "memory"), bin->memory));
    write_waits(bin->waits, bin->end - start, stream);
    pak_stream_advance(stream, end_line(stream->at));
}

static void write_from(struct pak_history *history, int bin, int checkpoint,
                       struct pak_stream *stream)
{
    if (history->count == 0)
        return;
    history->written = history->unchanged = history->count - 1;
    history->rest = history->bins[history->written];
    history->rest_start = start_of(history, history->written);
    /* In order of time, new lines do not move those that the file has. */
    int next = checkpoint;
    for (int i = bin; i < history->written; i++) {
        write_bin(&history->bins[i], i, start_of(history, i), stream);
        next = pak_checkpoints_write(&history->checkpoints, next, history->bins[i].end, stream);
    }
    history->checkpoints_written =
        pak_checkpoints_write(&history->checkpoints, next, PAK_FOREVER, stream);
}

void pak_history_write(struct pak_history *history, struct pak_stream *stream)
{
    write_from(history, 0, 0, stream);
}

void pak_history_write_news(struct pak_history *history, struct pak_stream *stream)
{
    write_from(history, history->written, history->checkpoints_written, stream);
}

void pak_history_write_rest(struct pak_history const *history, struct pak_stream *stream)
{
    if (history->count > 0)
        write_bin(&history->rest, history->written, history->rest_start, stream);
}

uint64_t pak_history_unwritten_bytes(struct pak_history const *history)
{
    uint64_t bytes = pak_checkpoints_bytes(&history->checkpoints, history->checkpoints_written);
    for (int i = history->unchanged; i < history->count - 1; i++) {
        size_t const waits = history->bins[i].waits.count;
        bytes += USUAL_LINE_BYTES +
                 USUAL_WAIT_BYTES * (waits < PAK_WAITS_WRITTEN ? waits : PAK_WAITS_WRITTEN);
    }
    return bytes;
}
