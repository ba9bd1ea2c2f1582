/* doc/analysis.md describes the keys. */
#include "format/row.h"
#include "render/json.h"
#include "render/summary.h"
#include "report/unmatched_rules.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <math.h>
#include <stdlib.h>

/* Nothing is known to more than nine decimals. */
static void add_number(cJSON *parent, char const *key, double value)
{
    json_add_number(parent, key, round(value * 1e9) / 1e9);
}

/* Adds an object, or null if it is not known. Returns the object, or NULL. */
static cJSON *add_if_known(cJSON *parent, char const *key, bool is_known)
{
    cJSON *const item = json_add(parent, key, is_known ? cJSON_CreateObject() : cJSON_CreateNull());
    return is_known ? item : NULL;
}

/* Lists that grow with the run hold their objects as text, which takes a quarter of the memory. */
static void add_as_line(cJSON *list, cJSON *object)
{
    char *const text = json_to_text(object, false);
    char *const line = pak_format("\n\t\t\t%s", text);
    json_add(list, NULL, cJSON_CreateRaw(line));
    free(line);
    free(text);
}

static void add_spread(cJSON *parent, char const *key, struct pak_spread const *spread)
{
    cJSON *const object = json_add_object(parent, key);
    add_number(object, "min", spread->min);
    add_number(object, "mean", pak_spread_mean(spread));
    add_number(object, "max", spread->max);
    json_add_count(object, "max_rank", spread->max_rank);
}

static void add_partners(cJSON *parent, char const *key, struct pak_partners const *partners)
{
    cJSON *const list = json_add_array(parent, key);
    for (size_t i = 0; i < partners->count; i++)
        json_add_text(list, NULL, partners->names[i]);
}

static void add_evidence(cJSON *finding, struct summary_cause const *cause)
{
    cJSON *const evidence = json_add_object(finding, "evidence");
    add_number(evidence, "seconds", cause->seconds);
    add_number(evidence, "factor", cause->factor);
    add_number(evidence, "since", cause->since);
    add_number(evidence, "bytes_per_second", round(cause->bytes_per_second));
    add_number(evidence, "threads", cause->threads);
    add_number(evidence, "cores", cause->cores);
    add_number(evidence, "free_cores", cause->free_cores);
    json_add_text(evidence, "host", cause->host);
    json_add_text(evidence, "region", cause->region);
    json_add_text(evidence, "function", cause->function);
    json_add_text(evidence, "before_site", cause->before_site);
    json_add_text(evidence, "waiting_region", cause->waiting_region);
    json_add_text(evidence, "waiting_site", cause->waiting_site);
}

static void add_cause(cJSON *finding, struct summary_cause const *cause)
{
    json_add_text(finding, "component", cause->component);
    json_add(finding, "ranks", cJSON_CreateIntArray(cause->ranks, (int)cause->rank_count));
    add_number(finding, "gain", cause->gain);
    json_add_text(finding, "advice", cause->advice);
    add_evidence(finding, cause);
}

static void add_call(cJSON *object, struct summary_field const *field)
{
    json_add_text(object, "field", field ? field->name : NULL);
    json_add_text(object, "type", field ? pak_event_type_name((int)field->type) : NULL);
}

static void add_stretch(cJSON *parent, char const *key, struct pak_stretch stretch)
{
    cJSON *const object = add_if_known(parent, key, stretch.exists);
    if (object) {
        json_add_seconds(object, "from", stretch.from);
        json_add_seconds(object, "to", stretch.to);
    }
}

static void add_place(cJSON *finding, struct summary_place const *place)
{
    bool const has_rank = place->times.count > 0;
    cJSON *const object = add_if_known(
        finding, "place", place->component || place->region || has_rank || place->stretch.exists);
    if (!object)
        return;
    json_add_text(object, "component", place->component);
    json_add_count(object, "rank", has_rank ? place->times.max_rank : PAK_NO_NUMBER);
    add_call(object, place->field);
    json_add_text(object, "region", place->region);
    add_stretch(object, "stretch", place->stretch);
}

static void add_findings(cJSON *top, struct pak_summary const *summary)
{
    cJSON *const list = json_add_array(top, "findings");
    for (size_t i = 0; i < summary->finding_count; i++) {
        cJSON *const object = json_add_object(list, NULL);
        json_add_text(object, "kind", summary->findings[i].kind);
        json_add_text(object, "text", summary->findings[i].text);
        if (summary->findings[i].cause)
            add_cause(object, summary->findings[i].cause);
        else
            add_place(object, &summary->findings[i].place);
    }
}

static void add_coverage(cJSON *top, struct summary_coverage const *coverage)
{
    cJSON *const object = json_add_object(top, "coverage");
    json_add_flag(object, "complete", coverage->is_complete);
    json_add_count(object, "ranks", coverage->ranks);
    json_add_count(object, "measured", coverage->measured);
    json_add_count(object, "left_out", coverage->left_out);
    json_add_count(object, "missing", coverage->missing);
    json_add_count(object, "unfinished", coverage->unfinished);
    json_add_count(object, "rows", coverage->rows);
    json_add_count(object, "dropped", coverage->dropped);
    add_stretch(object, "only_totals", coverage->only_totals);
    json_add_count(object, "filtered", coverage->filtered);
    json_add_count(object, "untotalled", coverage->untotalled);
    json_add_count(object, "damaged", coverage->damaged);
}

static void add_efficiency(cJSON *parent, struct summary_efficiency const *mpi)
{
    cJSON *const object = add_if_known(parent, "mpi", mpi->outside.count > 0);
    if (!object)
        return;
    json_add_count(object, "ranks", mpi->outside.count);
    json_add_flag(object, "exact", mpi->is_exact);
    add_spread(object, "outside", &mpi->outside);
    add_number(object, "load_balance", mpi->load_balance);
    add_number(object, "communication_efficiency", mpi->communication);
    add_number(object, "parallel_efficiency", mpi->parallel);
}

static void add_wait(cJSON *list, struct summary_wait const *wait,
                     struct summary_field const *fields)
{
    cJSON *const object = json_add_object(list, NULL);
    add_partners(object, "components", wait->partners);
    add_number(object, "seconds", wait->seconds);
    cJSON *const parts = json_add_array(object, "parts");
    for (size_t i = 0; i < wait->part_count; i++) {
        struct summary_field const *const field = wait->parts[i].field;
        cJSON *const part = json_add_object(parts, NULL);
        add_call(part, field);
        json_add_count(part, "index", field ? field - fields : PAK_NO_NUMBER);
        add_number(part, "seconds", wait->parts[i].seconds);
    }
}

static void add_component(cJSON *list, struct summary_component const *component,
                          struct summary_field const *fields)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "name", component->name);
    json_add_count(object, "ranks", component->size);
    json_add_count(object, "measured", component->elapsed.count);
    json_add_flag(object, "exact", component->is_exact);
    add_spread(object, "elapsed", &component->elapsed);
    add_spread(object, "computing", &component->computing);
    add_spread(object, "waiting", &component->waiting);
    add_number(object, "unattributed", summary_unattributed(component));
    cJSON *const waits = json_add_array(object, "waits_for");
    for (size_t i = 0; i < component->wait_count; i++)
        add_wait(waits, &component->waits[i], fields);
    add_efficiency(object, &component->mpi);
}

static void add_each_exchange(cJSON *parent, struct summary_field const *field)
{
    cJSON *const list = json_add_array(parent, "each");
    for (size_t i = 0; i < field->exchanges_kept; i++) {
        if (!summary_is_matched(field, i))
            continue;
        cJSON *const object = cJSON_CreateObject();
        json_add_count(object, "number", field->first_exchange + (int64_t)i + 1);
        add_number(object, "start", pak_seconds(field->exchanges[i].earliest_start));
        add_number(object, "waiting", summary_exchange_waiting(&field->exchanges[i]));
        add_number(object, "jitter", summary_exchange_jitter(&field->exchanges[i]));
        add_as_line(list, object);
    }
}

static void add_field(cJSON *list, struct summary_field const *field, unsigned details)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "component", field->component);
    json_add_text(object, "name", field->name);
    json_add_text(object, "type", pak_event_type_name((int)field->type));
    json_add_text(object, "grid", field->grid);
    json_add_count(object, "put_idx", field->put_idx);
    add_partners(object, "partners", field->partners);
    json_add_count(object, "ranks", field->seconds.count);
    json_add_count(object, "calls", field->calls);
    json_add_count(object, "transfers", field->transfers);
    json_add_count(object, "open", field->open);
    add_spread(object, "seconds", &field->seconds);
    add_number(object, "longest", field->longest);

    cJSON *const exchanges = json_add_object(object, "exchanges");
    json_add_count(exchanges, "count", field->exchange_count);
    json_add_count(exchanges, "matched", field->matched);
    add_number(exchanges, "waiting", field->waiting);
    add_number(exchanges, "jitter", field->jitter);
    add_number(exchanges, "longest_waiting", field->longest_waiting);
    add_number(exchanges, "longest_jitter", field->longest_jitter);
    if (details & SUMMARY_EACH_EXCHANGE)
        add_each_exchange(exchanges, field);
}

/* With `components` the ends are named; else they are ranks. */
static void add_flows(cJSON *list, struct summary_flow const *flows, size_t count,
                      struct summary_component const *components)
{
    for (struct summary_flow const *flow = flows; count > 0; flow++, count--) {
        cJSON *const object = cJSON_CreateObject();
        if (components) {
            json_add_text(object, "from", flow->from < 0 ? NULL : components[flow->from].name);
            json_add_text(object, "to", flow->to < 0 ? NULL : components[flow->to].name);
        } else {
            json_add_count(object, "from", flow->from);
            json_add_count(object, "to", flow->to);
        }
        json_add_count(object, "messages", flow->messages);
        json_add_count(object, "bytes", flow->bytes);
        add_as_line(list, object);
    }
}

static void add_traffic(cJSON *top, struct pak_summary const *summary, unsigned details)
{
    struct summary_traffic const *const traffic = &summary->traffic;
    cJSON *const object = add_if_known(top, "traffic", summary->mpi.outside.count > 0);
    if (!object)
        return;
    json_add_count(object, "messages", traffic->messages);
    json_add_count(object, "bytes", traffic->bytes);
    json_add_flag(object, "exact", traffic->is_exact);
    json_add_count(object, "pair_count", (int64_t)traffic->rank_count);
    add_flows(json_add_array(object, "components"), traffic->components, traffic->component_count,
              summary->components);
    add_flows(json_add_array(object, "pairs"), traffic->ranks,
              summary_pairs_shown(traffic, details), NULL);
}

static void add_unless_empty(cJSON *parent, char const *key, char const *text)
{
    json_add_text(parent, key, text && text[0] ? text : NULL);
}

static void add_site(cJSON *list, struct summary_sites const *sites, size_t i)
{
    struct summary_site const *const row = &sites->rows[i];
    struct pak_location const nowhere = {.line = PAK_NO_NUMBER};
    struct pak_location const *const location =
        row->site->location ? row->site->location : &nowhere;
    cJSON *const object = cJSON_CreateObject();
    json_add_text(object, "function", row->site->function);
    json_add_text(object, "place", row->site->place);
    add_unless_empty(object, "caller", location->function);
    add_unless_empty(object, "file", location->file);
    json_add_count(object, "line", location->line);
    add_unless_empty(object, "binary", location->binary);
    add_unless_empty(object, "why_no_line", location->why);
    json_add_count(object, "ranks", row->seconds.count);
    json_add_count(object, "calls", row->calls);
    json_add_count(object, "open", row->open);
    add_spread(object, "seconds", &row->seconds);
    add_number(object, "share", summary_site_share(sites, i));
    json_add_count(object, "bytes", row->bytes);
    add_as_line(list, object);
}

static void add_sites(cJSON *top, struct pak_summary const *summary, unsigned details)
{
    cJSON *const components = json_add_array(top, "sites");
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_sites const *const sites = &summary->components[i].sites;
        if (sites->ranks == 0)
            continue;
        cJSON *const object = json_add_object(components, NULL);
        json_add_text(object, "component", summary->components[i].name);
        json_add_count(object, "ranks", sites->ranks);
        json_add_flag(object, "exact", sites->is_exact);
        add_number(object, "age", sites->age);
        json_add_count(object, "count", (int64_t)sites->count);
        cJSON *const list = json_add_array(object, "costliest");
        for (size_t j = 0; j < summary_sites_shown(sites, details); j++)
            add_site(list, sites, j);
    }
}

static void add_split(cJSON *top, struct pak_summary const *summary)
{
    struct summary_split const *const split = &summary->split;
    cJSON *const object = add_if_known(top, "split", split->is_known);
    if (!object)
        return;
    cJSON *const list = json_add_array(object, "components");
    for (size_t i = 0; i < summary->component_count; i++) {
        cJSON *const component = json_add_object(list, NULL);
        json_add_text(component, "name", summary->components[i].name);
        json_add_count(component, "ranks", summary->components[i].size);
        json_add_count(component, "advised_ranks", summary->components[i].advised_size);
    }
    add_number(object, "expected_run_time", split->run_time);
    add_number(object, "gain", split->gain);
    json_add_text(object, "schedule", split->takes_turns ? "in_turn" : "side_by_side");
    json_add_text(object, "assumption", summary_split_assumption(split));
    json_add_flag(object, "exact", summary->is_exact);
}

static void add_short_regions(cJSON *top, struct pak_summary const *summary)
{
    cJSON *const list = json_add_array(top, "short_regions");
    for (size_t i = 0; i < summary->short_region_count; i++) {
        cJSON *const object = json_add_object(list, NULL);
        json_add_text(object, "name", summary->short_regions[i].name);
        json_add_count(object, "calls", summary->short_regions[i].calls);
        add_number(object, "mean", summary->short_regions[i].mean);
        json_add_flag(object, "exact", summary->short_regions[i].is_exact);
    }
}

static void add_function(cJSON *list, struct pak_function_times const *times, double sampled)
{
    struct pak_sampled_function const *const function = times->function;
    cJSON *const object = cJSON_CreateObject();
    json_add_text(object, "name", function->label);
    json_add_text(object, "kind", pak_code_kind_names[function->kind]);
    json_add_text(object, "file", function->source[0] ? function->source : NULL);
    json_add_text(object, "binary", function->binary[0] ? function->binary : NULL);
    json_add_text(object, "why_no_name", function->why[0] ? function->why : NULL);
    add_spread(object, "self", &times->self);
    add_spread(object, "total", &times->total);
    add_number(object, "self_share", times->self.sum / sampled);
    add_number(object, "total_share", times->total.sum / sampled);
    add_as_line(list, object);
}

static void add_sampled_component(cJSON *list, struct pak_sampled_component const *component)
{
    cJSON *const object = json_add_object(list, NULL);
    json_add_text(object, "name", component->name);
    json_add_count(object, "ranks", component->sampled.count);
    json_add_count(object, "hertz", component->hertz > 0 ? component->hertz : PAK_NO_NUMBER);
    json_add_count(object, "count", component->count);
    add_number(object, "cpu", pak_sampled_cpu(component));
    add_number(object, "sampled", component->sampled.sum);
    add_number(object, "lost", component->lost);
    add_number(object, "unsampled", component->unsampled);
    add_number(object, "without_callers", component->without_callers);
    cJSON *const functions = json_add_array(object, "functions");
    for (size_t i = 0; i < component->function_count; i++)
        add_function(functions, &component->functions[i], component->sampled.sum);
}

static void add_samples(cJSON *top, struct pak_samples const *samples)
{
    cJSON *const object = add_if_known(top, "samples", samples->component_count > 0);
    if (!object)
        return;
    cJSON *const notes = json_add_array(object, "notes");
    for (size_t i = 0; i < samples->note_count; i++)
        json_add_text(notes, NULL, samples->notes[i]);
    cJSON *const components = json_add_array(object, "components");
    for (size_t i = 0; i < samples->component_count; i++)
        add_sampled_component(components, &samples->components[i]);
}

static void add_unmatched_rules(cJSON *top, struct pak_run_filters const *filters)
{
    cJSON *const rules = json_add_array(top, "unmatched_rules");
    for (size_t i = 0; i < filters->count; i++)
        if (filters->all[i].has_text &&
            !pak_unmatched_rules_to_json(&filters->all[i].filter, rules))
            pak_out_of_memory();
}

cJSON *pak_summary_to_json(struct pak_summary const *summary, unsigned details)
{
    cJSON *const top = cJSON_CreateObject();
    json_add_count(top, "format_version", PAK_FORMAT_VERSION);
    json_add_text(top, "run_id", summary->run_id);
    add_number(top, "run_time", summary->run_time);
    add_findings(top, summary);
    add_coverage(top, &summary->coverage);
    cJSON *const components = json_add_array(top, "components");
    for (size_t i = 0; i < summary->component_count; i++)
        add_component(components, &summary->components[i], summary->fields);
    cJSON *const fields = json_add_array(top, "fields");
    for (size_t i = 0; i < summary->field_count; i++)
        add_field(fields, &summary->fields[i], details);
    cJSON *const cost = add_if_known(top, "coupling_cost", !isnan(summary->coupling_cost));
    if (cost) {
        add_number(cost, "value", summary->coupling_cost);
        json_add_flag(cost, "exact", summary->is_exact);
    }
    add_efficiency(top, &summary->mpi);
    add_traffic(top, summary, details);
    add_split(top, summary);
    add_short_regions(top, summary);
    add_unmatched_rules(top, &summary->filters);
    add_samples(top, &summary->samples);
    json_add(top, "timers", pak_report_to_json(&summary->report));
    add_sites(top, summary, details);
    return top;
}
