#include "analysis/hang/answer.h"

#include "analysis/hang/reason.h"

#include <stdlib.h>

void hang_answer_find(struct hang_answer *answer, struct hang_job const *job,
                      struct hang_limits limits)
{
    hang_diagnose(&answer->diagnosis, job, limits);
    answer->groups = hang_groups_form(&answer->diagnosis);
    answer->reason = hang_reason(&answer->diagnosis);
    answer->notes = hang_notes(&answer->diagnosis);
}

void hang_answer_free(struct hang_answer *answer)
{
    free(answer->notes);
    free(answer->reason);
    hang_groups_free(&answer->groups);
    hang_diagnosis_free(&answer->diagnosis);
}

enum hang_verdict hang_report(struct hang_job const *job, struct hang_limits limits,
                              enum hang_format format)
{
    struct hang_answer answer;
    hang_answer_find(&answer, job, limits);

    pak_run_print_problems(job->run);
    if (format == HANG_JSON)
        hang_render_json(stdout, &answer);
    else if (format == HANG_DOT)
        hang_render_dot(stdout, &answer);
    else
        hang_render_text(stdout, &answer, format == HANG_ALL_GROUPS);

    enum hang_verdict const verdict = answer.diagnosis.verdict;
    hang_answer_free(&answer);
    return verdict;
}
