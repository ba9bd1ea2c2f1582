#include "hang/render.h"

#include "hang/reason.h"

enum hang_verdict hang_report(struct hang_job const *job, struct hang_limits limits,
                              enum hang_format format)
{
    struct hang_answer answer;
    hang_diagnose(&answer.diagnosis, job, limits);
    answer.groups = hang_groups_form(&answer.diagnosis);
    answer.reason = hang_reason(&answer.diagnosis);
    answer.notes = hang_notes(&answer.diagnosis);

    pak_run_print_problems(job->run);
    if (format == HANG_JSON)
        hang_render_json(stdout, &answer);
    else if (format == HANG_DOT)
        hang_render_dot(stdout, &answer);
    else
        hang_render_text(stdout, &answer, format == HANG_ALL_GROUPS);

    enum hang_verdict const verdict = answer.diagnosis.verdict;
    free(answer.notes);
    free(answer.reason);
    hang_groups_free(&answer.groups);
    hang_diagnosis_free(&answer.diagnosis);
    return verdict;
}
