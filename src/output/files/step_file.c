#include "output/files/step_file.h"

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
    pak_step_meter_destroy(&steps->meter);
    pak_step_sum_destroy(&steps->step);
    pak_step_history_destroy(&steps->history);
    pak_step_sum_destroy(&steps->unwritten);
    free(steps->text.bytes);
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

int pak_step_file_compose(struct pak_step_file *steps, struct pak_output_plan const *plan,
                          struct pak_step_row step, bool may_wait)
{
    bool const has_room = !PAK_ACQUIRE(steps->is_pending);
    if (!pak_step_meter_read(&steps->meter, plan->recorder, step, has_room ? &steps->step : NULL))
        return PAK_ERR_NO_MEMORY;
    if (has_room) {
        steps->may_wait = may_wait;
        PAK_PUBLISH(steps->is_pending, true);
    }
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

/* Writes all that a new file starts with: the header, and in a merged file the history. */
static int fill(struct pak_step_file *steps, struct pak_output_plan const *plan,
                struct pak_file const *file)
{
    struct pak_step_text text = {0};
    if (!pak_step_text_reserve(&text))
        return ENOMEM;
    char const *const end = pak_put_step_header(text.bytes, plan->directory.run_id, &plan->place,
                                                steps->component, steps->is_merged);
    steps->header_size = text.length = (size_t)(end - text.bytes);
    steps->size = 0;
    int const error = pak_step_history_put(&steps->history, &text)
                          ? pak_file_write(file, text.bytes, text.length, &steps->size)
                          : ENOMEM;
    free(text.bytes);
    return error;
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
    if (error)
        return error;
    steps->component = name;
    error = fill(steps, plan, &steps->file);
    if (error)
        pak_file_remove(&steps->file);
    return error;
}

static void forget_unwritten(struct pak_step_file *steps)
{
    pak_step_sum_clear(&steps->unwritten);
    steps->text.length = 0;
}

/* If this fails, the old file stays, and says that it lacks the later steps. */
static int replace_by_history(struct pak_step_file *steps, struct pak_output_plan const *plan)
{
    struct pak_file draft;
    /* NFS would keep an open file as a .nfs file. The history has all that closing may lose. */
    pak_file_close(&steps->file);
    forget_unwritten(steps);
    steps->is_merged = true;
    int error = pak_file_create_draft(&draft, steps->file.path);
    error = error ? error : fill(steps, plan, &draft);
    error = error ? error : pak_file_confirm(&draft);
    error = error ? error : pak_file_rename(&draft, steps->file.path);
    if (error) {
        pak_file_remove(&draft);
        pak_file_append(steps->file.path, PAK_TRUNCATED_LINE, strlen(PAK_TRUNCATED_LINE));
    } else {
        steps->file = draft;
    }
    return error;
}

static int take_step(struct pak_step_file *steps, struct pak_output_plan const *plan)
{
    steps->text.length = 0;
    if (!pak_step_sum_add(&steps->unwritten, &steps->step) ||
        !pak_step_text_add(&steps->text, &steps->unwritten, steps->is_merged))
        return ENOMEM;
    uint64_t const limit = plan->options.max_step_bytes;
    if (limit == 0)
        return 0;
    uint64_t const allowed = limit > steps->header_size ? limit - steps->header_size : 0;
    if (!pak_step_history_add(&steps->history, &steps->step, allowed))
        return ENOMEM;
    bool const fits = steps->size - steps->header_size + steps->text.length <=
                      pak_step_history_room(&steps->history, allowed, steps->text.length);
    return fits ? 0 : replace_by_history(steps, plan);
}

void pak_step_file_flush(struct pak_step_file *steps, struct pak_output_plan *plan)
{
    if (steps->text.length == 0 || PAK_GET(steps->takes_no_more))
        return;
    uint64_t const whole_size = steps->size;
    pak_file_read_size_limit(&steps->file);
    int const error =
        pak_file_write(&steps->file, steps->text.bytes, steps->text.length, &steps->size);
    if (error)
        pak_file_cut(&steps->file, whole_size);
    forget_unwritten(steps);
    pak_step_file_check(steps, plan, error);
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
    if (!PAK_GET(steps->takes_no_more)) {
        int const error = steps->file.fd < 0 ? create(steps, plan) : 0;
        pak_step_file_check(steps, plan, error ? error : take_step(steps, plan));
    }
    if (!steps->is_merged || !steps->may_wait)
        pak_step_file_flush(steps, plan);
    PAK_PUBLISH(steps->is_pending, false);
}
