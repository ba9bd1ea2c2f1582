/* doc/hangs.md describes the keys. */
#include "analysis/diff/input.h"
#include "analysis/hang/answer.h"
#include "format/json.h"
#include "format/row.h"
#include "util/terminal.h"

static cJSON *text_or_null(char const *text)
{
    return pak_json_text(text && text[0] ? text : NULL);
}

static cJSON *number_or_any(int64_t value)
{
    return value == PAK_WILDCARD ? pak_json_text(PAK_WILDCARD_CELL) : pak_json_optional(value);
}

static void add_call(bool *ok, cJSON *event, struct pak_row const *row,
                     struct pak_location const *site)
{
    cJSON *const call = pak_json_add(ok, event, "mpi", cJSON_CreateObject());
    pak_json_add(ok, call, "role",
                 text_or_null(row->role > PAK_ROLE_NONE ? pak_role_names[row->role] : NULL));
    pak_json_add(ok, call, "peer", number_or_any(row->peer));
    pak_json_add(ok, call, "tag", number_or_any(row->tag));
    pak_json_add(ok, call, "comm", pak_json_optional(row->comm));
    pak_json_add(ok, call, "seq", pak_json_optional(row->seq));
    pak_json_add(ok, call, "site", text_or_null(site ? site->text : NULL));
    pak_json_add(ok, call, "function", text_or_null(site ? site->function : NULL));
    pak_json_add(ok, call, "file", text_or_null(site ? site->file : NULL));
    pak_json_add(ok, call, "line", pak_json_optional(site ? site->line : PAK_NO_NUMBER));
}

static cJSON *add_event(bool *ok, cJSON *list, struct hang_job const *job,
                        struct pak_snapshot const *pak, struct pak_row const *row)
{
    cJSON *const event = pak_json_add(ok, list, NULL, cJSON_CreateObject());
    pak_json_add(ok, event, "type", pak_json_text(pak_event_type_name((int)row->type)));
    pak_json_add(ok, event, "name", pak_json_text(row->name.text));
    pak_json_add(ok, event, "datetime", text_or_null(row->datetime.text));
    pak_json_add(ok, event, "thread", pak_json_optional(row->thread));
    if (hang_row_is_mpi(row))
        add_call(ok, event, row, hang_site_of(job, pak, row));
    return event;
}

static void add_requests(bool *ok, cJSON *event, struct hang_job const *job,
                         struct hang_frame const *call)
{
    struct pak_snapshot const *const pak = call->pak;
    cJSON *const requests = pak_json_add(ok, event, "requests", cJSON_CreateArray());
    for (size_t i = pak->stack_count; i < pak->open_count; i++)
        if (hang_call_awaits(call->row, &pak->open[i]))
            add_event(ok, requests, job, pak, &pak->open[i]);
}

static void add_peer(bool *ok, cJSON *parent, struct hang_cause const *cause)
{
    bool const is_counted = cause->kind == HANG_PEERS_LAG || cause->kind == HANG_PEERS_ARE_DONE;
    if (!is_counted) {
        pak_json_add(ok, parent, "peer", cJSON_CreateNull());
        return;
    }
    cJSON *const peer = pak_json_add(ok, parent, "peer", cJSON_CreateObject());
    pak_json_add(ok, peer, "component", pak_json_text(cause->component));
    pak_json_add(ok, peer, "name", pak_json_text(cause->field));
    pak_json_add(ok, peer, "needed", pak_json_optional(cause->needed));
    pak_json_add(ok, peer, "transfers", pak_json_optional(cause->done));
    pak_json_add(ok, peer, "datetime", text_or_null(cause->date));
}

static void add_wait(bool *ok, cJSON *event, struct hang_diagnosis const *diagnosis,
                     struct hang_rank const *rank, struct pak_row const *row)
{
    struct hang_waits const *const waits = &diagnosis->waits;
    size_t const index = (size_t)(rank - diagnosis->job->ranks);
    for (size_t i = waits->first[index]; i < waits->first[index + 1]; i++) {
        struct hang_wait const *const wait = &waits->items[i];
        if (wait->row != row)
            continue;
        cJSON *const object = pak_json_add(ok, event, "wait", cJSON_CreateObject());
        pak_json_add(ok, object, "seconds", pak_json_seconds(wait->lasted));
        pak_json_add(ok, object, "threshold", pak_json_seconds(wait->threshold));
        pak_json_add(ok, object, "stuck", cJSON_CreateBool(wait->is_stuck));
        add_peer(ok, object,
                 wait->set_aside.kind != HANG_CAUSE_NONE ? &wait->set_aside : &wait->cause);
    }
}

static cJSON *json_of_group(bool *ok, struct hang_diagnosis const *diagnosis,
                            struct hang_group const *group)
{
    struct hang_member const *const member = group->members;
    struct hang_rank const *const rank = member->rank;
    cJSON *const object = cJSON_CreateObject();
    cJSON *const ranks = pak_json_add(ok, object, "ranks", cJSON_CreateArray());
    for (size_t i = 0; i < group->count; i++)
        pak_json_add(ok, ranks, NULL, pak_json_optional(group->world_ranks[i]));
    pak_json_add(ok, object, "component", pak_json_text(rank->component));
    pak_json_add(ok, object, "culprit", cJSON_CreateBool(member->is_culprit));
    pak_json_add(ok, object, "state", pak_json_text(member->state));
    pak_json_add(ok, object, "signal", text_or_null(rank->main->comments.status.signal));
    pak_json_add(ok, object, "exit_status",
                 pak_json_optional(rank->main->comments.status.exit_status));
    pak_json_add(ok, object, "quiet_min", pak_json_seconds(group->least_quiet));
    pak_json_add(ok, object, "quiet_max", pak_json_seconds(group->most_quiet));

    cJSON *const hosts = pak_json_add(ok, object, "hosts", cJSON_CreateArray());
    for (size_t i = 0; i < group->host_count; i++)
        pak_json_add(ok, hosts, NULL, pak_json_text(group->hosts[i]));
    cJSON *const stack = pak_json_add(ok, object, "stack", cJSON_CreateArray());
    for (size_t i = 0; i < member->depth; i++) {
        struct hang_frame const *const frame = &member->stack[i];
        cJSON *const event = add_event(ok, stack, diagnosis->job, frame->pak, frame->row);
        add_wait(ok, event, diagnosis, rank, frame->row);
        if (hang_row_is_mpi(frame->row))
            add_requests(ok, event, diagnosis->job, frame);
    }
    cJSON *const recent = pak_json_add(ok, object, "last_events", cJSON_CreateArray());
    for (size_t i = 0; hang_pak_has_last_rows(rank->main) && i < rank->main->recent_count; i++)
        add_event(ok, recent, diagnosis->job, rank->main, &rank->main->recent[i]);
    return object;
}

static char const *name_of(struct pak_missing_group const *count)
{
    return count->component ? count->component : "unnamed";
}

/* A component may be counted by several paks; its processes are the same in each. */
static void add_missing(bool *ok, cJSON *document, struct pak_missing_ranks const *census)
{
    cJSON *const missing = pak_json_add(ok, document, "missing", cJSON_CreateObject());
    for (size_t i = 0; i < census->count; i++) {
        struct pak_missing_group const *const count = &census->components[i];
        cJSON *const key = count->missing > 0 ? pak_json_text(name_of(count)) : NULL;
        if (!key) {
            *ok = *ok && count->missing <= 0;
            continue;
        }
        cJSON *const earlier = cJSON_GetObjectItemCaseSensitive(missing, key->valuestring);
        if (!earlier)
            pak_json_add(ok, missing, key->valuestring, cJSON_CreateNumber((double)count->missing));
        else if (earlier->valuedouble < (double)count->missing)
            cJSON_SetNumberValue(earlier, (double)count->missing);
        cJSON_Delete(key);
    }
}

static void add_sentences(bool *ok, cJSON *document, struct hang_answer const *answer)
{
    char *const reason = pak_format("%.*s", (int)strlen(answer->reason) - 1, answer->reason);
    for (char *end = reason; (end = strchr(end, '\n'));)
        *end = ' ';
    pak_json_add(ok, document, "reason", pak_json_text(reason));
    free(reason);

    cJSON *const notes = pak_json_add(ok, document, "notes", cJSON_CreateArray());
    for (char const *line = answer->notes, *end; (end = strchr(line, '\n')); line = end + 1) {
        char *const note = pak_format("%.*s", (int)(end - line), line);
        pak_json_add(ok, notes, NULL, pak_json_text(note));
        free(note);
    }
}

/* Takes the item. The text is for cJSON_free. */
static char *text_of(bool ok, cJSON *item)
{
    char *const text = ok ? cJSON_Print(item) : NULL;
    if (!text)
        pak_out_of_memory();
    cJSON_Delete(item);
    return text;
}

/* Each rank may be a group of its own, so only one at a time is held as a tree. */
static void print_groups(FILE *out, struct hang_answer const *answer)
{
    for (size_t i = 0; i < answer->groups.count; i++) {
        bool ok = true;
        cJSON *const group = json_of_group(&ok, &answer->diagnosis, &answer->groups.items[i]);
        char *const text = text_of(ok, group);
        fputs(i ? ", " : "", out);
        char const *line = text;
        for (char const *end; (end = strchr(line, '\n')); line = end + 1)
            fprintf(out, "%.*s\n\t\t", (int)(end - line), line);
        fputs(line, out);
        cJSON_free(text);
    }
}

void hang_render_json(FILE *out, struct hang_answer const *answer)
{
    struct hang_diagnosis const *const diagnosis = &answer->diagnosis;
    struct hang_job const *const job = diagnosis->job;
    bool ok = true;
    cJSON *const document = cJSON_CreateObject();
    pak_json_add(&ok, document, "verdict", pak_json_text(hang_verdict_name(diagnosis->verdict)));
    add_sentences(&ok, document, answer);
    cJSON *const culprits = pak_json_add(&ok, document, "culprits", cJSON_CreateArray());
    for (size_t i = 0; i < job->rank_count; i++)
        if (diagnosis->is_culprit[i])
            pak_json_add(&ok, culprits, NULL, pak_json_optional(job->ranks[i].world_rank));
    add_missing(&ok, document, &job->census);
    pak_json_add(&ok, document, "unwritten_ranks", pak_json_optional(job->left_out));
    pak_json_add(&ok, document, "run_id", pak_json_text(job->run->id));
    pak_json_add(&ok, document, "path", pak_json_text(job->run->path));
    pak_json_add(&ok, document, "running",
                 job->liveness == HANG_MAYBE_RUNNING
                     ? cJSON_CreateNull()
                     : cJSON_CreateBool(job->liveness == HANG_RUNNING));
    pak_json_add(&ok, document, "elapsed", pak_json_seconds(job->horizon));

    pak_json_add(&ok, document, "groups", cJSON_CreateArray());
    char *const text = text_of(ok, document);
    char const *const end_of_groups = strrchr(text, ']');
    fwrite(text, 1, (size_t)(end_of_groups - text), out);
    print_groups(out, answer);
    fprintf(out, "%s\n", end_of_groups);
    cJSON_free(text);
}
