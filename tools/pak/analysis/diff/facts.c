/* What differs between the runs, besides their times. */
#include "analysis/diff/comparison.h"

#include "read/json_file.h"
#include "util/memory.h"

/* For each run, the object to look in; NULL if it has none, and so cannot differ. */
struct sources {
    char const *kind;
    char const *component;
    cJSON const *objects[PAK_DIFF_MAX_RUNS];
};

static void add_if_differing(struct pak_comparison *comparison, struct pak_diff_fact const *fact,
                             struct sources const *sources)
{
    cJSON const *const *first = NULL;
    for (size_t run = 0; run < comparison->run_count; run++) {
        if (!sources->objects[run])
            continue;
        first = first ? first : &fact->values[run];
        if (!pak_diff_are_equal(*first, fact->values[run])) {
            *PAK_APPEND(comparison->facts, comparison->fact_count) = *fact;
            return;
        }
    }
}

/* With an `inner` key, the value is that member of the one named `key`. */
static void compare_key(struct pak_comparison *comparison, struct sources const *sources,
                        char const *key, char const *inner)
{
    struct pak_diff_fact fact = {sources->kind, sources->component, key, {0}};
    for (size_t run = 0; run < comparison->run_count; run++) {
        cJSON const *const value = pak_json_member(sources->objects[run], key);
        fact.values[run] = inner ? pak_json_member(value, inner) : value;
    }
    add_if_differing(comparison, &fact, sources);
}

static bool is_in_earlier_run(struct sources const *sources, size_t run, char const *key)
{
    while (run-- > 0)
        if (pak_json_member(sources->objects[run], key))
            return true;
    return false;
}

/* These settings say only where the files went, and so are not compared. */
static bool is_run_location(struct sources const *sources, char const *key)
{
    return !sources->component && (strcmp(key, "dir") == 0 || strcmp(key, "run") == 0);
}

static void compare_members(struct pak_comparison *comparison, struct sources const *outer,
                            char const *key, char const *kind)
{
    struct sources sources = {kind, outer->component, {0}};
    for (size_t run = 0; run < comparison->run_count; run++) {
        cJSON const *const object = pak_json_member(outer->objects[run], key);
        sources.objects[run] = cJSON_IsObject(object) ? object : NULL;
    }
    for (size_t run = 0; run < comparison->run_count; run++) {
        cJSON const *member = NULL;
        cJSON_ArrayForEach(member, sources.objects[run])
        {
            if (!is_in_earlier_run(&sources, run, member->string) &&
                !is_run_location(&sources, member->string))
                compare_key(comparison, &sources, member->string, NULL);
        }
    }
}

static cJSON const *component_named(cJSON const *report, char const *name)
{
    cJSON const *component = pak_json_member(report, "components")->child;
    while (component && strcmp(pak_json_text_in(component, "name"), name) != 0)
        component = component->next;
    return component;
}

static void compare_component(struct pak_comparison *comparison, char const *name)
{
    struct sources sources = {"run", name, {0}};
    for (size_t run = 0; run < comparison->run_count; run++)
        sources.objects[run] = component_named(comparison->inputs[run].report, name);
    compare_key(comparison, &sources, "ranks", NULL);
    compare_key(comparison, &sources, "steps", "count");
    compare_members(comparison, &sources, "metadata", "metadata");
}

void pak_comparison_find_facts(struct pak_comparison *comparison)
{
    static char const *const keys[] = {"world_size",      "command_line", "host",     "clock",
                                       "library_version", "mpi_version",  "preloaded"};
    struct sources sources = {"run", NULL, {0}};
    for (size_t run = 0; run < comparison->run_count; run++)
        sources.objects[run] = comparison->inputs[run].metadata;
    for (size_t i = 0; i < PAK_COUNT_OF(keys); i++)
        compare_key(comparison, &sources, keys[i], NULL);
    compare_members(comparison, &sources, "settings", "setting");
    PAK_FOR_EACH_COMPONENT (component, &comparison->paths)
        compare_component(comparison, comparison->paths.nodes[component].name);
}
