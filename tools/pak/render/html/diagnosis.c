/* What `pak hang` says about the run. */
#include "analysis/hang/drawing.h"
#include "analysis/hang/sample.h"
#include "analysis/hang/watch_limit.h"
#include "render/hang.h"
#include "render/html/data.h"
#include "util/text.h"

#include <stdlib.h>

enum { MOST_CULPRITS = 16 };

static void add_graph(cJSON *object, struct hang_answer const *answer)
{
    struct hang_drawing drawing = hang_draw(&answer->diagnosis, &answer->groups);
    cJSON *const boxes = json_add_array(object, "boxes");
    for (size_t i = 0; i < drawing.box_count + drawing.has_unknown; i++) {
        bool const is_known = i < drawing.box_count;
        cJSON *const box = json_add_object(boxes, NULL);
        json_add_text(box, "label", is_known ? drawing.boxes[i].label : "not known");
        json_add_flag(box, "culprit", is_known && drawing.boxes[i].is_culprit);
    }
    cJSON *const arrows = json_add_array(object, "arrows");
    for (size_t i = 0; i < drawing.arrow_count; i++) {
        cJSON *const arrow = json_add_object(arrows, NULL);
        json_add_count(arrow, "from", (int64_t)drawing.arrows[i].from);
        json_add_count(arrow, "to", (int64_t)drawing.arrows[i].to);
        json_add_flag(arrow, "choice", drawing.arrows[i].is_choice);
        json_add_flag(arrow, "cycle", drawing.arrows[i].is_on_cycle);
    }
    hang_drawing_free(&drawing);
}

static void add_answer(cJSON *document, struct hang_answer const *answer)
{
    enum hang_verdict const verdict = answer->diagnosis.verdict;
    cJSON *const object = json_add_object(document, "diagnosis");
    json_add_text(object, "verdict", hang_verdict_name(verdict));
    json_add_flag(object, "finding", hang_verdict_is_finding(verdict));
    json_add_text(object, "reason", answer->reason);
    json_add_text(object, "notes", answer->notes);
    add_graph(object, answer);

    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    hang_render_text(out, answer, false);
    char *const text = pak_text_end(&stream);
    json_add_text(object, "text", text);
    free(text);
}

static struct html_named_ranks first_culprits(struct hang_diagnosis const *diagnosis)
{
    struct html_named_ranks culprits = {0};
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->is_culprit[i] && culprits.count < MOST_CULPRITS)
            culprits.ranks[culprits.count++] = diagnosis->job->ranks[i].world_rank;
    return culprits;
}

bool html_add_diagnosis(cJSON *document, struct pak_run *run, pak_ns_t after,
                        struct html_named_ranks *culprits)
{
    struct hang_job job;
    bool const is_readable = hang_sample(&job, run) && job.rank_count > 0;
    if (is_readable) {
        struct hang_answer answer;
        hang_answer_find(&answer, &job, hang_limits_for(run, after, -1));
        add_answer(document, &answer);
        html_add_stacks(document, &answer.groups);
        *culprits = first_culprits(&answer.diagnosis);
        json_add(document, "culprits", cJSON_CreateIntArray(culprits->ranks, (int)culprits->count));
        hang_answer_free(&answer);
    }
    hang_job_free(&job);
    return is_readable;
}
