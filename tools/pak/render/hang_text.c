#include "analysis/hang/phrase.h"
#include "render/hang.h"
#include "render/hang_stacks.h"
#include "util/terminal.h"
#include "util/text.h"

#include <pak.h>
#include <stdlib.h>

enum {
    SCREEN_LINES = 24,
    SENTENCE_COLUMNS = 96,
    LINES_AROUND_GROUPS = 4,
    FEWEST_GROUPS = 2,
    HOSTS = 2,
    THREADS = 3,
    FRAMES = 5,
    REQUESTS = 2,
    RECENT_EVENTS = 2
};

static bool is_between_clauses(char const *at)
{
    return *at == ' ' && (at[-1] == ';' || at[-1] == '.' ||
                          (at[-1] == ',' &&
                           (pak_starts_with(at, " but ") || pak_starts_with(at, " called from ") ||
                            pak_starts_with(at, " from "))));
}

/* A long line is broken between clauses only, so that a phrase can be searched for. */
static char const *end_of_row(char const *text, char const *end)
{
    if (end - text <= SENTENCE_COLUMNS)
        return end;
    for (char const *at = text + SENTENCE_COLUMNS; at > text; at--)
        if (is_between_clauses(at))
            return at;
    for (char const *at = text + SENTENCE_COLUMNS; at < end; at++)
        if (is_between_clauses(at))
            return at;
    return end;
}

static void print_lines(FILE *out, char const *text, char const *first, char const *rest)
{
    for (char const *end, *indent = first; (end = strchr(text, '\n')); indent = rest) {
        for (char const *more = ""; text <= end; more = "  ", indent = rest) {
            char const *const stop = end_of_row(text, end);
            fprintf(out, "%s%s%.*s\n", indent, more, (int)(stop - text), text);
            text = stop + 1;
        }
    }
}

static size_t count_lines(char const *text)
{
    size_t count = 0;
    for (char const *end; (end = strchr(text, '\n')); text = end_of_row(text, end) + 1)
        count++;
    return count;
}

static void print_verdict(FILE *out, struct hang_answer const *answer)
{
    enum hang_verdict const verdict = answer->diagnosis.verdict;
    enum pak_style style = hang_verdict_is_finding(verdict) ? PAK_RED : PAK_GREEN;
    if (verdict == HANG_VERDICT_STALLED || verdict == HANG_VERDICT_INTERRUPTED)
        style = PAK_YELLOW;
    fprintf(out, "%s%s:%s", pak_style(out, style), hang_verdict_name(verdict),
            pak_style(out, PAK_PLAIN));
    print_lines(out, answer->reason, " ", "  ");
}

static void print_hosts(FILE *out, struct hang_group const *group, bool in_full)
{
    size_t const shown = in_full || group->host_count <= HOSTS + 1 ? group->host_count : HOSTS;
    for (size_t i = 0; i < shown; i++)
        fprintf(out, "%s%s", i ? ", " : " on ", hang_name(group->hosts[i]));
    if (shown < group->host_count)
        fprintf(out, " and %zu more hosts", group->host_count - shown);
}

static void print_heading(FILE *out, struct hang_group const *group, bool in_full)
{
    struct hang_member const *const member = group->members;
    struct hang_rank const *const rank = member->rank;
    fprintf(out, "%s%s%s", pak_style(out, PAK_BOLD),
            hang_world_ranks(rank->component, group->world_ranks, group->count, in_full),
            pak_style(out, PAK_PLAIN));
    if (member->is_culprit)
        fprintf(out, " %s[culprit]%s", pak_style(out, PAK_RED), pak_style(out, PAK_PLAIN));
    print_hosts(out, group, in_full);
    fprintf(out, ": %s", member->state);
    bool const is_gone = strcmp(member->state, "gone") == 0;
    if (!hang_rank_has_closed(rank) && rank->fate < HANG_UNKNOWN &&
        is_gone == (rank->fate == HANG_VANISHED)) {
        fprintf(out, "%s%s", is_gone ? " for " : ", there for ", hang_duration(group->least_quiet));
        if (group->most_quiet - group->least_quiet > pak_max(group->most_quiet / 5, PAK_SECOND))
            fprintf(out, " to %s", hang_duration(group->most_quiet));
    }
    fputc('\n', out);
}

static char const *short_event(struct pak_row const *row)
{
    bool const is_region = row->type == PAK_EVENT_TYPE_REGION && row->name.length > 0;
    return is_region ? hang_name(row->name.text) : hang_event(row);
}

/* The peer shown is that of the group's first rank, which is named if the others' may differ. */
static void print_envelope(FILE *out, struct hang_job const *job, struct hang_group const *group,
                           struct pak_row const *row, bool is_shared)
{
    if (is_shared)
        fprintf(out, "%s%s", hang_envelope(row), hang_on_comm(job, row));
    else if (row->peer != PAK_NO_NUMBER)
        fprintf(out, " (rank %d:%s%s)", group->world_ranks[0], hang_envelope(row),
                hang_on_comm(job, row));
}

static void print_call_details(FILE *out, struct hang_job const *job,
                               struct hang_group const *group, size_t position)
{
    struct hang_frame const *const frame = &group->members->stack[position];
    fputs(hang_site(frame->site), out);
    if (hang_has_stopped_polling(frame->pak, frame->row)) {
        fputs(", but no longer polling", out);
        return;
    }
    bool is_shared = true;
    for (size_t i = 1; i < group->count; i++)
        is_shared &= hang_envelopes_equal(frame->row, group->members[i].stack[position].row);
    print_envelope(out, job, group, frame->row, is_shared);
}

static void print_requests(FILE *out, struct hang_job const *job, struct hang_group const *group,
                           struct hang_frame const *call, bool in_full)
{
    struct pak_snapshot const *const pak = call->pak;
    size_t count = 0;
    for (size_t i = pak->stack_count; i < pak->open_count; i++) {
        struct pak_row const *const request = &pak->open[i];
        if (!hang_call_awaits(call->row, request) || (count++ >= REQUESTS && !in_full))
            continue;
        fputs(count == 1 ? "  for:   " : "\n         ", out);
        fputs(pak_call_is_sendrecv(call->row) ? "a message" : hang_event(request), out);
        if (request->site != call->row->site)
            fputs(hang_site(hang_site_of(job, pak, request)), out);
        print_envelope(out, job, group, request, group->count == 1);
    }
    if (count > REQUESTS && !in_full)
        fprintf(out, ", and %zu more", count - REQUESTS);
    if (count > 0)
        fputc('\n', out);
}

/* A deep stack is shortened to its outermost and innermost events. */
static void print_thread(FILE *out, struct hang_frame const *frames, size_t count, bool in_full)
{
    for (size_t i = 0; i < count; i++) {
        if (!in_full && i == 1 && count > FRAMES) {
            fputs(" > ...", out);
            i = count - (FRAMES - 2);
        }
        fprintf(out, "%s%s", i ? " > " : "  in:    ", short_event(frames[i].row));
    }
}

static void print_stack(FILE *out, struct hang_job const *job, struct hang_group const *group,
                        bool in_full)
{
    struct hang_member const *const member = group->members;
    size_t threads = 0;
    for (size_t i = 0; i < member->depth; i++)
        threads += member->stack[i].starts_thread;

    for (size_t begin = 0, end = 1, shown = 0; begin < member->depth; begin = end++, shown++) {
        if (!in_full && shown == THREADS && threads > THREADS + 1) {
            fprintf(out, "  and %zu more threads\n", threads - shown);
            break;
        }
        while (end < member->depth && !member->stack[end].starts_thread)
            end++;
        print_thread(out, &member->stack[begin], end - begin, in_full);
        struct hang_frame const *const inner = &member->stack[end - 1];
        print_call_details(out, job, group, end - 1);
        if (threads > 1 && member->rank->pak_count == 1)
            fprintf(out, " (thread %d)", (int)member->stack[begin].row->thread);
        fputc('\n', out);
        hang_print_callers(out, group, inner);
        if (!hang_has_stopped_polling(inner->pak, inner->row))
            print_requests(out, job, group, inner, in_full);
    }
}

static void print_recent(FILE *out, struct hang_rank const *rank, bool in_full)
{
    struct pak_snapshot const *const pak = rank->main;
    if (pak->recent_count == 0 || !hang_pak_has_last_rows(pak) || rank->fate == HANG_FINISHED ||
        rank->fate == HANG_UNKNOWN)
        return;
    size_t const first =
        in_full || pak->recent_count < RECENT_EVENTS ? 0 : pak->recent_count - RECENT_EVENTS;
    for (size_t i = first; i < pak->recent_count; i++) {
        fprintf(out, "%s%s", i > first ? ", " : "  after: ", short_event(&pak->recent[i]));
        if (pak_row_sends(&pak->recent[i]) || pak_row_receives(&pak->recent[i]))
            fputs(hang_envelope(&pak->recent[i]), out);
    }
    fputc('\n', out);
}

static void print_group(FILE *out, struct hang_job const *job, struct hang_group const *group,
                        bool in_full)
{
    print_heading(out, group, in_full);
    print_stack(out, job, group, in_full);
    hang_print_threads(out, group);
    print_recent(out, group->members->rank, in_full);
    if (in_full)
        hang_print_whole_stacks(out, group);
}

static size_t height_of(struct hang_job const *job, struct hang_group const *group)
{
    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    print_group(out, job, group, false);
    char *const text = pak_text_end(&stream);
    size_t const lines = count_lines(text);
    free(text);
    return lines;
}

static void print_groups(FILE *out, struct hang_answer const *answer, bool in_full)
{
    struct hang_groups const *const groups = &answer->groups;
    size_t lines = count_lines(answer->reason) + count_lines(answer->notes) + LINES_AROUND_GROUPS;
    size_t ranks_left = groups->member_count;
    for (size_t i = 0; i < groups->count; i++) {
        lines += in_full ? 0 : height_of(answer->diagnosis.job, &groups->items[i]);
        if (!in_full && i >= FEWEST_GROUPS && lines > SCREEN_LINES) {
            fprintf(out, "... and %zu more %s in %zu %s; --all shows them\n", ranks_left,
                    hang_by_count(ranks_left, "rank", "ranks"), groups->count - i,
                    hang_by_count(groups->count - i, "group", "groups"));
            return;
        }
        print_group(out, answer->diagnosis.job, &groups->items[i], in_full);
        ranks_left -= groups->items[i].count;
    }
}

void hang_render_text(FILE *out, struct hang_answer const *answer, bool in_full)
{
    struct hang_job const *const job = answer->diagnosis.job;
    print_verdict(out, answer);
    if (answer->groups.count > 0) {
        fputc('\n', out);
        print_groups(out, answer, in_full);
    }
    fputc('\n', out);
    print_lines(out, answer->notes, "", "");
    fprintf(out, "Run: %s\n", pak_safe_text(job->run->path, 0));
}
