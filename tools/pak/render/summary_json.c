/* doc/analysis.md describes the keys. */
#include "analysis/balance/stages.h"
#include "format/json.h"
#include "format/row.h"

/* An object or array that is being filled. */
struct node {
    bool *ok;
    cJSON *json;
};

static struct node add(struct node parent, char const *key, cJSON *item)
{
    return (struct node){parent.ok, pak_json_add(parent.ok, parent.json, key, item)};
}

static void add_text(struct node parent, char const *key, char const *text)
{
    add(parent, key, pak_json_text(text));
}

static void add_count(struct node parent, char const *key, int64_t count)
{
    add(parent, key, pak_json_optional(count));
}

static void add_flag(struct node parent, char const *key, bool flag)
{
    add(parent, key, cJSON_CreateBool(flag));
}

/* Nothing is known to more than nine decimals. */
static void add_number(struct node parent, char const *key, double value)
{
    add(parent, key,
        isfinite(value) ? cJSON_CreateNumber(round(value * 1e9) / 1e9) : cJSON_CreateNull());
}

/* Adds an object, or null if it is not known. Returns which. */
static bool add_known(struct node parent, char const *key, bool is_known, struct node *object)
{
    *object = add(parent, key, is_known ? cJSON_CreateObject() : cJSON_CreateNull());
    return is_known;
}

/* For the lists that grow with the run: as text, an object takes a quarter of the memory. */
static void add_as_line(struct node list, struct node object)
{
    char *const text = cJSON_PrintUnformatted(object.json);
    char *const line = text ? pak_format("\n\t\t\t%s", text) : NULL;
    add(list, NULL, line ? cJSON_CreateRaw(line) : NULL);
    free(line);
    cJSON_free(text);
    cJSON_Delete(object.json);
}

static void add_spread(struct node parent, char const *key, struct summary_spread const *spread)
{
    struct node const object = add(parent, key, cJSON_CreateObject());
    add_number(object, "min", spread->min);
    add_number(object, "mean", summary_spread_mean(spread));
    add_number(object, "max", spread->max);
    add_count(object, "max_rank", spread->max_rank);
}

static void add_partners(struct node parent, char const *key,
                         struct summary_partners const *partners)
{
    struct node const list = add(parent, key, cJSON_CreateArray());
    for (size_t i = 0; i < partners->count; i++)
        add_text(list, NULL, partners->names[i]);
}

static void add_findings(struct node top, struct pak_summary const *summary)
{
    struct node const list = add(top, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < summary->finding_count; i++) {
        struct node const object = add(list, NULL, cJSON_CreateObject());
        add_text(object, "kind", summary->findings[i].kind);
        add_text(object, "text", summary->findings[i].text);
    }
}

static void add_coverage(struct node top, struct summary_coverage const *coverage)
{
    struct node const object = add(top, "coverage", cJSON_CreateObject());
    add_flag(object, "complete", coverage->is_complete);
    add_count(object, "ranks", coverage->ranks);
    add_count(object, "measured", coverage->measured);
    add_count(object, "left_out", coverage->left_out);
    add_count(object, "missing", coverage->missing);
    add_count(object, "unfinished", coverage->unfinished);
    add_count(object, "rows", coverage->rows);
    add_count(object, "dropped", coverage->dropped);
    add_count(object, "filtered", coverage->filtered);
    add_count(object, "untotalled", coverage->untotalled);
    add_count(object, "damaged", coverage->damaged);
}

static void add_efficiency(struct node parent, struct summary_efficiency const *mpi)
{
    struct node object;
    if (!add_known(parent, "mpi", mpi->outside.count > 0, &object))
        return;
    add_count(object, "ranks", mpi->outside.count);
    add_flag(object, "exact", mpi->is_exact);
    add_spread(object, "outside", &mpi->outside);
    add_number(object, "load_balance", mpi->load_balance);
    add_number(object, "communication_efficiency", mpi->communication);
    add_number(object, "parallel_efficiency", mpi->parallel);
}

static void add_component(struct node list, struct summary_component const *component)
{
    struct node const object = add(list, NULL, cJSON_CreateObject());
    add_text(object, "name", component->name);
    add_count(object, "ranks", component->size);
    add_count(object, "measured", component->elapsed.count);
    add_flag(object, "exact", component->is_exact);
    add_spread(object, "elapsed", &component->elapsed);
    add_spread(object, "computing", &component->computing);
    add_spread(object, "waiting", &component->waiting);
    struct node const waits = add(object, "waits_for", cJSON_CreateArray());
    for (size_t i = 0; i < component->wait_count; i++) {
        struct node const wait = add(waits, NULL, cJSON_CreateObject());
        add_partners(wait, "components", component->waits[i].partners);
        add_number(wait, "seconds", component->waits[i].seconds);
    }
    add_efficiency(object, &component->mpi);
}

static void add_each_exchange(struct node parent, struct summary_field const *field)
{
    struct node const list = add(parent, "each", cJSON_CreateArray());
    for (size_t i = 0; i < field->exchanges_kept; i++) {
        if (!summary_is_matched(field, i))
            continue;
        struct node const object = {list.ok, cJSON_CreateObject()};
        add_count(object, "number", field->first_exchange + (int64_t)i + 1);
        add_number(object, "start", summary_seconds(field->exchanges[i].earliest_start));
        add_number(object, "waiting", summary_exchange_waiting(&field->exchanges[i]));
        add_number(object, "jitter", summary_exchange_jitter(&field->exchanges[i]));
        add_as_line(list, object);
    }
}

static void add_field(struct node list, struct summary_field const *field, unsigned details)
{
    struct node const object = add(list, NULL, cJSON_CreateObject());
    add_text(object, "component", field->component);
    add_text(object, "name", field->name);
    add_text(object, "type", pak_event_type_name((int)field->type));
    add_text(object, "grid", field->grid);
    add_count(object, "put_idx", field->put_idx);
    add_partners(object, "partners", &field->partners);
    add_count(object, "ranks", field->seconds.count);
    add_count(object, "calls", field->calls);
    add_count(object, "transfers", field->transfers);
    add_spread(object, "seconds", &field->seconds);
    add_number(object, "longest", field->longest);

    struct node const exchanges = add(object, "exchanges", cJSON_CreateObject());
    add_count(exchanges, "count", field->exchange_count);
    add_count(exchanges, "matched", field->matched);
    add_number(exchanges, "waiting", field->waiting);
    add_number(exchanges, "jitter", field->jitter);
    add_number(exchanges, "longest_waiting", field->longest_waiting);
    add_number(exchanges, "longest_jitter", field->longest_jitter);
    if (details & SUMMARY_EACH_EXCHANGE)
        add_each_exchange(exchanges, field);
}

/* With `components` the ends are named; else they are ranks. */
static void add_flows(struct node list, struct summary_flow const *flows, size_t count,
                      struct summary_component const *components)
{
    for (struct summary_flow const *flow = flows; count > 0; flow++, count--) {
        struct node const object = {list.ok, cJSON_CreateObject()};
        if (components) {
            add_text(object, "from", flow->from < 0 ? NULL : components[flow->from].name);
            add_text(object, "to", flow->to < 0 ? NULL : components[flow->to].name);
        } else {
            add_count(object, "from", flow->from);
            add_count(object, "to", flow->to);
        }
        add_count(object, "messages", flow->messages);
        add_count(object, "bytes", flow->bytes);
        add_as_line(list, object);
    }
}

static void add_traffic(struct node top, struct pak_summary const *summary, unsigned details)
{
    struct summary_traffic const *const traffic = &summary->traffic;
    struct node object;
    if (!add_known(top, "traffic", summary->mpi.outside.count > 0, &object))
        return;
    add_count(object, "messages", traffic->messages);
    add_count(object, "bytes", traffic->bytes);
    add_flag(object, "exact", traffic->is_exact);
    add_count(object, "pair_count", (int64_t)traffic->rank_count);
    add_flows(add(object, "components", cJSON_CreateArray()), traffic->components,
              traffic->component_count, summary->components);
    add_flows(add(object, "pairs", cJSON_CreateArray()), traffic->ranks,
              summary_pairs_shown(traffic, details), NULL);
}

static void add_split(struct node top, struct pak_summary const *summary)
{
    struct summary_split const *const split = &summary->split;
    struct node object;
    if (!add_known(top, "split", split->is_known, &object))
        return;
    struct node const list = add(object, "components", cJSON_CreateArray());
    for (size_t i = 0; i < summary->component_count; i++) {
        struct node const component = add(list, NULL, cJSON_CreateObject());
        add_text(component, "name", summary->components[i].name);
        add_count(component, "ranks", summary->components[i].size);
        add_count(component, "advised_ranks", summary->components[i].advised_size);
    }
    add_number(object, "expected_run_time", split->run_time);
    add_number(object, "gain", split->gain);
    add_text(object, "schedule", split->takes_turns ? "in_turn" : "side_by_side");
    add_text(object, "assumption", summary_split_assumption(split));
    add_flag(object, "exact", summary->is_exact);
}

static void add_short_regions(struct node top, struct pak_summary const *summary)
{
    struct node const list = add(top, "short_regions", cJSON_CreateArray());
    for (size_t i = 0; i < summary->short_region_count; i++) {
        struct node const object = add(list, NULL, cJSON_CreateObject());
        add_text(object, "name", summary->short_regions[i].name);
        add_count(object, "calls", summary->short_regions[i].calls);
        add_number(object, "mean", summary->short_regions[i].mean);
        add_flag(object, "exact", summary->short_regions[i].is_exact);
    }
}

cJSON *pak_summary_to_json(struct pak_summary const *summary, unsigned details)
{
    bool ok = true;
    struct node const top = {&ok, cJSON_CreateObject()};
    add_count(top, "format_version", PAK_FORMAT_VERSION);
    add_text(top, "run_id", summary->run_id);
    add_number(top, "run_time", summary->run_time);
    add_findings(top, summary);
    add_coverage(top, &summary->coverage);
    struct node const components = add(top, "components", cJSON_CreateArray());
    for (size_t i = 0; i < summary->component_count; i++)
        add_component(components, &summary->components[i]);
    struct node const fields = add(top, "fields", cJSON_CreateArray());
    for (size_t i = 0; i < summary->field_count; i++)
        add_field(fields, &summary->fields[i], details);
    struct node cost;
    if (add_known(top, "coupling_cost", !isnan(summary->coupling_cost), &cost)) {
        add_number(cost, "value", summary->coupling_cost);
        add_flag(cost, "exact", summary->is_exact);
    }
    add_efficiency(top, &summary->mpi);
    add_traffic(top, summary, details);
    add_split(top, summary);
    add_short_regions(top, summary);
    add(top, "timers", pak_report_to_json(&summary->report));
    return pak_json_finish(ok, top.json);
}
