#include "record/run_facts.h"

#include "base/memory.h"

/* pak cannot see how many cores a rank has, so it goes by what the rank was asked to use. */
static int cores_of_rank(void)
{
    static char const *const variables[] = {"OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"};
    for (size_t i = 0; i < PAK_COUNT_OF(variables); i++) {
        char const *const value = getenv(variables[i]);
        long const cores = value ? strtol(value, NULL, 10) : 0;
        if (cores > 0 && cores <= UINT16_MAX)
            return (int)cores;
    }
    return 1;
}

void pak_run_facts_init(struct pak_run_facts *facts)
{
    pthread_mutex_init(&facts->lock, NULL);
    facts->steps = (struct pak_step_summary){.model_time.calendar = -1, .cores = cores_of_rank()};
    facts->declared_calendar = -1;
}

void pak_run_facts_destroy(struct pak_run_facts *facts)
{
    struct pak_metadata_entry *entry = PAK_GET(facts->first_metadata);
    while (entry) {
        struct pak_metadata_entry *const next = PAK_GET(entry->next);
        pak_free(entry);
        entry = next;
    }
    pthread_mutex_destroy(&facts->lock);
}

static void publish_steps(struct pak_run_facts *facts, struct pak_step_summary steps)
{
    steps.model_time = pak_calendar_guess_result(&facts->guess, facts->declared_calendar);
    pak_sequence_begin_change(&facts->steps_version);
    facts->steps = steps;
    pak_sequence_end_change(&facts->steps_version);
}

static int set_value(struct pak_run_facts *facts, struct pak_name const *key, char const *value)
{
    _Atomic(struct pak_metadata_entry *) *link = &facts->first_metadata;
    int count = 0;
    for (; PAK_GET(*link) && PAK_GET(*link)->key != key; count++)
        link = &PAK_GET(*link)->next;
    struct pak_metadata_entry *entry = PAK_GET(*link);
    if (entry && strcmp(entry->value, value) == 0)
        return 0;
    if (!entry && count == PAK_MAX_METADATA_KEYS)
        return PAK_ERR_TOO_MANY_KEYS;
    if (!entry) {
        if (!(entry = pak_allocate_zeroed(1, sizeof *entry)))
            return PAK_ERR_NO_MEMORY;
        entry->key = key;
    }
    pak_sequence_begin_change(&entry->version);
    memcpy(entry->value, value, strlen(value) + 1);
    pak_sequence_end_change(&entry->version);
    PAK_PUBLISH(*link, entry);
    return 1;
}

int pak_run_facts_set(struct pak_run_facts *facts, struct pak_name const *key, char const *value)
{
    if (strnlen(value, PAK_MAX_NAME_BYTES + 1) > PAK_MAX_NAME_BYTES)
        return PAK_ERR_NAME_TOO_LONG;
    pthread_mutex_lock(&facts->lock);
    int const result = set_value(facts, key, value);
    if (result > 0 && strcmp(key->text, PAK_CALENDAR_KEY) == 0) {
        facts->declared_calendar = pak_calendar_named(value);
        publish_steps(facts, facts->steps);
    }
    pthread_mutex_unlock(&facts->lock);
    return result;
}

uint64_t pak_run_facts_add_step(struct pak_run_facts *facts, struct pak_model_date const *date,
                                pak_ns_t now)
{
    pthread_mutex_lock(&facts->lock);
    struct pak_step_summary steps = facts->steps;
    steps.count++;
    steps.last = now;
    if (date) {
        if (facts->guess.dates == 0)
            facts->first_dated_step = now;
        pak_calendar_guess_add(&facts->guess, date);
        steps.wall_time = now - facts->first_dated_step;
    }
    publish_steps(facts, steps);
    pthread_mutex_unlock(&facts->lock);
    return steps.count;
}

char const *pak_metadata_value(struct pak_metadata_entry *entry,
                               char value[PAK_METADATA_VALUE_BYTES])
{
    if (!pak_sequence_read(&entry->version, value, entry->value, PAK_METADATA_VALUE_BYTES))
        value[0] = '\0';
    return value;
}

struct pak_step_summary pak_run_facts_steps(struct pak_run_facts *facts)
{
    struct pak_step_summary steps;
    if (!pak_sequence_read(&facts->steps_version, &steps, &facts->steps, sizeof steps))
        steps = (struct pak_step_summary){.model_time.calendar = -1};
    return steps;
}
