/* doc/hangs.md describes the keys. */
#include "format/row.h"
#include "render/hang.h"
#include "render/json.h"
#include "util/memory.h"

#include <stdlib.h>

static cJSON *text_or_null(char const *text)
{
    return pak_json_text(text && text[0] ? text : NULL);
}

static cJSON *number_or_any(int64_t value)
{
    return value == PAK_WILDCARD ? pak_json_text(PAK_WILDCARD_CELL) : pak_json_optional(value);
}

static void add_call(cJSON *event, struct pak_row const *row, struct pak_location const *site)
{
    cJSON *const call = json_add_object(event, "mpi");
    json_add(call, "role",
             text_or_null(row->role > PAK_ROLE_NONE ? pak_role_names[row->role] : NULL));
    json_add(call, "peer", number_or_any(row->peer));
    json_add(call, "tag", number_or_any(row->tag));
    json_add_count(call, "comm", row->comm);
    json_add_count(call, "seq", row->seq);
    json_add(call, "site", text_or_null(site ? site->text : NULL));
    json_add(call, "function", text_or_null(site ? site->function : NULL));
    json_add(call, "file", text_or_null(site ? site->file : NULL));
    json_add_count(call, "line", site ? site->line : PAK_NO_NUMBER);
}

static cJSON *add_event(cJSON *list, struct hang_job const *job, struct pak_snapshot const *pak,
                        struct pak_row const *row)
{
    cJSON *const event = json_add_object(list, NULL);
    json_add_text(event, "type", pak_event_type_name((int)row->type));
    json_add_text(event, "name", row->name.text);
    json_add(event, "datetime", text_or_null(row->datetime.text));
    json_add_count(event, "thread", row->thread);
    if (pak_row_is_mpi(row))
        add_call(event, row, hang_site_of(job, pak, row));
    return event;
}

static void add_requests(cJSON *event, struct hang_job const *job, struct hang_frame const *call)
{
    struct pak_snapshot const *const pak = call->pak;
    cJSON *const requests = json_add_array(event, "requests");
    for (size_t i = pak->stack_count; i < pak->open_count; i++)
        if (hang_call_awaits(call->row, &pak->open[i]))
            add_event(requests, job, pak, &pak->open[i]);
}

static void add_peer(cJSON *parent, struct hang_cause const *cause)
{
    bool const is_counted = cause->kind == HANG_PEERS_LAG || cause->kind == HANG_PEERS_ARE_DONE;
    if (!is_counted) {
        json_add(parent, "peer", cJSON_CreateNull());
        return;
    }
    cJSON *const peer = json_add_object(parent, "peer");
    json_add_text(peer, "component", cause->component);
    json_add_text(peer, "name", cause->field);
    json_add_count(peer, "needed", cause->needed);
    json_add_count(peer, "transfers", cause->done);
    json_add(peer, "datetime", text_or_null(cause->date));
}

static void add_wait(cJSON *event, struct hang_diagnosis const *diagnosis,
                     struct hang_rank const *rank, struct pak_row const *row)
{
    struct hang_waits const *const waits = &diagnosis->waits;
    size_t const index = (size_t)(rank - diagnosis->job->ranks);
    for (size_t i = waits->first[index]; i < waits->first[index + 1]; i++) {
        struct hang_wait const *const wait = &waits->items[i];
        if (wait->row != row)
            continue;
        cJSON *const object = json_add_object(event, "wait");
        json_add_seconds(object, "seconds", wait->lasted);
        json_add_seconds(object, "threshold", wait->threshold);
        json_add_flag(object, "stuck", wait->is_stuck);
        add_peer(object, wait->set_aside.kind != HANG_CAUSE_NONE ? &wait->set_aside : &wait->cause);
    }
}

static void add_frames(cJSON *list, struct hang_thread const *thread)
{
    for (size_t i = 0; i < thread->stack.count; i++) {
        struct pak_source_frame const *const frame = &thread->stack.frames[i];
        cJSON *const object = json_add_object(list, NULL);
        json_add_count(object, "tid", thread->read->tid);
        json_add(object, "function", text_or_null(frame->place->function));
        json_add(object, "file", text_or_null(frame->place->file));
        json_add_count(object, "line", frame->place->line);
        json_add(object, "binary", text_or_null(frame->place->binary));
        json_add_count(object, "offset", frame->place->offset);
        json_add_text(object, "kind", pak_code_kind_names[frame->kind]);
        json_add_flag(object, "inlined", frame->is_inlined);
    }
}

static void add_thread(cJSON *list, struct hang_thread const *thread)
{
    struct pak_read_stack const *const read = thread->read;
    cJSON *const object = json_add_object(list, NULL);
    json_add_count(object, "tid", read->tid);
    json_add_count(object, "thread", read->thread);
    json_add(object, "name", text_or_null(read->name));
    json_add_text(object, "state", pak_thread_state_names[read->state]);
    json_add(object, "system_call", text_or_null(read->call));
    json_add(object, "file", text_or_null(read->file));
    json_add(object, "wchan", text_or_null(read->wchan));
    json_add(object, "fault", text_or_null(read->fault));
    json_add(object, "address", text_or_null(read->address));
    json_add_count(object, "looks", read->looks);
    json_add(object, "moved",
             read->looks < 2 ? cJSON_CreateNull()
                             : cJSON_CreateBool(read->steady < (int64_t)read->frames.count));
    json_add(object, "cpu_seconds",
             read->cpu < 0 ? cJSON_CreateNull() : pak_json_seconds(read->cpu));
    json_add_flag(object, "whole", read->whole > 0);
}

static cJSON *json_of_group(struct hang_diagnosis const *diagnosis, struct hang_group const *group)
{
    struct hang_member const *const member = group->members;
    struct hang_rank const *const rank = member->rank;
    cJSON *const object = cJSON_CreateObject();
    cJSON *const ranks = json_add_array(object, "ranks");
    for (size_t i = 0; i < group->count; i++)
        json_add_count(ranks, NULL, group->world_ranks[i]);
    json_add_text(object, "component", rank->component);
    json_add_flag(object, "culprit", member->is_culprit);
    json_add_text(object, "state", member->state);
    json_add(object, "signal", text_or_null(rank->main->comments.status.signal));
    json_add_count(object, "exit_status", rank->main->comments.status.exit_status);
    json_add(object, "mpi_error", text_or_null(rank->main->comments.status.mpi_error));
    json_add_seconds(object, "quiet_min", group->least_quiet);
    json_add_seconds(object, "quiet_max", group->most_quiet);

    cJSON *const hosts = json_add_array(object, "hosts");
    for (size_t i = 0; i < group->host_count; i++)
        json_add_text(hosts, NULL, group->hosts[i]);
    cJSON *const stack = json_add_array(object, "stack");
    for (size_t i = 0; i < member->depth; i++) {
        struct hang_frame const *const frame = &member->stack[i];
        cJSON *const event = add_event(stack, diagnosis->job, frame->pak, frame->row);
        add_wait(event, diagnosis, rank, frame->row);
        if (pak_row_is_mpi(frame->row))
            add_requests(event, diagnosis->job, frame);
    }
    cJSON *const recent = json_add_array(object, "last_events");
    for (size_t i = 0; hang_pak_has_last_rows(rank->main) && i < rank->main->recent_count; i++)
        add_event(recent, diagnosis->job, rank->main, &rank->main->recent[i]);
    cJSON *const threads = json_add_array(object, "threads");
    cJSON *const frames = json_add_array(object, "frames");
    for (size_t i = 0; i < member->threads.count; i++) {
        add_thread(threads, &member->threads.items[i]);
        add_frames(frames, &member->threads.items[i]);
    }
    return object;
}

static char const *name_of(struct pak_missing_group const *count)
{
    return count->component ? count->component : "unnamed";
}

/* A component may be counted by several paks; its processes are the same in each. */
static void add_missing(cJSON *document, struct pak_missing_ranks const *absent)
{
    cJSON *const missing = json_add_object(document, "missing");
    for (size_t i = 0; i < absent->count; i++) {
        struct pak_missing_group const *const count = &absent->components[i];
        if (count->missing <= 0)
            continue;
        cJSON *const key = pak_checked(pak_json_text(name_of(count)));
        cJSON *const earlier = cJSON_GetObjectItemCaseSensitive(missing, key->valuestring);
        if (!earlier)
            json_add_number(missing, key->valuestring, (double)count->missing);
        else if (earlier->valuedouble < (double)count->missing)
            cJSON_SetNumberValue(earlier, (double)count->missing);
        cJSON_Delete(key);
    }
}

static void add_sentences(cJSON *document, struct hang_answer const *answer)
{
    char *const reason = pak_format("%.*s", (int)strlen(answer->reason) - 1, answer->reason);
    for (char *end = reason; (end = strchr(end, '\n'));)
        *end = ' ';
    json_add_text(document, "reason", reason);
    free(reason);

    cJSON *const notes = json_add_array(document, "notes");
    for (char const *line = answer->notes, *end; (end = strchr(line, '\n')); line = end + 1) {
        char *const note = pak_format("%.*s", (int)(end - line), line);
        json_add_text(notes, NULL, note);
        free(note);
    }
}

/* Each rank may be a group of its own, so only one at a time is held as a tree. */
static void print_groups(FILE *out, struct hang_answer const *answer)
{
    for (size_t i = 0; i < answer->groups.count; i++) {
        cJSON *const group = json_of_group(&answer->diagnosis, &answer->groups.items[i]);
        char *const text = json_to_text(group, true);
        fputs(i ? ", " : "", out);
        char const *line = text;
        for (char const *end; (end = strchr(line, '\n')); line = end + 1)
            fprintf(out, "%.*s\n\t\t", (int)(end - line), line);
        fputs(line, out);
        free(text);
    }
}

void hang_render_json(FILE *out, struct hang_answer const *answer)
{
    struct hang_diagnosis const *const diagnosis = &answer->diagnosis;
    struct hang_job const *const job = diagnosis->job;
    cJSON *const document = cJSON_CreateObject();
    json_add_text(document, "verdict", hang_verdict_name(diagnosis->verdict));
    add_sentences(document, answer);
    cJSON *const culprits = json_add_array(document, "culprits");
    for (size_t i = 0; i < job->rank_count; i++)
        if (diagnosis->is_culprit[i])
            json_add_count(culprits, NULL, job->ranks[i].world_rank);
    for (size_t i = 0; i < diagnosis->unstarted_count; i++)
        json_add_count(culprits, NULL, diagnosis->unstarted[i]);
    add_missing(document, &job->absent);
    json_add_count(document, "unwritten_ranks", job->absent.left_out);
    json_add_text(document, "run_id", job->run->id);
    json_add_text(document, "path", job->run->path);
    json_add(document, "running",
             job->liveness == HANG_MAYBE_RUNNING ? cJSON_CreateNull()
                                                 : cJSON_CreateBool(job->liveness == HANG_RUNNING));
    json_add_seconds(document, "elapsed", job->horizon);
    json_add_seconds(document, "run_time", job->run_time);

    json_add_array(document, "groups");
    char *const text = json_to_text(document, true);
    char const *const end_of_groups = strrchr(text, ']');
    fwrite(text, 1, (size_t)(end_of_groups - text), out);
    print_groups(out, answer);
    fprintf(out, "%s\n", end_of_groups);
    free(text);
}
