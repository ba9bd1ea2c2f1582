#include "output/files/core_meter.h"

#include "format/comment_parts.h"

/* A busy thread has asked for a core in one of so many moments, and for longer than it takes to
 * start one. */
enum { BUSY_ONE_IN = 10 };
#define LEAST_BUSY_TIME (100 * PAK_MILLISECOND)

/* A finer figure would change the totals in each interval. */
enum { PERCENT_STEP = 10 };

void pak_core_meter_init(struct pak_core_meter *meter, pak_ns_t now)
{
    pak_cores_read(&meter->latest, PAK_FOREVER);
    meter->began = now;
    meter->idle_then = meter->latest.host_idle;
}

pak_ns_t pak_core_meter_measure(struct pak_core_meter *meter, pak_ns_t now)
{
    struct pak_cores *const cores = &meter->latest;
    pak_ns_t const queued_before = cores->queued;
    pak_ns_t const elapsed = pak_ns_max(now - meter->began, LEAST_BUSY_TIME);
    pak_cores_read(cores, pak_ns_max(elapsed / BUSY_ONE_IN, LEAST_BUSY_TIME));
    if (cores->busy_threads >= meter->busy_threads || elapsed > 2 * meter->last_busy) {
        meter->busy_threads = cores->busy_threads;
        meter->allowed = cores->allowed;
        meter->last_busy = elapsed;
    }
    pak_ns_t const step = elapsed / (100 / PERCENT_STEP);
    pak_ns_t const idle = pak_ns_max(cores->host_idle - meter->idle_then, 0);
    meter->idle_percent = (int)(idle / step + (idle % step > step / 2)) * PERCENT_STEP;
    /* A thread that has ended takes its time out of the sum. */
    return pak_ns_max(cores->queued - queued_before, 0);
}

static char *put_cores(char *out, cpu_set_t const *set)
{
    char const *separator = "";
    for (int first = 0, end = 0; first < CPU_SETSIZE; first = end + 1) {
        for (end = first; end < CPU_SETSIZE && CPU_ISSET(end, set);)
            end++;
        if (end == first)
            continue;
        out = pak_put_optional(pak_put_string(out, separator), first);
        out = end > first + 1 ? pak_put_optional(pak_put_string(out, "-"), end - 1) : out;
        separator = "+";
    }
    return out;
}

_Static_assert(CPU_SETSIZE * sizeof "+1023" < PAK_LINE_BYTES, "any set fits a line");

void pak_core_meter_write(struct pak_core_meter const *meter, struct pak_stream *stream)
{
    char *out = count_part(put_key(stream->at, "cores"), "busy_threads", meter->busy_threads);
    out = count_part(out, "idle_percent", meter->idle_then > 0 ? meter->idle_percent : -1);
    pak_stream_advance(stream, end_line(put_cores(begin_part(out, "allowed"), &meter->allowed)));
}
