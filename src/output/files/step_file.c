#include "output/files/step_file.h"

#include "format/row.h"
#include "output/files/run_directory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void pak_step_file_init(struct pak_step_file *steps)
{
    steps->file.fd = -1;
}

void pak_step_file_destroy(struct pak_step_file *steps)
{
    free(steps->totals);
    free(steps->scratch);
    free(steps->text);
}

bool pak_step_file_is_wanted(struct pak_step_file *steps, struct pak_output_plan const *plan)
{
    struct pak_component const component = pak_component_current(&plan->recorder->component);
    if (PAK_GET(steps->takes_no_more))
        return false;
    if (component.rank >= 0)
        return component.rank == 0;
    return component.name ? plan->place.rank % plan->options.stride == 0 : plan->place.rank == 0;
}

static bool cover_timers(struct pak_step_file *steps, int count)
{
    if (count <= steps->timer_capacity)
        return true;
    struct pak_timer_sample *const totals = calloc(2 * (size_t)count, sizeof *totals);
    struct pak_timer_sample *const scratch = calloc(2 * (size_t)count, sizeof *scratch);
    if (!totals || !scratch) {
        free(totals);
        free(scratch);
        return false;
    }
    for (int i = 0; i < steps->timer_capacity; i++)
        totals[i] = steps->totals[i];
    free(steps->totals);
    free(steps->scratch);
    steps->totals = totals;
    steps->scratch = scratch;
    steps->timer_capacity = 2 * count;
    return true;
}

static void add_up_timers(struct pak_recorder *recorder, struct pak_timer_sample *sums, int count,
                          pak_ticks_t now)
{
    for (int i = 0; i < count; i++)
        sums[i] = (struct pak_timer_sample){0};
    PAK_FOR_EACH_THREAD (thread, recorder) {
        for (struct pak_timer_node *node = PAK_ACQUIRE(thread->timers.root.next); node;
             node = PAK_ACQUIRE(node->next)) {
            if (node->timer >= count)
                continue;
            struct pak_timer_sample const sample =
                pak_timer_tree_sample(&thread->timers, node, now);
            sums[node->timer].calls += sample.calls;
            sums[node->timer].inclusive += node->is_recursive ? 0 : sample.inclusive;
            sums[node->timer].exclusive += sample.exclusive;
        }
    }
}

static bool append_row(struct pak_step_file *steps, struct pak_step_row const *row)
{
    if (steps->capacity - steps->length < PAK_LINE_BYTES) {
        size_t const capacity = 2 * (steps->length + PAK_LINE_BYTES);
        char *const text = realloc(steps->text, capacity);
        if (!text)
            return false;
        steps->text = text;
        steps->capacity = capacity;
    }
    steps->length = (size_t)(pak_put_step_row(steps->text + steps->length, row) - steps->text);
    return true;
}

/* A racing sample may fall short. The total then stays, and the next step gets the rest. */
static uint64_t advance(uint64_t *total, uint64_t sample)
{
    uint64_t const gain = sample > *total ? sample - *total : 0;
    *total += gain;
    return gain;
}

int pak_step_file_compose(struct pak_step_file *steps, struct pak_output_plan const *plan,
                          struct pak_step_row step)
{
    struct pak_recorder *const recorder = plan->recorder;
    int const count = PAK_ACQUIRE(recorder->names.timer_count);
    if (!cover_timers(steps, count))
        return PAK_ERR_NO_MEMORY;
    add_up_timers(recorder, steps->scratch, count, step.ticks);
    step.tstart = steps->last_end ? steps->last_end : step.tstart;
    steps->last_end = step.tend;

    bool const has_room = !PAK_ACQUIRE(steps->is_pending);
    bool ok = true;
    uint64_t const slope = pak_clock_mean_slope();
    if (has_room)
        steps->length = 0;
    for (int timer = 0; timer < count; timer++) {
        struct pak_timer_sample *const total = &steps->totals[timer];
        struct pak_timer_sample const *const sample = &steps->scratch[timer];
        struct pak_step_row row = step;
        row.timer = recorder->names.timers[timer];
        row.calls = advance(&total->calls, sample->calls);
        row.inclusive = pak_clock_scale(advance(&total->inclusive, sample->inclusive), slope);
        row.exclusive = pak_clock_scale(advance(&total->exclusive, sample->exclusive), slope);
        if (has_room && (row.calls > 0 || row.inclusive > 0))
            ok = ok && append_row(steps, &row);
    }
    if (!has_room)
        return 0;
    if (!ok || !append_row(steps, &step))
        return PAK_ERR_NO_MEMORY;
    PAK_PUBLISH(steps->is_pending, true);
    return 0;
}

/* Without pak_set_component nobody knows which rank is first. It is taken to be one whose
 * component the writer before it does not have. */
static bool is_first(struct pak_output_plan const *plan, struct pak_component const *component)
{
    char path[PATH_MAX];
    int const before = plan->place.rank - (int)plan->options.stride;
    return component->rank == 0 || before < 0 ||
           pak_run_directory_csv_path(path, &plan->directory, "trace",
                                      pak_component_text(component), before) ||
           access(path, F_OK) != 0;
}

static int create(struct pak_step_file *steps, struct pak_output_plan const *plan)
{
    struct pak_component const component = pak_component_current(&plan->recorder->component);
    char const *const name = pak_component_text(&component);
    char path[PATH_MAX];
    if (!is_first(plan, &component))
        return EEXIST;
    int error = pak_run_directory_csv_path(path, &plan->directory, "timer_stats", name, -1);
    error = error ? error : pak_file_create_new(&steps->file, path);
    /* Two components' names may be the same as file names. */
    if (error == EEXIST && component.rank == 0) {
        error = pak_run_directory_csv_path(path, &plan->directory, "timer_stats", name,
                                           plan->place.rank);
        error = error ? error : pak_file_create_new(&steps->file, path);
    }
    char *const header = error ? NULL : malloc(PAK_LINE_BYTES);
    if (!header)
        return error ? error : ENOMEM;
    char const *const end = pak_put_step_header(header, plan->directory.run_id, &plan->place, name);
    error = pak_file_write(&steps->file, header, (size_t)(end - header), &steps->size);
    free(header);
    if (error)
        pak_file_remove(&steps->file);
    return error;
}

static int append(struct pak_step_file *steps, uint64_t max_bytes)
{
    bool const is_full = max_bytes > 0 && steps->size + steps->length > max_bytes;
    uint64_t const whole_size = steps->size;
    PAK_SET(steps->takes_no_more, is_full);
    pak_file_read_size_limit(&steps->file);
    int const error = is_full
                          ? pak_file_write(&steps->file, PAK_TRUNCATED_LINE,
                                           strlen(PAK_TRUNCATED_LINE), &steps->size)
                          : pak_file_write(&steps->file, steps->text, steps->length, &steps->size);
    if (error && pak_file_cut(&steps->file, whole_size) == 0)
        steps->size = whole_size;
    return error;
}

void pak_step_file_check(struct pak_step_file *steps, struct pak_output_plan *plan, int error)
{
    if (error)
        PAK_SET(steps->takes_no_more, true);
    if (error && error != EEXIST)
        pak_problem_with_file(&plan->problems, "cannot write",
                              steps->file.path[0] ? steps->file.path : plan->directory.path, error);
}

void pak_step_file_write(struct pak_step_file *steps, struct pak_output_plan *plan)
{
    if (!PAK_ACQUIRE(steps->is_pending))
        return;
    int error = steps->file.fd < 0 ? create(steps, plan) : 0;
    if (!error && !PAK_GET(steps->takes_no_more))
        error = append(steps, plan->options.max_bytes);
    pak_step_file_check(steps, plan, error);
    PAK_PUBLISH(steps->is_pending, false);
}
