#include "report/profile.h"

#include "base/hash.h"

#include <stdlib.h>

/* A full profile still takes some components, so that their ranks and losses show. */
enum { INITIAL_CAPACITY = 64, SPARE_COMPONENTS = 4096 };

/* The tool makes a profile for each rank, and an allocation for each name would slow it down. */
enum { NAME_BLOCK_BYTES = 1000 };

struct pak_name_block {
    struct pak_name_block *older;
    size_t used;
    char bytes[];
};

static char *copy_name(struct pak_profile *profile, char const *name)
{
    size_t const size = strlen(name) + 1;
    struct pak_name_block *block = profile->names;
    if (!block || block->used + size > NAME_BLOCK_BYTES) {
        block = malloc(sizeof *block + (size > NAME_BLOCK_BYTES ? size : NAME_BLOCK_BYTES));
        if (!block)
            return NULL;
        block->older = profile->names;
        block->used = 0;
        profile->names = block;
    }
    block->used += size;
    return memcpy(block->bytes + block->used - size, name, size);
}

void pak_profile_destroy(struct pak_profile *profile)
{
    for (int i = 0; i < profile->count; i++)
        free(profile->nodes[i].metadata);
    for (struct pak_name_block *block = profile->names, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    free(profile->nodes);
    free(profile->buckets);
    *profile = (struct pak_profile){0};
}

static int *bucket_of(struct pak_profile const *profile, int parent, char const *name)
{
    uint64_t const hash = pak_hash_bytes(pak_hash_word(0, (uint64_t)parent), name, strlen(name));
    return &profile->buckets[hash % (uint64_t)profile->capacity];
}

static void link_in_bucket(struct pak_profile *profile, int index)
{
    struct pak_profile_node *const node = &profile->nodes[index];
    int *const bucket = bucket_of(profile, node->parent, node->name);
    node->next_in_bucket = *bucket;
    *bucket = index;
}

static bool grow(struct pak_profile *profile)
{
    if (profile->capacity > INT32_MAX / 2)
        return false;
    int const capacity = profile->capacity ? 2 * profile->capacity : INITIAL_CAPACITY;
    struct pak_profile_node *const nodes = realloc(profile->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    profile->nodes = nodes;
    int *const buckets = realloc(profile->buckets, capacity * sizeof *buckets);
    if (!buckets)
        return false;
    profile->buckets = buckets;
    profile->capacity = capacity;
    for (int i = 0; i < capacity; i++)
        buckets[i] = PAK_NO_NODE;
    for (int i = 0; i < profile->count; i++)
        link_in_bucket(profile, i);
    return true;
}

int pak_profile_find(struct pak_profile const *profile, int parent, char const *name)
{
    int index = profile->count > 0 ? *bucket_of(profile, parent, name) : PAK_NO_NODE;
    while (index != PAK_NO_NODE && (profile->nodes[index].parent != parent ||
                                    strcmp(profile->nodes[index].name, name) != 0))
        index = profile->nodes[index].next_in_bucket;
    return index;
}

static void append_to_siblings(struct pak_profile *profile, int index)
{
    struct pak_profile_node *const nodes = profile->nodes;
    int const parent = nodes[index].parent;
    int *const last = parent == PAK_NO_NODE ? &profile->last_component : &nodes[parent].last_child;
    if (index > 0 && *last != PAK_NO_NODE)
        nodes[*last].next_sibling = index;
    else if (parent != PAK_NO_NODE)
        nodes[parent].first_child = index;
    nodes[index].next_sibling = PAK_NO_NODE;
    *last = index;
}

int pak_profile_child(struct pak_profile *profile, int parent, char const *name)
{
    int index = pak_profile_find(profile, parent, name);
    if (index != PAK_NO_NODE)
        return index;
    char *const copy =
        profile->count < profile->capacity || grow(profile) ? copy_name(profile, name) : NULL;
    if (!copy)
        return PAK_NO_NODE;

    index = profile->count++;
    profile->components += parent == PAK_NO_NODE;
    profile->nodes[index] = (struct pak_profile_node){
        .name = copy,
        .parent = parent,
        .depth = parent == PAK_NO_NODE ? 0 : profile->nodes[parent].depth + 1,
        .first_child = PAK_NO_NODE,
        .last_child = PAK_NO_NODE,
    };
    link_in_bucket(profile, index);
    append_to_siblings(profile, index);
    return index;
}

int pak_profile_next(struct pak_profile const *profile, int node)
{
    struct pak_profile_node const *const nodes = profile->nodes;
    if (nodes[node].first_child != PAK_NO_NODE)
        return nodes[node].first_child;
    for (; nodes[node].parent != PAK_NO_NODE; node = nodes[node].parent)
        if (nodes[node].next_sibling != PAK_NO_NODE)
            return nodes[node].next_sibling;
    return PAK_NO_NODE;
}

bool pak_profile_add_metadata(struct pak_profile *profile, int component, char const *key,
                              char const *value)
{
    struct pak_profile_node *const node = &profile->nodes[component];
    size_t texts = 0;
    for (size_t at = 0; at < node->metadata_length; at += strlen(node->metadata + at) + 1)
        if (texts++ % 2 == 0 && strcmp(node->metadata + at, key) == 0)
            return true;
    if (texts / 2 >= PAK_MAX_METADATA_KEYS)
        return true;
    size_t const length = node->metadata_length + strlen(key) + strlen(value) + 2;
    char *const metadata = realloc(node->metadata, length);
    if (!metadata)
        return false;
    stpcpy(stpcpy(metadata + node->metadata_length, key) + 1, value);
    node->metadata = metadata;
    node->metadata_length = length;
    return true;
}

void pak_path_stats_add_thread(struct pak_path_stats *stats, int rank,
                               struct pak_timer_figures figures)
{
    stats->calls += figures.calls;
    stats->ranks = 1;
    stats->running |= figures.running;
    stats->slowest_rank = rank;
    stats->min = stats->max = pak_ns_sum(stats->max, figures.inclusive);
    pak_extremes_cover(&stats->extremes, figures.extremes);
    stats->inclusive_sum = (double)stats->max;
    stats->exclusive_sum += (double)figures.exclusive;
}

bool pak_profile_add_mpi(struct pak_profile *profile, int component, char const *function, int rank,
                         uint64_t calls, pak_ns_t time)
{
    int const all = pak_profile_child(profile, component, PAK_MPI_NODE);
    int const one = all == PAK_NO_NODE ? all : pak_profile_child(profile, all, function);
    if (one == PAK_NO_NODE)
        return false;
    struct pak_timer_figures figures = {.calls = calls, .inclusive = time};
    pak_path_stats_add_thread(&profile->nodes[all].stats, rank, figures);
    figures.exclusive = time;
    pak_path_stats_add_thread(&profile->nodes[one].stats, rank, figures);
    return true;
}

void pak_profile_add_paths_mpi(struct pak_profile *profile, struct pak_path_mpi *paths,
                               size_t count)
{
    for (size_t i = count; i-- > 0;) {
        /* Where timers cross, a path may outlast its parent. */
        double const mpi = paths[i].mpi < paths[i].inclusive ? paths[i].mpi : paths[i].inclusive;
        profile->nodes[paths[i].node].stats.mpi_sum += mpi;
        profile->nodes[paths[i].node].stats.calls_with_mpi += paths[i].calls;
        if (paths[i].parent >= 0)
            paths[paths[i].parent].mpi += mpi;
    }
}

void pak_thread_spread_merge(struct pak_thread_spread *spread,
                             struct pak_thread_spread const *other)
{
    if (other->count == 0)
        return;
    if (spread->count == 0 || other->min < spread->min)
        spread->min = other->min;
    if (spread->count == 0 || other->max > spread->max) {
        spread->max = other->max;
        spread->slowest = other->slowest;
    }
    spread->most = other->most > spread->most ? other->most : spread->most;
    spread->count += other->count;
    spread->sum += other->sum;
}

static pak_ns_t to_ns(double nanoseconds)
{
    return nanoseconds < (double)PAK_FOREVER ? (pak_ns_t)nanoseconds : PAK_FOREVER;
}

void pak_rank_times_add(struct pak_rank_times *times, double nanoseconds)
{
    times->ranks = 1;
    times->sum += nanoseconds;
    times->max = to_ns(times->sum);
}

static void merge_times(struct pak_rank_times *times, struct pak_rank_times const *other)
{
    times->ranks += other->ranks;
    times->max = pak_ns_max(times->max, other->max);
    times->sum += other->sum;
}

void pak_path_stats_merge(struct pak_path_stats *stats, struct pak_path_stats const *other)
{
    if (other->ranks == 0)
        return;
    if (stats->ranks == 0 || other->min < stats->min)
        stats->min = other->min;
    if (stats->ranks == 0 || other->max > stats->max) {
        stats->max = other->max;
        stats->slowest_rank = other->slowest_rank;
    }
    stats->calls += other->calls;
    stats->ranks += other->ranks;
    stats->running += other->running;
    stats->inclusive_sum += other->inclusive_sum;
    stats->exclusive_sum += other->exclusive_sum;
    stats->mpi_sum += other->mpi_sum;
    stats->calls_with_mpi += other->calls_with_mpi;
    stats->cores += other->cores;
    pak_extremes_cover(&stats->extremes, other->extremes);
    pak_thread_spread_merge(&stats->threads, &other->threads);
    merge_times(&stats->reset, &other->reset);
    merge_times(&stats->paused, &other->paused);
    merge_times(&stats->overhead, &other->overhead);
    if (stats->steps.count == 0)
        stats->steps = other->steps;
    stats->losses.dropped += other->losses.dropped;
    stats->losses.filtered += other->losses.filtered;
    stats->losses.refused += other->losses.refused;
    stats->losses.failed_writers += other->losses.failed_writers;
    stats->losses.unwritten_ranks += other->losses.unwritten_ranks;
    stats->losses.omitted_paths += other->losses.omitted_paths;
}

static pak_ns_t mean_of(double sum, int64_t ranks)
{
    return ranks > 0 ? to_ns(sum / (double)ranks) : 0;
}

pak_ns_t pak_thread_spread_mean(struct pak_thread_spread const *spread)
{
    return mean_of(spread->sum, spread->count);
}

pak_ns_t pak_rank_times_mean(struct pak_rank_times const *times)
{
    return mean_of(times->sum, times->ranks);
}

pak_ns_t pak_path_stats_mean(struct pak_path_stats const *stats)
{
    return mean_of(stats->inclusive_sum, stats->ranks);
}

pak_ns_t pak_path_stats_exclusive_mean(struct pak_path_stats const *stats)
{
    return mean_of(stats->exclusive_sum, stats->ranks);
}

pak_ns_t pak_path_stats_mpi_mean(struct pak_path_stats const *stats)
{
    if (stats->calls == 0 || stats->calls_with_mpi != stats->calls)
        return -1;
    return pak_ns_min(mean_of(stats->mpi_sum, stats->ranks), pak_path_stats_mean(stats));
}

pak_ns_t pak_path_stats_work_mean(struct pak_path_stats const *stats)
{
    pak_ns_t const mpi = pak_path_stats_mpi_mean(stats);
    return mpi < 0 ? -1 : pak_path_stats_mean(stats) - mpi;
}

double pak_path_stats_imbalance(struct pak_path_stats const *stats)
{
    if (stats->inclusive_sum <= 0)
        return 0;
    return (double)stats->max * (double)stats->ranks / stats->inclusive_sum;
}

static void hide_in_component(struct pak_profile *profile, int component, bool *is_hidden)
{
    struct pak_profile_node *const nodes = profile->nodes;
    for (int node = component; (node = pak_profile_next(profile, node)) != PAK_NO_NODE;) {
        int const namesake = pak_profile_find(profile, component, nodes[node].name);
        if (namesake != PAK_NO_NODE && namesake != node && nodes[namesake].stats.ranks == 0 &&
            nodes[namesake].first_child == PAK_NO_NODE)
            is_hidden[namesake] = true;
    }
    int child = nodes[component].first_child;
    nodes[component].first_child = nodes[component].last_child = PAK_NO_NODE;
    while (child != PAK_NO_NODE) {
        int const next = nodes[child].next_sibling;
        if (!is_hidden[child])
            append_to_siblings(profile, child);
        child = next;
    }
}

bool pak_profile_hide_placeholders(struct pak_profile *profile)
{
    bool *const is_hidden = calloc((size_t)profile->count + 1, sizeof *is_hidden);
    if (!is_hidden)
        return false;
    PAK_FOR_EACH_COMPONENT (component, profile)
        hide_in_component(profile, component, is_hidden);
    free(is_hidden);
    return true;
}

/* A packed node is this, then its name with the NUL, then its metadata. */
struct packed_node {
    struct pak_path_stats stats;
    int64_t parent;
    uint64_t metadata_length;
};

char *pak_profile_pack(struct pak_profile const *profile, size_t *length)
{
    *length = 0;
    for (int i = 0; i < profile->count; i++)
        *length += sizeof(struct packed_node) + strlen(profile->nodes[i].name) + 1 +
                   profile->nodes[i].metadata_length;
    char *const packed = malloc(*length + 1);
    char *at = packed;
    for (int i = 0; packed && i < profile->count; i++) {
        struct packed_node const node = {profile->nodes[i].stats, profile->nodes[i].parent,
                                         profile->nodes[i].metadata_length};
        at = stpcpy(mempcpy(at, &node, sizeof node), profile->nodes[i].name) + 1;
        if (node.metadata_length > 0)
            at = mempcpy(at, profile->nodes[i].metadata, node.metadata_length);
    }
    return packed;
}

static bool merge_metadata(struct pak_profile *profile, int component, char const *at,
                           size_t length)
{
    for (char const *const end = at + length; at < end;) {
        char const *const value = at + strlen(at) + 1;
        if (!pak_profile_add_metadata(profile, component, at, value))
            return false;
        at = value + strlen(value) + 1;
    }
    return true;
}

/* Where a packed node and its component are in the profile; PAK_NO_NODE if left out. */
struct placement {
    int node;
    int component;
};

/* `parent` is NULL for a component. Clears *ok without memory. */
static struct placement place(struct pak_profile *profile, struct placement const *parent,
                              char const *name, bool *ok)
{
    if (parent && parent->node == PAK_NO_NODE)
        return *parent;
    int const above = parent ? parent->node : PAK_NO_NODE;
    bool const has_room = parent ? profile->count - profile->components < PAK_MAX_CALL_PATHS
                                 : profile->count < PAK_MAX_CALL_PATHS + SPARE_COMPONENTS;
    int const node =
        has_room ? pak_profile_child(profile, above, name) : pak_profile_find(profile, above, name);
    *ok = *ok && (node != PAK_NO_NODE || !has_room);
    return (struct placement){node, parent ? parent->component : node};
}

bool pak_profile_merge_packed(struct pak_profile *profile, char const *packed, size_t length)
{
    struct placement *const places =
        calloc(length / sizeof(struct packed_node) + 1, sizeof *places);
    if (!places)
        return false;
    bool ok = true;
    struct placement *ours = places;
    for (char const *at = packed; at < packed + length; ours++) {
        struct packed_node theirs;
        memcpy(&theirs, at, sizeof theirs);
        char const *const name = at + sizeof theirs;
        char const *const metadata = name + strlen(name) + 1;
        at = metadata + theirs.metadata_length;

        *ours =
            place(profile, theirs.parent == PAK_NO_NODE ? NULL : &places[theirs.parent], name, &ok);
        if (ours->node != PAK_NO_NODE) {
            pak_path_stats_merge(&profile->nodes[ours->node].stats, &theirs.stats);
            ok = merge_metadata(profile, ours->node, metadata, theirs.metadata_length) && ok;
        } else if (ours->component != PAK_NO_NODE) {
            profile->nodes[ours->component].stats.losses.omitted_paths +=
                (uint64_t)theirs.stats.ranks;
        }
    }
    free(places);
    return ok;
}
