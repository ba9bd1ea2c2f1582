#include "record/recorder.h"

#include "base/hash.h"
#include "base/memory.h"
#include "record/openmp.h"

#include <unistd.h>

/* An ended thread's state goes to a new thread once nothing in it would be lost.
 * Past this many idle states it goes regardless, to keep memory bounded. */
enum { MAX_IDLE_STATES = 128 };

PAK_THREAD_LOCAL struct pak_thread_cache pak_thread_cache;

static struct pak_registry recorders;
static unsigned fork_generation;
static pthread_key_t exit_key;
static bool has_exit_key;

static void release_state(struct pak_registry_link *link, void *unused)
{
    (void)unused;
    struct pak_recorder *const recorder = PAK_CONTAINER_OF(link, struct pak_recorder, link);
    PAK_FOR_EACH_THREAD (thread, recorder) {
        if (PAK_GET(thread->owner) != pak_thread_token())
            continue;
        pak_teams_remove(&recorder->teams, thread);
        PAK_PUBLISH(thread->owner, 0);
    }
}

static void on_thread_exit(void *unused)
{
    pak_thread_cache = (struct pak_thread_cache){0};
    pak_registry_visit(&recorders, release_state, unused);
}

/* With its cache empty, the child's only thread takes the slow paths, which refuse. */
static void on_fork_in_child(void)
{
    pak_thread_cache = (struct pak_thread_cache){0};
    memset(&recorders, 0, sizeof recorders);
    fork_generation++;
}

static void install_process_hooks(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

bool pak_recorder_is_inherited(struct pak_recorder const *recorder)
{
    return recorder->fork_generation != fork_generation;
}

static void delete_state(struct pak_thread *thread)
{
    pak_mpi_totals_delete(PAK_GET(thread->mpi));
    pak_fields_destroy(&thread->fields);
    pak_open_events_destroy(&thread->open);
    pak_free(thread->labels);
    pak_ring_destroy(&thread->ring);
    pak_timer_tree_destroy(&thread->timers);
    pak_free(thread);
}

/* The first threads get most, as they set the model up, and there is no telling how many follow. */
static uint64_t events_to_keep(uint32_t thread_number)
{
    enum { MOST = 2048, HALVINGS = 6 };
    return MOST >> (thread_number < HALVINGS ? thread_number : HALVINGS);
}

static int prepare_tracing(struct pak_thread *thread, struct pak_recorder const *recorder)
{
    struct pak_recorder_options const *const options = &recorder->options;
    size_t const label_count = (size_t)1 << PAK_LABEL_CACHE_BITS;
    thread->labels = pak_allocate_zeroed(label_count, sizeof *thread->labels);
    if (!thread->labels)
        return PAK_ERR_NO_MEMORY;
    for (size_t i = 0; i < label_count; i++)
        thread->labels[i] =
            (struct pak_cached_label){.label.type = -1, .fast_path_level = PAK_NO_FAST_PATH_LEVEL};
    thread->listener = options->listener;
    thread->room_until = options->listener.ring_fills ? (options->capacity + 1) / 2 : UINT64_MAX;
    return pak_ring_init(&thread->ring, options->capacity,
                         options->keeps_start ? events_to_keep(recorder->thread_count) : 0);
}

static struct pak_thread *append_state(struct pak_recorder *recorder)
{
    struct pak_thread *const thread = pak_allocate_zeroed(1, sizeof *thread);
    if (!thread)
        return NULL;
    pak_timer_tree_init(&thread->timers);
    thread->timers.has_openmp = pak_openmp_is_linked();
    atomic_init(&thread->timers.pause, PAK_GET(recorder->pause));
    atomic_init(&thread->timers.is_special,
                thread->timers.has_openmp || PAK_GET(recorder->pause) != 0);
    thread->empty_name = recorder->names.empty;
    if (recorder->options.capacity > 0 && prepare_tracing(thread, recorder) < 0) {
        delete_state(thread);
        return NULL;
    }

    _Atomic(struct pak_thread *) *end = &recorder->threads;
    while (PAK_GET(*end))
        end = &PAK_GET(*end)->next;
    PAK_PUBLISH(*end, thread);
    return thread;
}

static bool has_open_events(struct pak_thread *thread)
{
    for (uint32_t i = 0; i < PAK_GET(thread->open.slot_count); i++)
        if (PAK_GET(pak_open_events_slot(&thread->open, i)->stamp) != 0)
            return true;
    return false;
}

static bool holds_nothing_unsaved(struct pak_thread *thread)
{
    return !has_open_events(thread) && PAK_GET(thread->timers.top) == &thread->timers.root &&
           PAK_GET(thread->progress.consumed) == PAK_GET(thread->ring.head);
}

static void abandon_open_events(struct pak_recorder *recorder, struct pak_thread *thread)
{
    for (uint32_t i = 0; i < PAK_GET(thread->open.slot_count); i++) {
        struct pak_open_event *const slot = pak_open_events_slot(&thread->open, i);
        if (PAK_GET(slot->stamp) == 0)
            continue;
        pak_open_events_release(&thread->open, slot);
        atomic_fetch_add(&recorder->abandoned, 1);
    }
    thread->open.depth = 0;
    pak_timer_tree_unwind(&thread->timers);
}

static struct pak_thread *reuse_state(struct pak_recorder *recorder)
{
    struct pak_thread *oldest = NULL;
    int idle_states = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        if (PAK_ACQUIRE(thread->owner) != 0)
            continue;
        if (holds_nothing_unsaved(thread))
            return thread;
        if (!oldest || PAK_GET(thread->number) < PAK_GET(oldest->number))
            oldest = thread;
        idle_states++;
    }
    if (idle_states < MAX_IDLE_STATES)
        return NULL;
    abandon_open_events(recorder, oldest);
    return oldest;
}

static struct pak_thread *acquire_state(struct pak_recorder *recorder)
{
    int const saved_errno = errno;
    pthread_mutex_lock(&recorder->attaching);
    struct pak_thread *thread = reuse_state(recorder);
    if (!thread)
        thread = append_state(recorder);
    if (thread) {
        uint32_t const number = recorder->thread_count++;
        PAK_SET(thread->number, number);
        PAK_SET(thread->tid, pak_own_tid());
        PAK_SET(thread->owner, pak_thread_token());
        thread->first_stamp = PAK_GET(thread->open.started);
        thread->open.handle_salt = (uint32_t)pak_hash_word(recorder->serial << 32, number);
        struct pak_mpi_totals *const mpi = PAK_GET(thread->mpi);
        if (mpi)
            mpi->last_end = PAK_NO_PREVIOUS_CALL;
        pak_teams_add(&recorder->teams, thread);
    }
    pthread_mutex_unlock(&recorder->attaching);
    if (has_exit_key)
        pthread_setspecific(exit_key, recorder);
    if (recorder->options.prepare_thread)
        recorder->options.prepare_thread();
    errno = saved_errno;
    return thread;
}

static struct pak_thread *find_own_state(struct pak_recorder *recorder)
{
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (PAK_GET(thread->owner) == pak_thread_token())
            return thread;
    return NULL;
}

static void cache_state(struct pak_recorder const *recorder, struct pak_thread *thread)
{
    uint64_t const serial = recorder->serial;
    size_t const i = serial % PAK_THREAD_CACHE_SIZE;
    bool const has_fast_path =
        pak_clock_uses_counter && !thread->listener.changed && !recorder->options.avoids_fast_path;
    pak_thread_cache.threads[i] = thread;
    pak_thread_cache.serials[i] = serial;
    pak_thread_cache.fast_path_serials[i] = has_fast_path ? serial : 0;
}

int pak_recorder_attach(struct pak_recorder *recorder, struct pak_thread **thread)
{
    *thread = pak_recorder_cached_thread(recorder->serial);
    if (*thread)
        return 0;
    if (pak_recorder_is_inherited(recorder))
        return PAK_NOT_RECORDED;
    *thread = find_own_state(recorder);
    if (!*thread)
        *thread = acquire_state(recorder);
    if (!*thread)
        return PAK_ERR_NO_MEMORY;
    cache_state(recorder, *thread);
    return 0;
}

void pak_recorder_set_paused(struct pak_recorder *recorder, bool is_paused)
{
    pthread_mutex_lock(&recorder->attaching);
    pak_pause_t const state = pak_pause_set(PAK_GET(recorder->pause), is_paused, pak_clock_now());
    PAK_SET(recorder->pause, state);
    PAK_FOR_EACH_THREAD (thread, recorder) {
        if (state != 0)
            PAK_SET(thread->timers.is_special, true);
        PAK_SET(thread->timers.pause, state);
    }
    pthread_mutex_unlock(&recorder->attaching);
}

pak_ns_t pak_recorder_paused(struct pak_recorder *recorder)
{
    pak_pause_t const state = PAK_GET(recorder->pause);
    if (state == 0)
        return 0;
    return pak_clock_scale(pak_paused_ticks(state, pak_clock_now()), pak_clock_mean_slope());
}

struct pak_costs pak_recorder_costs(struct pak_recorder *recorder)
{
    struct pak_costs costs = recorder->options.costs;
    costs.writing = PAK_GET(recorder->writing);
    return costs;
}

struct pak_recorder_counts pak_recorder_count(struct pak_recorder *recorder)
{
    struct pak_recorder_counts counts = {0};
    PAK_FOR_EACH_THREAD (thread, recorder) {
        counts.progress += pak_thread_progress(thread);
        counts.finished += PAK_ACQUIRE(thread->ring.head);
        counts.filtered += PAK_GET(thread->filtered);
        counts.untotalled += PAK_GET(thread->untotalled);
    }
    return counts;
}

uint64_t pak_recorder_main_progress(struct pak_recorder *recorder)
{
    struct pak_thread *const main_thread = pak_recorder_find_thread(recorder, recorder->pid);
    return main_thread ? pak_thread_progress(main_thread) : pak_recorder_progress(recorder);
}

struct pak_recorder *pak_recorder_new(pak_name_encoder *encode)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic uint64_t serials;

    pthread_once(&once, install_process_hooks);
    struct pak_recorder *const recorder = pak_allocate_zeroed(1, sizeof *recorder);
    if (!recorder)
        return NULL;
    recorder->serial = atomic_fetch_add(&serials, 1) + 1;
    recorder->fork_generation = fork_generation;
    recorder->pid = getpid();
    recorder->teams.creator_token = pak_thread_token();
    pthread_mutex_init(&recorder->attaching, NULL);
    pak_run_facts_init(&recorder->facts);
    pak_registry_add(&recorders, &recorder->link);
    if (pak_names_init(&recorder->names, encode) < 0) {
        pak_recorder_delete(recorder);
        return NULL;
    }
    return recorder;
}

void pak_recorder_delete(struct pak_recorder *recorder)
{
    if (!recorder || !pak_registry_remove(&recorders, &recorder->link))
        return;
    struct pak_thread *thread = PAK_GET(recorder->threads);
    while (thread) {
        struct pak_thread *const next = PAK_GET(thread->next);
        delete_state(thread);
        thread = next;
    }
    pak_mpi_record_delete(recorder->mpi);
    pak_run_facts_destroy(&recorder->facts);
    pak_declarations_destroy(&recorder->couplings);
    pak_names_destroy(&recorder->names);
    pthread_mutex_destroy(&recorder->attaching);
    pak_free(recorder);
}

struct pak_thread *pak_recorder_find_thread(struct pak_recorder *recorder, int tid)
{
    PAK_FOR_EACH_THREAD (thread, recorder)
        if (PAK_GET(thread->owner) != 0 && PAK_GET(thread->tid) == tid)
            return thread;
    return NULL;
}
