/* What `pak hang` says about the run. */
#include "analysis/hang/answer.h"
#include "analysis/hang/drawing.h"
#include "analysis/hang/phrase.h"
#include "analysis/hang/sample.h"
#include "render/html/data.h"

static void add_graph(bool *ok, cJSON *object, struct hang_answer const *answer)
{
    struct hang_drawing drawing = hang_draw(&answer->diagnosis, &answer->groups);
    cJSON *const boxes = pak_json_add(ok, object, "boxes", cJSON_CreateArray());
    for (size_t i = 0; i < drawing.box_count + drawing.has_unknown; i++) {
        bool const is_known = i < drawing.box_count;
        cJSON *const box = pak_json_add(ok, boxes, NULL, cJSON_CreateObject());
        pak_json_add(ok, box, "label",
                     pak_json_text(is_known ? drawing.boxes[i].label : "not known"));
        pak_json_add(ok, box, "culprit", cJSON_CreateBool(is_known && drawing.boxes[i].is_culprit));
    }
    cJSON *const arrows = pak_json_add(ok, object, "arrows", cJSON_CreateArray());
    for (size_t i = 0; i < drawing.arrow_count; i++) {
        cJSON *const arrow = pak_json_add(ok, arrows, NULL, cJSON_CreateObject());
        pak_json_add(ok, arrow, "from", pak_json_count(drawing.arrows[i].from));
        pak_json_add(ok, arrow, "to", pak_json_count(drawing.arrows[i].to));
        pak_json_add(ok, arrow, "choice", cJSON_CreateBool(drawing.arrows[i].is_choice));
        pak_json_add(ok, arrow, "cycle", cJSON_CreateBool(drawing.arrows[i].is_on_cycle));
    }
    hang_drawing_free(&drawing);
}

static void add_answer(bool *ok, cJSON *document, struct hang_answer const *answer)
{
    enum hang_verdict const verdict = answer->diagnosis.verdict;
    cJSON *const object = pak_json_add(ok, document, "diagnosis", cJSON_CreateObject());
    pak_json_add(ok, object, "verdict", pak_json_text(hang_verdict_name(verdict)));
    pak_json_add(ok, object, "finding", cJSON_CreateBool(hang_verdict_is_finding(verdict)));
    pak_json_add(ok, object, "reason", pak_json_text(answer->reason));
    pak_json_add(ok, object, "notes", pak_json_text(answer->notes));
    add_graph(ok, object, answer);

    char *text = NULL;
    size_t length = 0;
    FILE *const out = hang_text_begin(&text, &length);
    hang_render_text(out, answer, false);
    hang_text_end(out);
    pak_json_add(ok, object, "text", pak_json_text(text));
    free(text);
}

static struct html_culprits first_culprits(struct hang_diagnosis const *diagnosis)
{
    struct html_culprits culprits = {0};
    for (size_t i = 0; i < diagnosis->job->rank_count; i++)
        if (diagnosis->is_culprit[i] && culprits.count < PAK_COUNT_OF(culprits.ranks))
            culprits.ranks[culprits.count++] = diagnosis->job->ranks[i].world_rank;
    return culprits;
}

bool html_add_diagnosis(bool *ok, cJSON *document, struct pak_run *run, pak_ns_t after,
                        struct html_culprits *culprits)
{
    struct hang_job job;
    bool const is_readable = hang_sample(&job, run) && job.rank_count > 0;
    if (is_readable) {
        struct hang_answer answer;
        hang_answer_find(&answer, &job, (struct hang_limits){after, PAK_FOREVER});
        add_answer(ok, document, &answer);
        *culprits = first_culprits(&answer.diagnosis);
        hang_answer_free(&answer);
    }
    hang_job_free(&job);
    return is_readable;
}
