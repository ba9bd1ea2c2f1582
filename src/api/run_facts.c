/* The public calls that describe the run: time steps and metadata. */
#include "api/object.h"

#include "base/guard.h"

int pak_step(struct pak *pak, char const *datetime)
{
    if (!pak_is_usable(pak))
        return 0;
    pak_ticks_t const ticks = pak_clock_now();
    pak_ns_t const now = pak_clock_to_ns(ticks);
    datetime = datetime ? datetime : "";
    if (strnlen(datetime, PAK_MAX_NAME_BYTES + 1) > PAK_MAX_NAME_BYTES)
        return pak_refuse(pak, PAK_ERR_NAME_TOO_LONG, __func__, datetime);

    struct pak_model_date date;
    bool const is_dated = pak_model_date_parse(datetime, &date);
    uint64_t const number =
        pak_run_facts_add_step(&pak->recorder->facts, is_dated ? &date : NULL, now);
    int status = pak->is_tracing ? pak_record_step_mark(pak, datetime, ticks) : 0;
    if (pak->output && pak_output_wants_steps(pak->output)) {
        pak_ns_t const origin = pak_plan_origin(&pak->plan);
        struct pak_guard guard;
        pak_guard_enter(&guard);
        int const error =
            pak_output_add_step(pak->output, (struct pak_step_row){.step = number,
                                                                   .datetime = datetime,
                                                                   .ticks = ticks,
                                                                   .tstart = pak->started - origin,
                                                                   .tend = now - origin});
        pak_guard_leave(&guard);
        status = error ? pak_refuse(pak, error, __func__, datetime) : status;
    }
    return status;
}

int pak_set_metadata(struct pak *pak, char const *key, char const *value)
{
    if (!pak_is_usable(pak))
        return 0;
    value = value ? value : "";
    struct pak_guard guard;
    pak_guard_enter(&guard);
    struct pak_name const *name = NULL;
    int result = pak_names_intern(&pak->recorder->names, key, &name);
    result = result < 0 ? result : pak_run_facts_set(&pak->recorder->facts, name, value);
    if (result > 0 && pak->output)
        pak_output_follow_metadata(pak->output);
    if (result < 0)
        pak_refuse(pak, result, __func__, key);
    else if (strcmp(name->text, PAK_CALENDAR_KEY) == 0 && pak_calendar_named(value) < 0)
        result =
            pak_problem(&pak->plan.problems, PAK_ERR_ARGUMENT,
                        "the calendar \"%.80s\" is kept as metadata, but is none of gregorian, "
                        "noleap, 360_day, julian and all_leap",
                        value);
    pak_guard_leave(&guard);
    return result < 0 ? result : 0;
}
