#include "analysis/hang/drawing.h"

#include "analysis/hang/phrase.h"
#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>

enum { MOST_RANKS_DRAWN = 16, MOST_GROUPS_DRAWN = 40, CALLS_SHOWN = 3 };

enum arrow { NO_ARROW, ANY_OF_ARROW, ALL_OF_ARROW };

struct box {
    struct hang_member const *member; /* the first; NULL for the groups that did not fit */
    struct hang_set ranks;
};

/* The box after the last stands for all that the files do not show. */
struct drawing {
    struct hang_diagnosis const *diagnosis;
    struct box *boxes;
    size_t count;
    size_t *box_of; /* by rank */
};

static size_t index_of(struct hang_job const *job, struct hang_member const *member)
{
    return (size_t)(member->rank - job->ranks);
}

static void form_boxes(struct drawing *drawing, struct hang_groups const *groups)
{
    struct hang_job const *const job = drawing->diagnosis->job;
    bool const is_small = job->rank_count <= MOST_RANKS_DRAWN;
    for (size_t g = 0; g < groups->count; g++)
        for (size_t i = 0; i < groups->items[g].count; i++) {
            struct hang_member const *const member = &groups->items[g].members[i];
            if (is_small || (i == 0 && g <= MOST_GROUPS_DRAWN))
                PAK_APPEND(drawing->boxes, drawing->count)->member = member;
            else if (g > MOST_GROUPS_DRAWN)
                drawing->boxes[drawing->count - 1].member = NULL;
            drawing->box_of[index_of(job, member)] = drawing->count - 1;
        }
    for (size_t i = 0; drawing->count > 0 && i < job->rank_count; i++)
        hang_set_add(&drawing->boxes[drawing->box_of[i]].ranks, i);
}

static void say_places(FILE *out, struct hang_member const *member)
{
    size_t shown = 0;
    for (size_t i = 0; i < member->depth && shown < CALLS_SHOWN; i++) {
        struct hang_frame const *const frame = &member->stack[i];
        if ((i + 1 < member->depth && !frame[1].starts_thread) ||
            hang_has_stopped_polling(frame->pak, frame->row))
            continue;
        shown++;
        fprintf(out, "\n%s", hang_event(frame->row));
        if (frame->site)
            fprintf(out, "\n%s", hang_location(frame->site));
    }
    struct hang_rank const *const rank = member->rank;
    if (rank->fate != HANG_ACTIVE && rank->fate != HANG_KILLED)
        fprintf(out, "\n%s", member->state);
    else if (shown == 0 && hang_untraced_call(&member->threads))
        fprintf(out, "\n%s", hang_name(hang_untraced_call(&member->threads)));
    else if (shown == 0)
        fputs(rank->preloaded ? "\noutside MPI" : "\noutside any event", out);
}

static char *label_of(struct drawing const *drawing, size_t index)
{
    struct box const *const box = &drawing->boxes[index];
    struct pak_text_stream stream;
    FILE *const label = pak_text_begin(&stream);
    struct hang_job const *const job = drawing->diagnosis->job;
    if (job->is_one_program)
        fprintf(label, "%s ", hang_name(job->ranks->component));
    fputs(hang_ranks(job, box->ranks), label);
    if (box->member)
        say_places(label, box->member);
    else
        fputs("\nin various places", label);
    return pak_text_end(&stream);
}

static bool leads_to_unknown(struct drawing const *drawing, size_t node)
{
    struct hang_graph const *const graph = &drawing->diagnosis->graph;
    if (graph->out.first[node] == graph->out.first[node + 1])
        return graph->kinds[node] == HANG_OPAQUE;
    size_t const first = graph->out.nodes[graph->out.first[node]];
    return first >= drawing->diagnosis->job->rank_count && graph->kinds[first] == HANG_OPAQUE;
}

struct step {
    size_t node;
    enum arrow arrow;
};

/* The strongest arrow from the box's waits to each box. To be freed. */
static enum arrow *find_arrows(struct drawing const *drawing, struct box const *box)
{
    struct hang_graph const *const graph = &drawing->diagnosis->graph;
    struct hang_waits const *const waits = &drawing->diagnosis->waits;
    enum arrow *const arrows = pak_allocate(drawing->count + 1, sizeof *arrows);
    enum arrow *const reached = pak_allocate(graph->node_count, sizeof *reached);
    struct step *steps = NULL;
    size_t count = 0;
    for (size_t k = 0; k < box->ranks.count; k++)
        for (size_t i = waits->first[box->ranks.items[k]];
             i < waits->first[box->ranks.items[k] + 1]; i++)
            if (waits->items[i].cause.kind != HANG_CAUSE_NONE)
                *PAK_APPEND(steps, count) = (struct step){waits->items[i].node, ALL_OF_ARROW};

    for (size_t next = 0; next < count; next++) {
        struct step const step = steps[next];
        if (reached[step.node] >= step.arrow)
            continue;
        reached[step.node] = step.arrow;
        bool const is_rank = step.node < drawing->diagnosis->job->rank_count;
        if (is_rank || leads_to_unknown(drawing, step.node)) {
            enum arrow *const arrow =
                &arrows[is_rank ? drawing->box_of[step.node] : drawing->count];
            *arrow = step.arrow > *arrow ? step.arrow : *arrow;
            continue;
        }
        size_t const begin = graph->out.first[step.node];
        size_t const end = graph->out.first[step.node + 1];
        bool const has_choice = graph->kinds[step.node] == HANG_ANY_OF && end - begin > 1;
        for (size_t i = begin; i < end; i++)
            *PAK_APPEND(steps, count) =
                (struct step){graph->out.nodes[i], has_choice ? ANY_OF_ARROW : step.arrow};
    }
    free(steps);
    free(reached);
    return arrows;
}

static bool is_culprit(struct drawing const *drawing, size_t box)
{
    return box < drawing->count && drawing->boxes[box].member &&
           drawing->boxes[box].member->is_culprit;
}

static void add_arrows(struct hang_drawing *result, struct drawing const *drawing, size_t from)
{
    enum arrow *const arrows = find_arrows(drawing, &drawing->boxes[from]);
    if (arrows[from] == ANY_OF_ARROW && drawing->boxes[from].ranks.count == 1)
        arrows[from] = NO_ARROW; /* a wildcard's senders include the receiver */
    for (size_t to = 0; to <= drawing->count; to++) {
        if (arrows[to] == NO_ARROW)
            continue;
        bool const is_on_cycle = drawing->diagnosis->verdict == HANG_VERDICT_DEADLOCK &&
                                 is_culprit(drawing, from) && is_culprit(drawing, to);
        *PAK_APPEND(result->arrows, result->arrow_count) =
            (struct hang_arrow){from, to, arrows[to] == ANY_OF_ARROW, is_on_cycle};
    }
    result->has_unknown |= arrows[drawing->count] != NO_ARROW;
    free(arrows);
}

struct hang_drawing hang_draw(struct hang_diagnosis const *diagnosis,
                              struct hang_groups const *groups)
{
    struct drawing drawing = {.diagnosis = diagnosis,
                              .box_of = pak_allocate(diagnosis->job->rank_count, sizeof(size_t))};
    form_boxes(&drawing, groups);

    struct hang_drawing result = {0};
    for (size_t i = 0; i < drawing.count; i++) {
        *PAK_APPEND(result.boxes, result.box_count) =
            (struct hang_box){label_of(&drawing, i), is_culprit(&drawing, i)};
        add_arrows(&result, &drawing, i);
    }
    for (size_t i = 0; i < drawing.count; i++)
        free(drawing.boxes[i].ranks.items);
    free(drawing.boxes);
    free(drawing.box_of);
    return result;
}

void hang_drawing_free(struct hang_drawing *drawing)
{
    for (size_t i = 0; i < drawing->box_count; i++)
        free(drawing->boxes[i].label);
    free(drawing->boxes);
    free(drawing->arrows);
}
