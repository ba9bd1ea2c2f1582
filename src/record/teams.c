#include "record/teams.h"

#include "base/hash.h"
#include "base/lock.h"
#include "record/openmp.h"

void pak_teams_add(struct pak_teams *teams, struct pak_thread *thread)
{
    if (pak_thread_token() == teams->creator_token)
        PAK_PUBLISH(teams->creator, thread);
}

void pak_teams_remove(struct pak_teams *teams, struct pak_thread *thread)
{
    struct pak_thread *leader = thread;
    atomic_compare_exchange_strong(&teams->leader, &leader, NULL);
    if (PAK_GET(teams->creator) == thread)
        PAK_SET(teams->creator, NULL);
    PAK_SET(thread->team_place, 0);
}

static void note_leader(struct pak_teams *teams, struct pak_thread *thread)
{
    struct pak_thread *leader = NULL;
    if (PAK_GET(teams->leader) != thread && !PAK_GET(teams->has_several_leaders) &&
        !atomic_compare_exchange_strong(&teams->leader, &leader, thread))
        PAK_SET(teams->has_several_leaders, true);
}

static struct pak_thread *outermost_primary(struct pak_teams *teams)
{
    if (PAK_GET(teams->has_several_leaders))
        return NULL;
    struct pak_thread *const leader = PAK_ACQUIRE(teams->leader);
    return leader ? leader : PAK_ACQUIRE(teams->creator);
}

/* Where a thread stands in the nest of teams. It keeps its place in the teams that it forks. */
struct place {
    uint64_t key; /* 0 for a thread that is no worker */
    int level;    /* of the team in which it is one */
};

/* That of the caller's ancestor at this level, which may be the caller. */
static struct place place_at(int level, int own_level)
{
    struct place place = {0};
    for (int outer = 1; outer <= level; outer++) {
        uint32_t const number = (uint32_t)pak_openmp_number_at(outer, own_level);
        if (number != 0)
            place = (struct place){pak_hash_word(place.key, (uint64_t)outer << 32 | number), outer};
    }
    return place;
}

/* A worker's place is current only while it runs a timer. */
static struct pak_timer_node *fork_point_in_worker(struct pak_thread *thread, uint64_t key,
                                                   int level)
{
    for (; thread; thread = PAK_ACQUIRE(thread->next)) {
        struct pak_timer_node *const node = pak_timer_tree_fork_point(&thread->timers, level);
        if (node && PAK_GET(thread->team_place) == key)
            return node;
    }
    return NULL;
}

/* Goes outwards through the caller's ancestors, to the first that has a timer running. */
static struct pak_timer_node *find_fork_point(struct pak_teams *teams, struct pak_thread *first,
                                              struct place place, int own_level)
{
    while (place.level > 0) {
        struct place const primary = place_at(place.level - 1, own_level);
        if (primary.level == 0) {
            struct pak_thread *const thread = outermost_primary(teams);
            return thread ? pak_timer_tree_fork_point(&thread->timers, place.level) : NULL;
        }
        struct pak_timer_node *const node = fork_point_in_worker(first, primary.key, place.level);
        if (node)
            return node;
        place = primary;
    }
    return NULL;
}

int pak_teams_prepare_start(struct pak_teams *teams, struct pak_thread *first,
                            struct pak_thread *thread, bool is_new_path)
{
    struct pak_timer_tree *const tree = &thread->timers;
    int const level = pak_openmp_level(thread == PAK_GET(teams->creator), is_new_path);
    if (PAK_GET(tree->top) == &tree->root) {
        struct place const place = place_at(level, level);
        PAK_SET(thread->team_place, place.key);
        struct pak_timer_node const *const fork_point = find_fork_point(teams, first, place, level);
        if (fork_point != tree->followed)
            pak_timer_tree_follow(tree, fork_point);
    }
    if (level > 0 && PAK_GET(thread->team_place) == 0)
        note_leader(teams, thread);
    return level;
}
