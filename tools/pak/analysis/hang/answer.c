#include "analysis/hang/answer.h"

#include "analysis/hang/reason.h"

#include <stdlib.h>

void hang_answer_find(struct hang_answer *answer, struct hang_job const *job,
                      struct hang_limits limits)
{
    hang_diagnose(&answer->diagnosis, job, limits);
    answer->groups = hang_groups_form(&answer->diagnosis);
    answer->reason = hang_reason(&answer->diagnosis, &answer->groups);
    answer->notes = hang_notes(&answer->diagnosis, &answer->groups);
}

void hang_answer_free(struct hang_answer *answer)
{
    free(answer->notes);
    free(answer->reason);
    hang_groups_free(&answer->groups);
    hang_diagnosis_free(&answer->diagnosis);
}
